"""The public corpora whose licences let weights trained on them ship."""

import gzip
import json
import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nlp.text.normalize import normalize

DIALOGS = ("zh_cped", "zh_kdconv", "zh_smile", "en_byu.train", "en_persona")
LABELLED = ("zh_brighter", "en_goemotions.train", "en_dynasent")
_SENTENCE = re.compile(r"[^.!?。]+[.!?。]*")
# How many sentences of each corpus the teacher reads. It is the slow step.
_SENTENCES_TAUGHT = {
    "zh_cped": 30_000,
    "zh_kdconv": 7_000,
    "zh_smile": 60_000,
    "en_byu.train": 60_000,
    "en_persona": 12_000,
}


def _rows(path: Path) -> Iterator[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def dialogs(data: Path, name: str) -> list[list[str]]:
    return [row["turns"] for row in _rows(data / "dialog" / f"{name}.jsonl.gz")]


def labelled(data: Path, name: str) -> list[tuple[str, str]]:
    return [(row["text"], row["label"]) for row in _rows(data / f"{name}.jsonl.gz")]


def chat_sentences(data: Path) -> list[str]:
    """A fixed sample of short, normalised sentences from every dialog corpus."""
    sample: list[str] = []
    for name, most in _SENTENCES_TAUGHT.items():
        found: dict[str, None] = {}
        for dialog in dialogs(data, name):
            # The counsellor's side repeats itself; the visitor's has the feelings.
            for turn in dialog[::2] if name == "zh_smile" else dialog:
                found.update(dict.fromkeys(_short_sentences(turn, name.startswith("zh"))))
        sentences = list(found)
        random.Random(0).shuffle(sentences)
        sample += sentences[:most]
    return sample


def _short_sentences(turn: str, chinese: bool) -> Iterator[str]:
    longest = 24 if chinese else 90
    for sentence in _SENTENCE.findall(normalize(turn)):
        for part in [sentence] if len(sentence) <= longest else sentence.split(","):
            if 2 <= len(part := part.strip(" .。")) <= longest:
                yield part


def is_held_out(dialog: list[str]) -> bool:
    """The seq2seq never sees these dialogs, so the ranker can be fitted on them."""
    return zlib.crc32("".join(dialog[:3]).encode()) % 10 == 0
