"""Messages that are labelled with their best moves, and replies to messages that are graded.

talk/*.txt holds written messages: "turn before || message || label". talk/labels/*.txt labels
messages that stand elsewhere, by a digest: "digest label". A label is generic moves, the best
first, and then perhaps "; move=phrase". Beside a digest, the phrase is given as start:end.
"""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nlp.rebuild import corpora
from nlp.rebuild.written import chats, sentiment_lines
from nlp.starter import situations
from nlp.talk.grammar import moves
from nlp.text.segment import words

FOLDER = Path(__file__).parent / "talk"


@dataclass(frozen=True, slots=True)
class Message:
    before: str
    text: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.before}\0{self.text}".encode()).hexdigest()[:10]

    @property
    def held_out(self) -> bool:
        """From the tagger and the seq2seq, so that the chooser can be fitted on it."""
        return zlib.crc32(self.text.encode()) % 10 == 0


@dataclass(frozen=True, slots=True)
class Tagged:
    message: Message
    generic: list[str]
    specific: str | None
    phrase: tuple[int, int] | None  # its first and last word


def known_messages(data: Path) -> Iterator[Message]:
    dialogs = [turns for name in corpora.DIALOGS for turns in corpora.dialogs(data, name)]
    for turns in dialogs + chats("zh"):
        yield from map(Message, ["", *turns], turns)
    yield from (Message("", text) for text, _ in sentiment_lines("*.txt"))
    yield from (Message("", text) for each in situations() for text in each.prompts)
    yield from (message for message, _ in _written())


def tagged_messages(data: Path) -> list[Tagged]:
    by_digest = {message.digest: message for message in known_messages(data)}
    labelled = list(_written())
    for line in lines_in(FOLDER / "labels"):
        digest, _, label = line.partition(" ")
        if message := by_digest.get(digest):  # else its line has been edited since
            moves_, _, place = label.partition("=")
            start, end = map(int, place.split(":")) if place else (0, 0)
            labelled.append((message, f"{moves_}={message.text[start:end]}"))
    return [tagged for each in labelled if (tagged := _parsed(*each))]


def lines_in(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("*.txt")):
        yield from path.read_text("utf-8").splitlines()[1:]


def _written() -> Iterator[tuple[Message, str]]:
    for line in lines_in(FOLDER):
        if len(parts := [part.strip() for part in line.split("||")]) == 3:
            yield Message(parts[0], parts[1]), parts[2]


def _parsed(message: Message, label: str) -> Tagged | None:
    first, _, phrase = label.partition("=")
    generic, _, specific = (part.strip() for part in first.partition(";"))
    names = [name for name in generic.split() if name in moves() and not moves()[name].has_slot]
    place = find_phrase(words(message.text), "".join(words(phrase)))
    if place and specific in moves() and moves()[specific].has_slot:
        return Tagged(message, names, specific, place)
    return Tagged(message, names, None, None) if names else None


def find_phrase(message: Sequence[str], phrase: str) -> tuple[int, int] | None:
    """The first and last word of message that spell phrase, which has no spaces."""
    for first in reversed(range(len(message))):
        spelled = ""
        for last in range(first, len(message)):
            spelled += message[last]
            if spelled == phrase:
                return first, last
            if not phrase.startswith(spelled):
                break
    return None
