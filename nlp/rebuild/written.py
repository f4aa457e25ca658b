"""The model-written training data that lives beside this file."""

import zlib
from dataclasses import dataclass
from pathlib import Path

from nlp.starter import ANYTHING, NAME_SLOT, situations
from nlp.text.lists import sections

_HERE = Path(__file__).parent


@dataclass(frozen=True, slots=True)
class Group:
    """Phrasings of one intent."""

    language: str
    trained: list[str]
    unseen: list[str]


def _lines(path: Path) -> list[str]:
    return [line for line in map(str.strip, path.read_text("utf-8").splitlines()[1:]) if line]


def sentiment_lines(pattern: str) -> list[tuple[str, str]]:
    return _labelled("moods", pattern)


def danger_lines(language: str) -> list[tuple[str, str]]:
    return _labelled("danger", f"{language}*.txt")


def _labelled(folder: str, pattern: str) -> list[tuple[str, str]]:
    files = map(sections, sorted((_HERE / folder).glob(pattern)))
    return [(text, label) for file in files for label, texts in file.items() for text in texts]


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


def near_questions() -> list[list[list[str]]]:
    """Families of intents that look alike. An intent is its phrasings."""
    files = (path.read_text("utf-8") for path in sorted((_HERE / "near_questions").glob("*.txt")))
    blocks = (block for text in files for block in text.partition("\n")[2].split("\n\n"))
    return [[line.split(" | ") for line in b.strip().splitlines()] for b in blocks if b.strip()]


def faqs() -> list[list[list[str]]]:
    """For each made-up bot its intents, and last the messages that none of them answers."""
    files = map(sections, sorted((_HERE / "faqs").glob("*.txt")))
    bots = (lines for file in files for lines in file.values())
    return [[line.removeprefix("? | ").split(" | ") for line in lines] for lines in bots]


def starter_groups() -> list[Group]:
    return [Group(s.language, s.trained_prompts, [s.spare_prompt]) for s in situations()]


def written_texts() -> list[str]:
    """Every model-written line that the encoder may train on."""
    texts = [text for text, _ in sentiment_lines("*.txt")]
    texts += [text for group in starter_groups() + question_groups() for text in group.trained]
    texts += [turn for language in ("zh", "en") for chat in chats(language) for turn in chat]
    for situation in situations():
        texts += situation.replies
        texts += [text for then in situation.follow_ups for text in then.prompts + then.replies]
    return [text.replace(NAME_SLOT, "Myna") for text in texts if text != ANYTHING]
