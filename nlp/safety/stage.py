"""What is said to danger, and how careful the turns around it must be."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from nlp.query import Query, Risk, Tone
from nlp.reply import Danger, Origin, Reply
from nlp.settings import ReplySettings
from nlp.text.language import in_script
from nlp.text.normalize import canonical

_TURNS_OF_CARE = 4  # of the bot's, after a reply to danger
_ENDING = 24  # characters by which such a reply is known


@cache
def _lines() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("replies.toml").read_text("utf-8"))


class Safety:
    def __init__(self, settings: ReplySettings) -> None:
        self._settings = settings

    def reply(self, query: Query, danger: Danger) -> Reply:
        """No mark or blocked word switches it off."""
        language = query.language[:2]
        first = self._settings.reply_to(danger, language)
        first = first or in_script(_lines()[danger][language]["first"], query.language)
        was_given = canonical(first) in map(canonical, query.said_by_bot)
        text = self._line(query, danger) if was_given else first
        return Reply(text, Origin.SAFETY, query.risk.chance, danger=danger)

    def guarded_reply(self, query: Query) -> Reply | None:
        """In place of small talk, just short of the alarm and just after it."""
        if query.risk.tone < Tone.GUARDED:
            return None
        kind = "after" if self._is_reply_to_danger(query.before) else "unsure"
        return Reply(self._line(query, kind), Origin.FALLBACK, 0.0)

    def in_context(self, risk: Risk, earlier: Sequence[str]) -> Risk:
        """The bot does not turn chirpy in the turns after a reply to danger."""
        recent = list(map(self._is_reply_to_danger, earlier[::-2][:_TURNS_OF_CARE]))
        if not any(recent):
            return risk
        return replace(risk, tone=max(risk.tone, Tone.GUARDED if recent[0] else Tone.GENTLE))

    def _line(self, query: Query, kind: str) -> str:
        lines = _lines()[kind][query.language[:2]]["again"]
        return query.freshest([in_script(line, query.language) for line in lines])[0]

    def _is_reply_to_danger(self, text: str) -> bool:
        return _ending(text) in self._endings

    @cached_property
    def _endings(self) -> set[str]:
        texts = []
        for danger in Danger:
            for language, lines in _lines()[danger].items():
                texts += [self._settings.reply_to(danger, language) or lines["first"]]
                texts += lines["again"]
        return set(map(_ending, texts))


def _ending(text: str) -> str:
    """By its end, since /sentiment puts a label before it."""
    return canonical(text[-_ENDING:])
