"""Between Telegram's entities, which count UTF-16 units, and spans, which count characters."""

from collections.abc import Iterable, Mapping
from typing import Any

from telegram import MessageEntity

from bot.events import Media, Span

# Telegram finds plain links, mentions and hashtags again by itself.
_KEPT = {"bold", "italic", "underline", "strikethrough", "spoiler", "code", "pre", "text_link"}
_KEPT |= {"blockquote", "expandable_blockquote"}


def spans_of(text: str, entities: Iterable[Mapping[str, Any]]) -> tuple[Span, ...]:
    def characters(units: int) -> int:
        return len(text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore"))

    return tuple(
        Span(
            characters(each["offset"]),
            characters(each["offset"] + each["length"]),
            each["type"],
            each.get("url", ""),
            each.get("language", ""),
        )
        for each in entities
        if each["type"] in _KEPT
    )


def entities_of(text: str, spans: Iterable[Span]) -> list[MessageEntity]:
    return [
        MessageEntity(
            span.kind,
            _units(text[: span.start]),
            _units(text[span.start : span.end]),
            url=span.url or None,
            language=span.language or None,
        )
        for span in spans
    ]


def media_of(message: Mapping[str, Any]) -> Media | None:
    """Of a photo, its largest size."""
    kind = "photo" if message.get("photo") else "sticker"
    file = message["photo"][-1] if kind == "photo" else message.get("sticker")
    return Media(kind, file["file_id"]) if file else None


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
