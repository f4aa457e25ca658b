"""Which questions are phrasings of one answer."""

from collections.abc import Iterable, Iterator, Sequence

from nlp.index.entry import Entry

_SHORT = 15  # bytes: five Chinese characters, or two or three English words


def is_distinctive(body: str) -> bool:
    """Questions with the same long answer are one. Unrelated ones can share "Yes" or "At nine"."""
    return len(body.encode(errors="replace")) > _SHORT


def titled(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Each with its answer's first question as its title."""
    titles: dict[Sequence[str], str] = {}
    for entry in entries:
        if is_distinctive(entry.replies[0]):
            title = titles.setdefault(entry.replies, entry.prompt)
            yield entry._replace(title=title if title != entry.prompt else "")
        else:
            yield entry
