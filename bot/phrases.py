"""The bot's own messages, in the reader's language."""

import tomllib
from functools import cache
from pathlib import Path

from nlp.text.language import Language, language_of
from nlp.text.normalize import to_traditional
from storage.values import Membership

_TRADITIONAL_TAGS = {"hant", "tw", "hk", "mo"}


@cache
def catalogue() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def phrase(key: str, language: Language, /, **values: object) -> str:
    template = catalogue()[key][language[:2]]
    if language == "zh-Hant":
        template = to_traditional(template, with_taiwan_words=True)
    return template.format(**values)


def language_for(locale: str) -> Language | None:
    tags = locale.lower().replace("_", "-").split(".")[0].split("-")
    if tags[0] == "zh":
        return "zh-Hant" if _TRADITIONAL_TAGS & set(tags) and "hans" not in tags else "zh-Hans"
    return "en" if tags[0] == "en" else None


def reader_language(membership: Membership, locale: str, text: str = "") -> Language:
    """The chat's setting, else the person's client's language, else the one that they write in."""
    if chosen := language_for(membership.settings.language) or language_for(locale):
        return chosen
    return language_for(membership.language) or language_of(text[:200], "en" if locale else None)
