"""People talking to the real conversation core, with no platform in between."""

import itertools
import subprocess
import sys
from contextlib import AsyncExitStack
from dataclasses import dataclass

from bot.conversation import open_conversation
from bot.events import Chat, Message, Person, Quote, Response
from nlp.retrain import job, review
from nlp.retrain.options import Options
from nlp.settings import Settings
from storage import values

OWNER = "1"
MYNA = (sys.executable, "-c", "from bot.cli.main import main; main()")
_ids = itertools.count(1)


def myna(*arguments, stdin=""):
    command = [*MYNA, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")


async def pairs_of(store, chat):
    return await store.pairs.with_ids(await store.pairs.ids_of_chat(chat))


@dataclass
class Said:
    message: Quote
    response: Response | None
    reply: Quote | None

    @property
    def text(self):
        return self.response.text if self.response else None


def chat_of(who, group):
    return Chat(f"telegram:{group or who}", private=not group)


class World:
    async def __aenter__(self):
        self._stack, self.settings = AsyncExitStack(), Settings.load()
        self.conversation = await self._stack.enter_async_context(open_conversation(self.settings))
        self.store = self.conversation.store
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def restart(self):
        await self.__aexit__()
        await self.__aenter__()

    async def say(self, who, text, group=None, admin=False, locale="en", **fields):
        async def is_admin():
            return admin

        chat = chat_of(who, group)
        sender = who and Person(f"telegram:{who}", locale, who == OWNER)
        message = Message(str(next(_ids)), chat, sender, text, is_admin=is_admin, **fields)
        response, reply = await self.conversation.handle(message), None
        if response:
            reply = Quote(str(next(_ids)), response.text, None, from_myna=True)
            if response.turn:
                await self.conversation.sent(chat, response.turn, reply.id)
        return Said(Quote(message.id, text, sender, forwarded=message.forwarded), response, reply)

    async def ask(self, who, text, group=None, **fields):
        return (await self.say(who, text, group, **fields)).text

    async def context(self, who):
        """The turns that the next reply in their private chat would follow."""
        person = f"telegram:{who}"
        return (
            await self.store.log.hear(values.Said(person, person, "", "", is_logged=False))
        ).recent

    async def share(self, who, *lessons):
        await self.say(who, "/learn share")
        for lesson in lessons:
            await self.say(who, f"/teach {lesson}")

    async def approve_all(self):
        await review.approve_all(self.settings, self.store)

    async def publish(self):
        """A release of what is approved, without the time that tuning takes."""
        pairs = (await job.preview(self.settings, self.store)).taken
        await self.store.releases.publish("", None, [pair.id for pair in pairs])

    async def retrain(self):
        await self.approve_all()
        return await job.retrain(self.settings, self.store, Options())

    async def react(self, who, reply, approves, group=None, admin=False):
        async def is_admin():
            return admin

        person = Person(f"telegram:{who}")
        await self.conversation.react(chat_of(who, group), person, reply.id, approves, is_admin)
