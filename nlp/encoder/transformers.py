"""Serves the two small transformers, which share one table of word vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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
    moves: dict[str, float]  # the chance that each is among the best replies, the likeliest first
    chances: Floats  # the same, in the order of Tagger.moves
    danger: Floats  # logits, in the order of DANGER_LABELS
    _edges: Floats  # (T, moves, 2): logits that the move's phrase starts, and ends, at a token
    _places: Ids  # (T,): each token's word in the message
    _columns: Mapping[str, int]  # by move

    def likeliest_phrase(self, move: str) -> tuple[int, int]:
        first, last = self._places[self._edges[:, self._columns[move]].argmax(axis=0)].tolist()
        return first, last

    def edge_chances(self, move: str) -> tuple[list[float], list[float]]:
        """For each word of the message, that the move's phrase starts there, and ends there."""
        starts, ends = softmax(self._edges[:, self._columns[move]].T)
        return np.bincount(self._places, starts).tolist(), np.bincount(self._places, ends).tolist()


class Tagger:
    """Reads a message with the turn before: what kind of reply it wants, and about what."""

    def __init__(self, path: Path, embedder: Embedder) -> None:
        self._path, self._embedder = path, embedder

    @cached_property
    def _folder(self) -> ModelFolder:
        return ModelFolder(self._path, TAGGER)

    @cached_property
    def moves(self) -> dict[str, int]:
        """Each one's place among the network's outputs."""
        return {name: column for column, name in enumerate(self._folder.settings["moves"])}

    def tag(self, message: Sequence[str], before: Sequence[str] = ()) -> Tags:
        table = self._embedder.folder
        ids, places = dialog_ids(table.vocabulary, message, before)
        inputs = {"words": table.embed(np.array([ids])), "lengths": np.array([len(ids)])}
        logits, edges, danger = (out[0] for out in self._folder.session("read").run(None, inputs))
        chances, names = (1 + np.tanh(logits / 2)) / 2, self._folder.settings["moves"]
        order = np.argsort(-chances)
        ranked = dict(
            zip(map(names.__getitem__, order.tolist()), chances[order].tolist(), strict=True)
        )
        in_message = slice(1, ids.index(END))
        return Tags(
            ranked, chances, danger, edges[in_message], np.array(places[in_message]), self.moves
        )
