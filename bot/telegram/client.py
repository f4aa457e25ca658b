"""python-telegram-bot's client over aiohttp, which costs far less per call than httpx."""

import asyncio
import json
import logging
import re
import warnings
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import quote, unquote, urlsplit

import aiohttp
from telegram import Bot
from telegram.error import BadRequest, EndPointNotFound, InvalidToken, NetworkError, RetryAfter
from telegram.request import BaseRequest, RequestData

from bot.settings import TelegramSettings
from nlp.errors import NlpError

T = TypeVar("T")
log = logging.getLogger(__name__)

UPDATE_KINDS = ["message", "callback_query", "message_reaction", "my_chat_member"]
REJECTED_TOKEN = (
    "Telegram rejected the token. Copy it again from @BotFather into telegram.token, "
    "and check telegram.base_url if you set it."
)
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 30.0
_POLL_SECONDS, _ANSWER_SECONDS = 25, 20


class Client(Bot):
    def __init__(self, settings: TelegramSettings) -> None:
        token = settings.token.get_secret_value().strip() if settings.token else ""
        if not token:
            raise NlpError(
                "No Telegram token is set. Get one from @BotFather, and put it in config.toml "
                "as telegram.token or in MYNA_TELEGRAM__TOKEN."
            )
        request = _Request(token, settings.proxy)
        files = settings.base_url.removesuffix("bot") + "file/bot"
        super().__init__(token, settings.base_url, files, request, get_updates_request=request)
        warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")  # see raw_updates

    async def raw_updates(self, offset: int | None) -> Any:
        """Unparsed, since get_updates fails as a whole on one update that it cannot read."""
        data = {"offset": offset, "timeout": _POLL_SECONDS, "allowed_updates": UPDATE_KINDS}
        seconds = _POLL_SECONDS + _ANSWER_SECONDS
        try:
            return await self.do_api_request("getUpdates", data, read_timeout=seconds)
        except EndPointNotFound as error:  # what do_api_request makes of a rejected token
            raise InvalidToken from error


async def persist(call: Callable[[], Awaitable[T]]) -> T:
    """Repeat a call until Telegram takes it or refuses it for good."""
    pause = FIRST_PAUSE
    while True:
        try:
            return await call()
        except RetryAfter as error:
            wait = error.retry_after
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            log.warning("Telegram asks for a pause (429). Waiting %g s.", seconds)
            await asyncio.sleep(seconds)
        except BadRequest:  # to python-telegram-bot, a kind of NetworkError
            raise
        except NetworkError as error:
            hint = " Check the network and telegram.proxy." if pause > 1 else ""
            log.warning(
                "A call to Telegram failed: %s. Trying again in %g s.%s", error, pause, hint
            )
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)


class _Request(BaseRequest):
    def __init__(self, token: str, proxy: str | None) -> None:
        self._token, self._proxy = token, proxy
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return _ANSWER_SECONDS

    async def initialize(self) -> None:
        """The session opens with the first call."""

    async def shutdown(self) -> None:
        if self._session:
            await self._session.close()
        self._session = None

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        self._session = self._session or self._open()
        seconds = read_timeout if isinstance(read_timeout, int) else _ANSWER_SECONDS
        timeout = aiohttp.ClientTimeout(total=300, sock_connect=10, sock_read=seconds)
        try:
            async with self._session.request(
                method, url, data=_body(request_data), timeout=timeout
            ) as response:
                status, body = response.status, await response.read()
        except Exception as error:
            raise NetworkError(self._without_secrets(str(error) or type(error).__name__)) from None
        if status == 413:
            raise BadRequest("The message is too large")
        return status, body

    @staticmethod
    def parse_json_payload(payload: bytes) -> Any:
        """The inherited one writes a broken answer, with people's words in it, to the log."""
        try:
            return json.loads(payload)
        except ValueError:
            raise NetworkError("The answer is not from the Bot API") from None

    def _without_secrets(self, reason: str) -> str:
        """Some of aiohttp's messages quote an address, with the token or the proxy's password."""
        reason = re.sub(r"(?<=://)[^/\s]*@", "...@", reason)
        password = unquote(urlsplit(self._proxy or "").password or "")
        for secret in filter(None, (self._token.rpartition(":")[2], password, quote(password))):
            reason = reason.replace(secret, "...")
        return reason

    def _open(self) -> aiohttp.ClientSession:
        if self._proxy and self._proxy.startswith("socks5"):
            from aiohttp_socks import ProxyConnector

            # The proxy looks up names, as the local resolver may be part of what is blocked.
            return aiohttp.ClientSession(connector=ProxyConnector.from_url(self._proxy, rdns=True))
        return aiohttp.ClientSession(proxy=self._proxy)


def _body(request: RequestData | None) -> aiohttp.FormData | aiohttp.BytesPayload | None:
    if request is None:
        return None
    if not request.contains_files:  # FormData would take several times as long
        encoded = request.url_encoded_parameters().encode()
        return aiohttp.BytesPayload(encoded, content_type="application/x-www-form-urlencoded")
    form = aiohttp.FormData(request.json_parameters)
    for field, (name, content, kind) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=kind)
    return form
