"""A Bot API server on loopback, for the real client to talk to. Tests and benchmarks share it.

async with FakeTelegram() as telegram:   # telegram.environment points a Myna at it
    telegram.say("hi")
    assert (await telegram.reply())["text"]
"""

import asyncio
import itertools
import json
import random
import time
from collections import defaultdict, deque
from contextlib import suppress

from aiohttp import web

TOKEN = "7000:fake-secret-part"
ME = {"id": 7000, "is_bot": True, "first_name": "Myna", "username": "myna_test_bot"}
ALICE, BOB, GROUP = 11, 12, -1001234567890123
_LARGEST_UPLOAD = 50 * 2**20
_OPT_IN_KINDS = {"message_reaction", "message_reaction_count", "chat_member"}
_TEXT_FIELDS = {"photo", "sticker", "file_id"}
_TEXT_FIELDS |= {"text", "parse_mode", "callback_query_id", "secret_token", "url", "language_code"}


class Refusal(Exception):
    def __init__(self, code, description, **parameters):
        self.body = {"ok": False, "error_code": code, "description": description}
        if parameters:
            self.body["parameters"] = parameters


def user(number, locale="en"):
    return {"id": number, "is_bot": False, "first_name": f"User {number}", "language_code": locale}


def chat_of(number):
    if number > 0:
        return {"id": number, "type": "private"}
    return {"id": number, "type": "supergroup" if number < -(10**12) else "group", "title": "Club"}


class FakeTelegram:
    def __init__(self, limits=False, failure_rate=0.0, privacy_mode=False):
        self.limits, self.failure_rate, self.privacy_mode = limits, failure_rate, privacy_mode
        self.updates = deque()  # not confirmed yet
        self.sent = []  # the parameters of each accepted send, with "message" and "method"
        self.calls = defaultdict(list)  # the parameters of every other accepted call, by method
        self.faults = defaultdict(deque)  # by method: a Refusal, "drop", "html" or "hang" for each
        self.closed_chats = {}  # chat id -> the Refusal that every send to it gets
        self.admins = set()  # (chat id, user id)
        self.webhook = {}
        self.files = {}  # content, by file id
        self._threads = {}  # (chat id, message id) -> the topic that the message is in, or None
        self.floods = self.failures = 0
        self._update_ids, self._message_ids = itertools.count(1000), itertools.count(1)
        self._send_times = defaultdict(lambda: deque(maxlen=30))
        self._has_sent = asyncio.Event()
        self._allowed, self._taken = [], 0
        self._arrived, self._random = asyncio.Event(), random.Random(0)

    async def __aenter__(self):
        server = web.Server(self._serve, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.port = self._runner.addresses[0][1]
        self.base_url = f"http://127.0.0.1:{self.port}/bot"
        self.environment = {
            "MYNA_TELEGRAM__TOKEN": TOKEN,
            "MYNA_TELEGRAM__BASE_URL": self.base_url,
            "MYNA_TELEGRAM__RATE_LIMIT": str(self.limits),
        }
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    # What people do

    def push(self, **content):
        update = {"update_id": next(self._update_ids), **content}
        self.updates.append(update)
        self._arrived.set()
        return update

    def message(self, text=None, sender=ALICE, chat=None, locale="en", **fields):
        """A message that is not delivered yet. Without a chat, it is the sender's private one."""
        message = {
            "message_id": next(self._message_ids),
            "date": int(time.time()),
            "chat": chat_of(chat or sender),
            "from": user(sender, locale),
        }
        if text is not None:
            message["text"] = text
            if text.startswith("/"):
                length = len(text.split()[0])
                message["entities"] = [{"type": "bot_command", "offset": 0, "length": length}]
        thread = fields.get("message_thread_id") if fields.get("is_topic_message") else None
        self._threads[message["chat"]["id"], message["message_id"]] = thread
        return message | fields

    def say(self, *arguments, **fields):
        message = self.message(*arguments, **fields)
        if self._reaches_the_bot(message):
            self.push(message=message)
        return message

    def _reaches_the_bot(self, message):
        chat, text = message["chat"]["id"], message.get("text", message.get("caption"))
        if not self.privacy_mode or chat > 0 or text is None or (chat, ME["id"]) in self.admins:
            return True
        is_reply = message.get("reply_to_message", {}).get("from") == ME
        return is_reply or (text.startswith("/") and f"@{ME['username']}" in text.split()[0])

    def send_album(self, count, **fields):
        for number in range(count):
            photo = {"file_id": f"p{number}", "file_unique_id": "u", "width": 1, "height": 1}
            self.say(photo=[photo], media_group_id="album", **fields)

    def send_file(self, name, content, caption, **fields):
        self.files[name] = content
        file = {
            "file_id": name,
            "file_unique_id": "u",
            "file_name": name,
            "file_size": len(content),
        }
        self.say(document=file, caption=caption, **fields)

    def press(self, data, message, sender=ALICE):
        query = {"id": f"q{next(self._message_ids)}", "from": user(sender), "chat_instance": "1"}
        self.push(callback_query=query | {"message": message, "data": data})

    def react(self, emoji, message, sender=ALICE):
        change = {key: message[key] for key in ("chat", "message_id", "date")}
        new = [{"type": "emoji", "emoji": emoji}]
        self.push(
            message_reaction=change
            | {"user": user(sender), "old_reaction": [], "new_reaction": new}
        )

    def add_to_group(self, chat=GROUP, status="member"):
        change = {"chat": chat_of(chat), "from": user(ALICE), "date": int(time.time())}
        old, new = {"status": "left", "user": ME}, {"status": status, "user": ME}
        self.push(my_chat_member=change | {"old_chat_member": old, "new_chat_member": new})
        if status == "administrator":
            self.admins.add((chat, ME["id"]))
        self.say(chat=chat, new_chat_members=[ME])

    # What the bot did

    async def until(self, condition, seconds=60):
        async with asyncio.timeout(seconds):
            while not condition():
                self._has_sent.clear()
                with suppress(TimeoutError):  # the condition may be about something else
                    async with asyncio.timeout(0.005):
                        await self._has_sent.wait()

    async def reply(self):
        """The next send that has not been looked at."""
        await self.until(lambda: len(self.sent) > self._taken, 240)  # it may wait for a retrain
        self._taken += 1
        return self.sent[self._taken - 1]

    async def ask(self, *arguments, **fields):
        self.say(*arguments, **fields)
        return await self.reply()

    # The API

    async def _serve(self, request):
        if request.path.startswith(f"/file/bot{TOKEN}/"):
            return web.Response(body=self.files[request.path.rpartition("/")[2]])
        request = request.clone(client_max_size=_LARGEST_UPLOAD)
        token, _, method = request.path.removeprefix("/bot").partition("/")
        is_json = request.content_type == "application/json"
        fields = await (request.json() if is_json else request.post())
        parameters = {name: _value(name, v) for name, v in fields.items() if v != "null"}
        fault = self.faults[method].popleft() if self.faults[method] else None
        if self._random.random() < self.failure_rate:
            self.failures += 1
            busy = Refusal(429, "Too Many Requests: retry after 1", retry_after=1)
            fault = self._random.choice(["drop", "html", Refusal(500, "Internal Error"), busy])
        try:
            if token != TOKEN:
                raise Refusal(401, "Unauthorized")
            if isinstance(fault, Refusal):
                raise fault
            if fault == "hang":
                await asyncio.Future()
            if fault == "drop" and request.transport:
                request.transport.abort()
            if fault:
                return web.Response(status=502, text="<html>Bad Gateway</html>")
            return web.json_response({"ok": True, "result": await self._call(method, parameters)})
        except Refusal as refusal:
            return web.json_response(refusal.body, status=refusal.body["error_code"])

    async def _call(self, method, parameters):
        if method == "getUpdates":
            return await self._get_updates(**parameters)
        if method in ("sendMessage", "sendPhoto", "sendDocument", "sendSticker"):
            self._has_sent.set()
            return self._send(method, parameters)
        self.calls[method].append(parameters)
        match method:
            case "getMe":
                return ME | {"can_read_all_group_messages": not self.privacy_mode}
            case "getChatMember":
                member = {"status": "member", "user": user(parameters["user_id"])}
                is_admin = (parameters["chat_id"], parameters["user_id"]) in self.admins
                return member | ({"status": "creator", "is_anonymous": False} if is_admin else {})
            case "getFile":
                return parameters | {"file_unique_id": "u", "file_path": parameters["file_id"]}
            case "getWebhookInfo":
                info = {"has_custom_certificate": False, "pending_update_count": len(self.updates)}
                return info | {"url": self.webhook.get("url", "")}
            case "setWebhook" | "deleteWebhook":
                self.webhook = parameters if method == "setWebhook" else {}
            case "setMyCommands" | "answerCallbackQuery":
                pass
            case _:
                raise Refusal(404, "Not Found")
        return True

    async def _get_updates(self, offset=0, timeout=0, limit=100, allowed_updates=None):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        self._allowed = self._allowed if allowed_updates is None else allowed_updates
        while self.updates and self.updates[0]["update_id"] < offset:
            self.updates.popleft()
        if not self.updates:
            self._arrived.clear()
            try:
                await asyncio.wait_for(self._arrived.wait(), timeout)
            except TimeoutError:
                return []
        batch = list(itertools.islice(self.updates, limit))
        for update in batch:
            kind = list(update)[-1]
            if kind not in self._allowed if self._allowed else kind in _OPT_IN_KINDS:
                self.updates.remove(update)
        return list(itertools.islice(self.updates, len(batch)))

    def _send(self, method, parameters):
        chat, text = parameters["chat_id"], parameters.get("text", "")
        if chat in self.closed_chats:
            raise self.closed_chats[chat]
        units = len(text.encode("utf-16-le")) // 2
        if method == "sendMessage" and not (text.strip() and units <= 4096):
            raise Refusal(400, "Bad Request: message text is empty or too long")
        if any(each["offset"] + each["length"] > units for each in parameters.get("entities", ())):
            raise Refusal(400, "Bad Request: an entity ends after the text")
        for row in parameters.get("reply_markup", {}).get("inline_keyboard", ()):
            if not all(1 <= len(button["callback_data"].encode()) <= 64 for button in row):
                raise Refusal(400, "Bad Request: BUTTON_DATA_INVALID")
        self._check_place(chat, parameters)
        if self.limits:
            self._check_flood(chat)
        thread = parameters.get("message_thread_id")
        topic = {"message_thread_id": thread, "is_topic_message": True} if thread else {}
        message = self.message(text or None, chat=chat, **topic) | {"from": ME}
        self.sent.append(parameters | {"method": method, "message": message})
        return message

    def _check_place(self, chat, parameters):
        """Stricter than Telegram, which would put a misplaced reply somewhere without a word."""
        thread = parameters.get("message_thread_id")
        if target := parameters.get("reply_parameters", {}).get("message_id"):
            if self._threads.get((chat, target), "missing") != thread:
                raise Refusal(400, "Bad Request: message to be replied not found")
        elif thread and thread not in self._threads.values():
            raise Refusal(400, "Bad Request: message thread not found")

    def _check_flood(self, chat):
        now = time.monotonic()
        rules = [(chat, 1, 1), ("all", 30, 1), *([(chat, 20, 60)] if chat < 0 else [])]
        for scope, most, seconds in rules:
            times = self._send_times[scope]
            if len(times) >= most and (wait := times[-most] + seconds - now) > 0:
                self.floods += 1
                raise Refusal(429, "Too Many Requests", retry_after=int(wait) + 1)
        self._send_times[chat].append(now)
        self._send_times["all"].append(now)


def _value(name, value):
    if isinstance(value, web.FileField):
        with value.file as file:
            return {"name": value.filename, "content": file.read()}
    return value if name in _TEXT_FIELDS else json.loads(value)
