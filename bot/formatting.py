"""What an answer has beside its text, so that it comes back exactly as it was taught."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from bot.events import Media, Span


@dataclass(frozen=True, slots=True)
class Formatting:
    spans: tuple[Span, ...] = ()
    media: Media | None = None
    is_media_alone: bool = False  # the text only stands in for it, in lists and on other platforms

    def encode(self) -> str:
        is_plain = self == Formatting()
        return "" if is_plain else _JSON.dump_json(self, exclude_defaults=True).decode()

    @classmethod
    def decode(cls, stored: str) -> "Formatting":
        return _JSON.validate_json(stored) if stored else cls()


_JSON = TypeAdapter(Formatting)


def within(spans: Iterable[Span], start: int, end: int) -> tuple[Span, ...]:
    """The spans of text[start:end]."""
    cut = (replace(span, start=max(span.start, start), end=min(span.end, end)) for span in spans)
    return shifted((span for span in cut if span.start < span.end), -start)


def shifted(spans: Iterable[Span], by: int) -> tuple[Span, ...]:
    return tuple(replace(span, start=span.start + by, end=span.end + by) for span in spans)
