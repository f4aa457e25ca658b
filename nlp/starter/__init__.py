"""The small talk that Myna ships with: model-written situations, one file a topic."""

import hashlib
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nlp.index.entry import Entry

LANGUAGES = ("zh", "en")
NAME_SLOT = "{name}"
ANYTHING = "*"  # as a follow-up's prompt: any short message that nothing else fits
NAME_WORD = "botname"  # the slot as one word, which the seq2seq can learn to write
# What people say most is never held out, since generate mode has nothing else to go on.
_ALWAYS_TRAINED = {"greetings", "bot", "banter", "glue", "requests"}


@dataclass(frozen=True, slots=True)
class FollowUp:
    prompts: list[str]
    replies: list[str]


@dataclass(frozen=True, slots=True)
class Situation:
    language: str
    topic: str
    name: str
    mood: str
    prompts: list[str]
    replies: list[str]
    follow_ups: list[FollowUp]

    @property
    def key(self) -> str:
        return f"{self.language}/{self.topic}/{self.name}"

    @property
    def held_out(self) -> bool:
        """True for the tenth that no seq2seq trains on, so that a retrain can be checked on it."""
        return self.topic not in _ALWAYS_TRAINED and zlib.crc32(self.key.encode()) % 6 == 0

    @property
    def spare_prompt(self) -> str:
        """One phrasing that no model trains on. The ranker learns its confidence from these."""
        return self.prompts[2 + zlib.crc32(self.name.encode()) % (len(self.prompts) - 2)]

    @property
    def trained_prompts(self) -> list[str]:
        return [prompt for prompt in self.prompts if prompt != self.spare_prompt]

    def entries(self, without_spare: bool = False) -> Iterator[Entry]:
        replies = tuple(self.replies)
        for prompt in self.trained_prompts if without_spare else self.prompts:
            yield Entry(prompt, replies, situation=self.key)
        for follow_up in self.follow_ups:
            for prompt in follow_up.prompts:
                yield Entry(prompt, tuple(follow_up.replies), replies, self.key, only_after=True)


def _files(language: str) -> list[Path]:
    return sorted(Path(__file__).parent.glob(f"{language}/*.toml"))


def fingerprint(language: str) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _files(language))).hexdigest()


def each_situation(language: str) -> Iterator[Situation]:
    """One file at a time, for a caller that runs on and should not hold them all."""
    for path in _files(language):
        for name, table in tomllib.loads(path.read_text("utf-8")).items():
            follow_ups = [FollowUp(then["say"], then["reply"]) for then in table.get("then", [])]
            said = table["mood"], table["say"], table["reply"]
            yield Situation(path.parent.name, path.stem, name, *said, follow_ups)


@cache
def situations(language: str = "*") -> list[Situation]:
    return list(each_situation(language))
