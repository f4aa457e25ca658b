"""All settings: those of replies and storage, and a table for each platform."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, SecretStr
from pydantic_settings import NoDecode

import nlp.settings


def _listed(value: Any) -> Any:
    """Takes 1, "1,2" and "[1, 2]" alike, since the environment has only text."""
    if not isinstance(value, int | str):
        return value
    return [item for part in str(value).split(",") if (item := part.strip("[]\"' "))]


Ids = Annotated[frozenset[int], NoDecode, BeforeValidator(_listed)]
Names = Annotated[frozenset[str], NoDecode, BeforeValidator(_listed)]


class TelegramSettings(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    token: SecretStr | None = None
    base_url: str = Field("https://api.telegram.org/bot", pattern=r"^https?://.")
    rate_limit: bool = True  # the pacing of sends, and the limit on one person's messages
    owners: Ids = frozenset()
    allowed_chats: Ids = frozenset()  # empty allows every chat
    proxy: str | None = Field(None, pattern=r"^(http|socks5)://.", repr=False)
    webhook_url: str | None = Field(None, pattern=r"^https?://.")  # without it, Myna polls
    webhook_host: str = "127.0.0.1"
    webhook_port: int = Field(8080, ge=1, le=65535)


class NoneBotSettings(BaseModel, extra="forbid"):
    without: Names = frozenset()  # commands left to other plugins


class Settings(nlp.settings.Settings):
    telegram: TelegramSettings = TelegramSettings()
    nonebot: NoneBotSettings = NoneBotSettings()
