"""The settings that replies and training need, and how settings are read."""

import difflib
import json
import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsError

from nlp.errors import NlpError
from nlp.home import home_folder
from storage.settings import StorageSettings

Mode = Literal["hybrid", "recall", "generate"]
CONFIG_VARIABLE = "MYNA_CONFIG"
DEFAULT_MIN_CONFIDENCE = 0.2


def listed(value: Any) -> Any:
    """Takes 1, "1,2" and "[1, 2]" alike, since the environment has only text."""
    if not isinstance(value, int | str):
        return value
    with suppress(ValueError):
        if isinstance(parsed := json.loads(str(value)), list):
            return parsed
    parts = re.split("[,，]", str(value))
    return [item for part in parts if (item := part.strip("[]\"' "))]


class ReplySettings(BaseModel, extra="forbid"):
    mode: Mode = "hybrid"
    min_confidence: float = Field(DEFAULT_MIN_CONFIDENCE, ge=0, le=1)
    starter: bool = True
    name: str = Field("Myna", min_length=1)
    name_zh: str = Field("八哥", min_length=1)
    blocked_words: Annotated[list[str], NoDecode, BeforeValidator(listed)] = []
    crisis_reply: str = ""
    crisis_reply_zh: str = ""
    abuse_reply: str = ""
    abuse_reply_zh: str = ""
    emergency_reply: str = ""
    emergency_reply_zh: str = ""
    violence_reply: str = ""
    violence_reply_zh: str = ""
    hate_reply: str = ""
    hate_reply_zh: str = ""

    def reply_to(self, danger: str, language: str) -> str:
        """The admin's own, or empty. One that is given only in English serves Chinese too."""
        key = "crisis_reply" if danger == "self-harm" else f"{danger}_reply"
        return str((language != "en" and getattr(self, f"{key}_zh")) or getattr(self, key))

    def name_in(self, language: str) -> str:
        """A name that the admin chose holds in Chinese too, unless they chose one for that."""
        only_name = self.model_fields_set & {"name", "name_zh"} == {"name"} and self.name != "Myna"
        return self.name if language == "en" or only_name else self.name_zh


class LlmSettings(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    base_url: str = Field("", pattern=r"^(https?://[^\s/]+\S*)?$")  # empty leaves it off
    model: str = ""
    api_key: SecretStr | None = None
    daily_limit: int = Field(500, ge=0)
    seconds: float = Field(20, gt=0)

    @property
    def outside_host(self) -> str:
        """Empty for a server on this machine."""
        host = urlsplit(self.base_url).hostname or ""
        return "" if re.fullmatch(r"localhost|::1|127(\.\d+){3}", host) else host


class LearningSettings(BaseModel, extra="forbid"):
    pairs_per_person: int = Field(200, ge=1)


class Settings(BaseSettings, env_prefix="MYNA_", env_nested_delimiter="__", env_ignore_empty=True):
    replies: ReplySettings = ReplySettings()
    learning: LearningSettings = LearningSettings()
    llm: LlmSettings = LlmSettings()
    storage: StorageSettings = StorageSettings()
    # The bot package checks its own tables.
    telegram: Any = Field(None, repr=False)
    nonebot: Any = None
    web: Any = Field(None, repr=False)

    _file: Path | None = None

    @property
    def file(self) -> Path | None:
        """Where these settings were read from."""
        return self._file

    @property
    def home(self) -> Path:
        return home_folder()

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        return sources["env_settings"], sources["init_settings"]

    @classmethod
    def load(cls, current_folder: bool = True) -> Self:
        """From config.toml and then the environment. A plug-in leaves the current folder alone."""
        path = config_path(current_folder)
        try:
            tables = tomllib.loads(path.read_text("utf-8-sig")) if path else {}
        except OSError as error:
            raise NlpError(f"Cannot read the settings file {path}: {error.strerror}.") from None
        except UnicodeError:
            raise NlpError(f"{path} is not UTF-8. Save it again as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise NlpError(f"{path} is not valid TOML: {error}. Text needs quotes.") from None
        try:
            settings = cls(**tables)
        except SettingsError as error:
            raise NlpError(f"A MYNA_ variable cannot be read: {error}.") from None
        except ValidationError as error:
            raise NlpError(cls._explain(error, path)) from None
        if settings.storage.key_file:
            settings.storage.key_file = settings.storage.key_file.expanduser().absolute()
        settings._file = path and path.absolute()
        return settings

    @classmethod
    def _explain(cls, error: ValidationError, path: Path | None) -> str:
        """Never shows the value, which may be the token or the key."""
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"][:2]))
        variable = "MYNA_" + key.replace(".", "__").upper()
        where = variable if variable in os.environ or not path else path
        if problem["type"] != "extra_forbidden":
            return f"The setting {key} in {where} is wrong: {problem['msg']}."
        known = [
            name
            for table, field in cls.model_fields.items()
            for name in (
                table,
                *(f"{table}.{k}" for k in getattr(field.annotation, "model_fields", ())),
            )
        ]
        close = difflib.get_close_matches(key, known, n=1, cutoff=0.5)
        fix = f"Did you mean {close[0]}?" if close else "Remove it."
        return f"There is no setting {key} (in {where}). {fix}"


def config_path(current_folder: bool = True) -> Path | None:
    if chosen := os.environ.get(CONFIG_VARIABLE):
        return Path(chosen).expanduser()
    folders = [Path.cwd(), home_folder()] if current_folder else [home_folder()]
    return next((path for folder in folders if (path := folder / "config.toml").exists()), None)
