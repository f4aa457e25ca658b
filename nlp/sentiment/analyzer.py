"""Mood labels for texts, with the words that decided."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nlp.encoder.bilstm import Encoder, load_encoder
from nlp.errors import NlpError
from nlp.files import numbered_folders
from nlp.home import home_folder
from nlp.models.arrays import Floats
from nlp.text.segment import spans, words
from nlp.text.vocabulary import UNKNOWN, Vocabulary

OWN_MODELS = Path("models", "sentiment")
LONGEST_TEXT = 1_000_000  # characters
_PASSAGE = 400  # tokens read in one go


@dataclass(frozen=True, slots=True)
class Word:
    text: str  # as it was typed
    weight: float  # its share of the attention
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sentiment:
    text: str
    label: str
    probabilities: dict[str, float]
    readable: bool  # False for a script that the model does not know; no label is then favoured
    _words: list[str] = field(repr=False)
    _attention: Floats = field(repr=False, compare=False)
    _vocabulary: Vocabulary = field(repr=False, compare=False)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]

    @property
    def words(self) -> list[Word]:
        attention, found, first = self._attention.tolist(), [], 0
        for word, (start, end) in zip(self._words, spans(self.text, self._words), strict=True):
            last = first + len(self._vocabulary.pieces(word))
            found.append(Word(self.text[start:end], sum(attention[first:last]), start, end))
            first = last
        return found

    @property
    def deciding_words(self) -> list[Word]:
        """The few that drew most of the attention, in the order of the text."""
        worded = [w for w in self.words if w.text.strip(",.，。、;；:：'\"")]
        heaviest = sorted(worded, key=lambda word: -word.weight)[:5]
        chosen = [word for word in heaviest if word.weight >= heaviest[0].weight * 0.55]
        return sorted(chosen, key=lambda word: word.start)


class SentimentAnalyzer:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.labels = encoder.labels

    @classmethod
    def load(cls, home: Path | None = None) -> "SentimentAnalyzer":
        """The model from myna train-sentiment if the home folder has one, else the shipped one."""
        own = own_model(home or home_folder())
        return cls(Encoder(own) if own else load_encoder())

    def analyze(self, texts: Sequence[str]) -> list[Sentiment]:
        if isinstance(texts, str):
            raise NlpError('texts is a list, such as ["真讨厌"].')
        texts = list(texts)
        if any(len(text) > LONGEST_TEXT for text in texts):
            raise NlpError(f"A text is longer than {LONGEST_TEXT:,} characters. Split it up.")
        vocabulary, cut = self._encoder.vocabulary, list(map(words, texts))
        encoded = list(map(vocabulary.encode, cut))
        passages = [_passages(ids) for ids in encoded]
        readings = self._encoder.run([passage for each in passages for passage in each])
        found, first = [], 0
        for text, its_words, ids, its_passages in zip(texts, cut, encoded, passages, strict=True):
            last = first + len(its_passages)
            chances, attention = readings.probabilities[first], readings.weights[first]
            if last - first > 1:
                chances, attention = self._joined(
                    readings.probabilities[first:last], readings.weights[first:last]
                )
            first = last
            readable = UNKNOWN not in ids or vocabulary.can_read(its_words)
            label = self.labels[chances.argmax()]
            if not (readable and ids):
                chances = np.full(len(self.labels), 1 / len(self.labels), np.float32)
                label = "neutral" if "neutral" in self.labels else self.labels[0]
            by_label = dict(zip(self.labels, chances.tolist(), strict=True))
            found.append(
                Sentiment(text, label, by_label, readable, its_words, attention, vocabulary)
            )
        return found

    def _joined(self, chances: Floats, attention: list[Floats]) -> tuple[Floats, Floats]:
        """A passage counts by how much feeling it shows, as a word does within a passage."""
        shares = np.ones(len(chances), np.float32)
        if "neutral" in self.labels:
            shares = (1.01 - chances[:, self.labels.index("neutral")]) ** 3
        shares /= shares.sum()
        weighed = [weights * share for weights, share in zip(attention, shares, strict=True)]
        return shares @ chances, np.concatenate(weighed)


def own_model(home: Path) -> Path | None:
    return next(reversed(numbered_folders(home / OWN_MODELS)), None)


def _passages(ids: list[int]) -> list[list[int]]:
    if len(ids) <= _PASSAGE:
        return [ids]
    size = -(-len(ids) // -(-len(ids) // _PASSAGE))
    return [ids[start : start + size] for start in range(0, len(ids), size)]
