"""Serves the two six-layer transformers, which share one table of word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from nlp.encoder.reading import Reading
from nlp.models.arrays import Floats, Ids, by_length, padded, softmax
from nlp.models.folder import ModelFolder, fingerprint_of
from nlp.text.segment import words
from nlp.text.vocabulary import END, TURN, Vocabulary

EMBEDDER, TAGGER = "embedder", "tagger"
WIDTH = 384
LONGEST = 96  # tokens that either network reads
_LONGEST_CONTEXT, _LONGEST_MESSAGE = 14, 48
_TOKENS_A_BATCH = 256
_CHARACTERS_READ = 2000  # of a longer text, only the two ends are cut into words


def sentence_ids(vocabulary: Vocabulary, its_words: Sequence[str]) -> list[int]:
    """A long text keeps its two ends."""
    ids, half = vocabulary.encode(its_words), LONGEST // 2 - 1
    return [TURN, *(ids if len(ids) <= 2 * half else ids[:half] + ids[-half:]), END]


def dialog_ids(
    vocabulary: Vocabulary, message: Sequence[str], before: Sequence[str]
) -> tuple[list[int], list[int]]:
    """The tokens, and for each the place in message of its word, or -1 if it is from elsewhere."""
    placed = [(id_, at) for at, word in enumerate(message) for id_ in vocabulary.pieces(word)]
    placed = placed[-_LONGEST_MESSAGE:]
    # The message comes first, so that its positions do not depend on the turn before.
    rest = [END, *vocabulary.encode(before)[-_LONGEST_CONTEXT:]]
    ids = [TURN, *(id_ for id_, _ in placed), *rest]
    return ids, [-1, *(at for _, at in placed), *[-1] * len(rest)]


class Embedder:
    """Sentence vectors for matching questions. It loads at first use."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.fingerprint, self.width = fingerprint_of(path, EMBEDDER), WIDTH

    @cached_property
    def folder(self) -> ModelFolder:
        return ModelFolder(self._path, EMBEDDER)

    def read(self, texts: Sequence[str]) -> list[Reading]:
        half = _CHARACTERS_READ // 2
        cut = [words(t if len(t) <= 2 * half else f"{t[:half]} {t[-half:]}") for t in texts]
        rows = [sentence_ids(self.folder.vocabulary, its_words) for its_words in cut]
        vectors = np.empty((len(rows), WIDTH), np.float32)
        for batch in by_length(rows, _TOKENS_A_BATCH):
            ids, lengths = padded([rows[row] for row in batch])
            inputs = {"words": self.folder.embed(ids), "lengths": lengths}
            vectors[batch] = self.folder.session("read").run(None, inputs)[0]
        return list(map(Reading, texts, cut, vectors))


@dataclass(frozen=True, slots=True)
class Tags:
    moves: dict[str, float]  # for each move, the chance that it is among the best replies
    danger: Floats  # logits, in the order of DANGER_LABELS
    _edges: Floats  # (T, moves, 2): logits that the move's phrase starts, and ends, at a token
    _places: Ids  # (T,): each token's word in the message

    def likeliest_phrase(self, move: str) -> tuple[int, int]:
        first, last = self._places[self._edges[:, list(self.moves).index(move)].argmax(axis=0)]
        return int(first), int(last)

    def phrase_chance(self, move: str, first: int, last: int) -> float:
        """That the move's phrase runs from the one word of the message to the other."""
        starts, ends = softmax(self._edges[:, list(self.moves).index(move)].T)
        return float(starts[self._places == first].sum() * ends[self._places == last].sum())


class Tagger:
    """Reads a message with the turn before: what kind of reply it wants, and about what."""

    def __init__(self, path: Path, embedder: Embedder) -> None:
        self._path, self._embedder = path, embedder
        # For the starter's phrasings, which come up again and again.
        self.tag_alone = lru_cache(maxsize=256)(lambda text: self.tag(words(text)))

    @cached_property
    def _folder(self) -> ModelFolder:
        return ModelFolder(self._path, TAGGER)

    def tag(self, message: Sequence[str], before: Sequence[str] = ()) -> Tags:
        table = self._embedder.folder
        ids, places = map(np.array, dialog_ids(table.vocabulary, message, before))
        inputs = {"words": table.embed(ids[None]), "lengths": np.array([len(ids)])}
        moves, edges, danger = (out[0] for out in self._folder.session("read").run(None, inputs))
        chances = (1 + np.tanh(moves / 2)) / 2
        named = dict(zip(self._folder.settings["moves"], chances.tolist(), strict=True))
        return Tags(named, danger, edges[places >= 0], places[places >= 0])
