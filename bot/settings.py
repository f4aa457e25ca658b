"""All settings: those of replies and storage, and a table for each platform."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

import nlp.settings


def _listed(value: Any) -> Any:
    """Takes 1, "1,2" and "[1, 2]" alike, since the environment has only text."""
    if not isinstance(value, int | str):
        return value
    return [item for part in str(value).split(",") if (item := part.strip("[]\"' "))]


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
Ids = Annotated[frozenset[int], NoDecode, BeforeValidator(_listed)]
Names = Annotated[frozenset[str], NoDecode, BeforeValidator(_listed)]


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


class Settings(nlp.settings.Settings):
    telegram: TelegramSettings = TelegramSettings()
    nonebot: NoneBotSettings = NoneBotSettings()
