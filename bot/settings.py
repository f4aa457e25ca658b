"""All settings: those of replies and storage, and a table for each platform."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

import nlp.settings


def _like(pattern: str, form: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"write it as {form}")
        return text

    return AfterValidator(check)


Url = Annotated[str, _like(r"https?://\S+", "https://host/path")]
Proxy = Annotated[
    str, _like(r"(http|socks5)://\S+:\d+/?", "http://host:port or socks5://host:port")
]
Ids = Annotated[frozenset[int], NoDecode, BeforeValidator(nlp.settings.listed)]
Names = Annotated[frozenset[str], NoDecode, BeforeValidator(nlp.settings.listed)]


class TelegramSettings(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    token: SecretStr | None = None
    base_url: Url = "https://api.telegram.org/bot"
    rate_limit: bool = True  # the pacing of sends, and the limit on one person's messages
    owners: Ids = frozenset()
    allowed_chats: Ids = frozenset()  # empty allows every chat
    proxy: Proxy | None = Field(default=None, repr=False)
    webhook_url: Url | None = None  # without it, Myna polls
    webhook_host: str = "127.0.0.1"
    webhook_port: int = Field(default=8080, ge=1, le=65535)


class NoneBotSettings(BaseModel, extra="forbid"):
    without: Names = frozenset()  # commands left to other plugins


class WebSettings(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    host: str = "127.0.0.1"
    port: int = Field(default=8765, ge=1, le=65535)
    token: SecretStr | None = None  # opens the page and the API; else one is made from the key
    api_key: SecretStr | None = None  # opens only the API
    names: Names = frozenset()  # under which it is reached, beside localhost and addresses


class Settings(nlp.settings.Settings):
    telegram: TelegramSettings = TelegramSettings()
    nonebot: NoneBotSettings = NoneBotSettings()
    web: WebSettings = WebSettings()
