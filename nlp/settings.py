"""The settings that replies and training need, and how settings are read."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsError

from nlp.errors import NlpError
from nlp.home import home_folder
from storage.settings import StorageSettings

Mode = Literal["hybrid", "recall", "generate"]
CONFIG_VARIABLE = "MYNA_CONFIG"


class ReplySettings(BaseModel, extra="forbid"):
    mode: Mode = "hybrid"
    min_confidence: float = Field(0.2, ge=0, le=1)
    starter: bool = True
    name: str = Field("Myna", min_length=1)
    name_zh: str = Field("八哥", min_length=1)
    blocked_words: list[str] = []
    crisis_reply: str = ""
    crisis_reply_zh: str = ""

    def name_in(self, language: str) -> str:
        """A name that the admin chose holds in Chinese too, unless they chose one for that."""
        only_name = self.model_fields_set & {"name", "name_zh"} == {"name"} and self.name != "Myna"
        return self.name if language == "en" or only_name else self.name_zh


class LearningSettings(BaseModel, extra="forbid"):
    pairs_per_person: int = Field(200, ge=1)


class Settings(BaseSettings, env_prefix="MYNA_", env_nested_delimiter="__", env_ignore_empty=True):
    replies: ReplySettings = ReplySettings()
    learning: LearningSettings = LearningSettings()
    storage: StorageSettings = StorageSettings()
    # The bot package checks its own tables.
    telegram: Any = Field(None, repr=False)
    nonebot: Any = None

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
