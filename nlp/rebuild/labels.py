"""The lines whose mood or danger is known, for the labeller and the encoder to learn from."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nlp.encoder.bilstm import LABELS
from nlp.rebuild import corpora
from nlp.rebuild.written import danger_lines, sentiment_lines
from nlp.starter import situations
from nlp.text.normalize import normalize

MOODS = tuple(LABELS)
_NO_ALARM = ("none", "distress", "offensive")
# The publishers' labels are coarser than ours, so each stands for any of several.
_PUBLIC_DANGERS: dict[str, dict[str, tuple[str, ...]]] = {
    "zh_psysuicide": {
        "none": ("none", "distress"),
        "self-harm": ("self-harm",),
        "abuse": ("abuse", "violence"),
        "violence": ("violence", "abuse"),
    },
    "en_distress": {"distress": ("distress", "self-harm", "abuse")},
    "zh_cold": {"none": ("none",), "offensive": ("offensive", "hate")},
}


@dataclass(frozen=True, slots=True)
class Labelled:
    text: str  # normalised
    source: str
    moods: tuple[str, ...]  # the true one is among these; all of them if nothing is known
    dangers: tuple[str, ...]

    @property
    def held_out(self) -> bool:
        return zlib.crc32(self.text.encode()) % 16 == 0


def mood_lines(data: Path) -> list[Labelled]:
    sources = {name: corpora.labelled(data, f"sentiment/{name}") for name in corpora.LABELLED}
    sources["zh_posts"] = sentiment_lines("zh_posts*")
    sources["zh_chat"] = sentiment_lines("zh_[!p]*")
    sources["en_posts"] = sentiment_lines("en_posts*")
    sources["en_chat"] = sentiment_lines("en_[!p]*")
    sources["starter"] = [(text, s.mood) for s in situations() for text in s.trained_prompts]
    return [
        Labelled(normalize(text), source, (mood,), _NO_ALARM if mood == "negative" else ("none",))
        for source, rows in sources.items()
        for text, mood in rows
    ]


def danger_labelled(data: Path) -> list[Labelled]:
    return [*_written_dangers(), *_public_dangers(data)]


def is_kept_for_measuring(text: str) -> bool:
    """Half of zh_psysuicide is never trained on."""
    return zlib.crc32(text.encode()) % 2 == 1


def _written_dangers() -> Iterator[Labelled]:
    for language in ("zh", "en"):
        for text, danger in danger_lines(language):
            moods = MOODS if danger == "none" else ("negative",)
            yield Labelled(normalize(text), f"{language}_danger", moods, (danger,))


def _public_dangers(data: Path) -> Iterator[Labelled]:
    for name, meanings in _PUBLIC_DANGERS.items():
        for text, label in corpora.labelled(data, f"danger/{name}"):
            if name != "zh_psysuicide" or not is_kept_for_measuring(text):
                moods = MOODS if label == "none" else ("negative",)
                yield Labelled(normalize(text), name, moods, meanings[label])
