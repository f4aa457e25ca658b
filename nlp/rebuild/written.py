"""The model-written training data that lives beside this file."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from nlp.starter import situations

_HERE = Path(__file__).parent


@dataclass(frozen=True, slots=True)
class Group:
    """Phrasings of one intent."""

    language: str
    trained: list[str]
    unseen: list[str]


def _lines(path: Path) -> list[str]:
    return [line for line in map(str.strip, path.read_text("utf-8").splitlines()[1:]) if line]


def read_sections(path: Path) -> list[tuple[str, str]]:
    """(text, label) from a file of lines under [negative], [neutral] and [positive]."""
    rows, label = [], ""
    for line in _lines(path):
        if line in {"[negative]", "[neutral]", "[positive]"}:
            label = line[1:-1]
        else:
            rows.append((line, label))
    return rows


def sentiment_lines(pattern: str) -> list[tuple[str, str]]:
    return [row for path in sorted((_HERE / "moods").glob(pattern)) for row in read_sections(path)]


def _rows(folder: str, language: str) -> list[list[str]]:
    paths = sorted((_HERE / folder).glob(f"{language}*.txt"))
    return [line.split(" | ") for path in paths for line in _lines(path)]


def chats(language: str) -> list[list[str]]:
    """Short dialogs between friends."""
    return _rows("chats", language)


def question_groups() -> list[Group]:
    """Practical questions. A fifth stay unseen, to stand for what an admin will teach."""
    return [
        Group(language, [], row)
        if zlib.crc32(row[0].encode()) % 5 == 0
        else Group(language, row, [])
        for language in ("zh", "en")
        for row in _rows("questions", language)
    ]


def starter_groups() -> list[Group]:
    return [
        Group(s.language, s.trained_prompts, s.prompts if s.held_out else [s.spare_prompt])
        for s in situations()
    ]
