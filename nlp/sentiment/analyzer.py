"""Mood labels for texts, with the words that decided."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, compress
from operator import not_
from pathlib import Path

import numpy as np

from nlp.encoder.bilstm import KIND, load_encoder
from nlp.errors import NlpError
from nlp.files import numbered_folders
from nlp.home import home_folder
from nlp.models.arrays import Floats
from nlp.models.folder import ModelFolder
from nlp.sentiment.model import SHIPPED_SENTIMENT, SentimentModel
from nlp.text.segment import has_han, spans, words
from nlp.text.vocabulary import UNKNOWN, Vocabulary

OWN_MODELS = Path("models", "sentiment")
LONGEST_TEXT = 1_000_000  # characters
_PASSAGE = 400  # tokens read in one go
_MOST_DECIDING, _DECIDING = 5, 0.55  # words; their least attention, as a share of the heaviest's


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
    _attention: Floats = field(repr=False, compare=False)
    _vocabulary: Vocabulary = field(repr=False, compare=False)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]

    @property
    def words(self) -> list[Word]:
        attention, found, first = self._attention.tolist(), [], 0
        its_words = words(self.text)
        for word, (start, end) in zip(its_words, spans(self.text, its_words), strict=True):
            last = first + len(self._vocabulary.pieces(word))
            found.append(Word(self.text[start:end], sum(attention[first:last]), start, end))
            first = last
        return found

    @property
    def deciding_words(self) -> list[Word]:
        """The few that drew most of the attention, in the order of the text."""
        worded = [w for w in self.words if w.text.strip(",.，。、;；:：'\"")]
        heaviest = sorted(worded, key=lambda word: -word.weight)[:_MOST_DECIDING]
        chosen = [word for word in heaviest if word.weight >= heaviest[0].weight * _DECIDING]
        return sorted(chosen, key=lambda word: word.start)


class SentimentAnalyzer:
    def __init__(self, model: SentimentModel, for_english: SentimentModel | None = None) -> None:
        """for_english has the same vocabulary and labels, and reads texts without Chinese."""
        self._model, self._for_english, self.labels = model, for_english or model, model.labels

    @classmethod
    def load(cls, home: Path | None = None) -> "SentimentAnalyzer":
        """The model from myna train-sentiment if the home folder has one, else the shipped one."""
        own = own_model(home or home_folder())
        return cls(SentimentModel(ModelFolder(own, KIND))) if own else shipped_analyzer()

    def analyze(self, texts: Sequence[str]) -> list[Sentiment]:
        if isinstance(texts, str):
            raise NlpError('texts is a list, such as ["真讨厌"].')
        texts = list(texts)
        if max(map(len, texts), default=0) > LONGEST_TEXT:
            raise NlpError(f"A text is longer than {LONGEST_TEXT:,} characters. Split it up.")
        vocabulary, cut = self._model.vocabulary, list(map(words, texts))
        encoded = list(map(vocabulary.encode, cut))
        is_english = [text.isascii() or not has_han(text) for text in texts]
        readings = {
            True: self._read(self._for_english, compress(encoded, is_english)),
            False: self._read(self._model, compress(encoded, map(not_, is_english))),
        }
        found = []
        for text, its_words, ids, english in zip(texts, cut, encoded, is_english, strict=True):
            chances, attention = next(readings[english])
            readable = UNKNOWN not in ids or vocabulary.can_read(its_words)
            label = self.labels[chances.index(max(chances))]
            if not (readable and ids):
                chances = [1 / len(self.labels)] * len(self.labels)
                label = "neutral" if "neutral" in self.labels else self.labels[0]
            by_label = dict(zip(self.labels, chances, strict=True))
            found.append(Sentiment(text, label, by_label, readable, attention, vocabulary))
        return found

    def _read(
        self, model: SentimentModel, encoded: Iterable[list[int]]
    ) -> Iterator[tuple[list[float], Floats]]:
        """Each text's probabilities, and the attention on its tokens."""
        passages = list(map(_passages, encoded))
        chances, attention = model.run(list(chain.from_iterable(passages)))
        listed, first = chances.tolist(), 0
        for its_passages in passages:
            last = first + len(its_passages)
            if len(its_passages) == 1:
                yield listed[first], attention[first]
            else:
                padded = zip(attention[first:last], its_passages, strict=True)
                yield self._joined(chances[first:last], [each[: len(ids)] for each, ids in padded])
            first = last

    def _joined(self, chances: Floats, attention: list[Floats]) -> tuple[list[float], Floats]:
        """A passage counts by how much feeling it shows, as a word does within a passage."""
        shares = np.ones(len(chances), np.float32)
        if "neutral" in self.labels:
            shares = (1.01 - chances[:, self.labels.index("neutral")]) ** 3
        shares /= shares.sum()
        weighed = [weights * share for weights, share in zip(attention, shares, strict=True)]
        return (shares @ chances).tolist(), np.concatenate(weighed)


@cache
def shipped_analyzer() -> SentimentAnalyzer:
    """In English, unlike Chinese, a much smaller network does nearly as well as the encoder."""
    encoder, small = load_encoder().folder, ModelFolder(SHIPPED_SENTIMENT, KIND)
    return SentimentAnalyzer(SentimentModel(encoder), SentimentModel(small, words=encoder))


def own_model(home: Path) -> Path | None:
    return next(reversed(numbered_folders(home / OWN_MODELS)), None)


def _passages(ids: list[int]) -> list[list[int]]:
    if len(ids) <= _PASSAGE:
        return [ids]
    size = math.ceil(len(ids) / math.ceil(len(ids) / _PASSAGE))  # the same for all
    return [ids[start : start + size] for start in range(0, len(ids), size)]
