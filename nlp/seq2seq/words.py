"""First vectors for the seq2seq's words."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from nlp.encoder.bilstm import Encoder
from nlp.errors import NlpError
from nlp.models.arrays import Floats
from nlp.progress import Progress
from nlp.seq2seq.cut import CutExchanges
from nlp.text.normalize import normalize
from nlp.text.vocabulary import JOINED, Vocabulary
from nlp.training.checkpoint import read_checkpoint, write_checkpoint

SPREAD = 0.4
_PASSES = 15
_WIDEST, _MOST_NUMBERS = 1024, 100_000_000  # of a file, whose commonest words come first


def known_vectors(
    tokens: Sequence[str], encoder: Encoder, width: int, controls: Sequence[str] = ()
) -> Tensor:
    """From what the encoder makes of each token alone. The last, controls, mean nothing."""
    meanings = torch.from_numpy(
        encoder.run_on_words([[token] for token in tokens]).vectors[:, :width]
    )
    vectors = torch.nn.functional.pad(meanings, (0, width - meanings.shape[1]))
    vectors[len(tokens) - len(controls) :].normal_(std=float(vectors.std()))
    # The noise tells apart tokens that the encoder takes for the same.
    return (vectors / vectors.std() + torch.randn_like(vectors) / 4) * SPREAD


def vectors_from_pieces(tokens: Sequence[str], known: Vocabulary, table: Tensor) -> Tensor:
    """For tokens that are new to a trained table: near the pieces that stood for them so far."""
    vectors = torch.zeros(len(tokens), table.shape[1])
    for vector, token in zip(vectors, tokens, strict=True):
        vector += table[list(known.pieces(token.removeprefix(JOINED)))].mean(dim=0)
    return _level(vectors + torch.randn_like(vectors) * SPREAD / 2)


def word2vec(
    cut: CutExchanges, vocabulary: Vocabulary, width: int, seconds: float, checkpoint: Path
) -> Tensor:
    """CBOW with the classic recipe's settings, a pass at a time so that it can stop and resume."""
    from gensim.models import Word2Vec

    def spelled(line: int) -> list[str]:
        return [vocabulary.tokens[token] for token in vocabulary.encode(cut.words(line))]

    model = Word2Vec(vector_size=width, window=8, negative=25, sample=1e-5, min_count=1)
    counts: Counter[str] = Counter()
    for word, count in cut.counts().items():
        for piece in vocabulary.pieces(word):
            counts[vocabulary.tokens[piece]] += count
    model.build_vocab_from_freq(counts)
    done, first_rate = 0.0, model.alpha
    weights = {"words": model.wv.vectors, "contexts": model.syn1neg}
    if saved := read_checkpoint(checkpoint):
        done = saved[0]
        for name, value in saved[1]["word2vec"].items():
            weights[name][:] = value.numpy()
    stride = 1 / _PASSES
    with Progress("Word vectors", done) as progress:
        while done < 1:
            started, after = time.monotonic(), min(1.0, done + stride + 1e-9)
            model.train(
                map(spelled, range(cut.lines)),
                total_examples=cut.lines,
                epochs=1,
                start_alpha=first_rate * (1.004 - done),
                end_alpha=first_rate * (1.004 - after),
            )
            done, stride = after, max(1 / _PASSES, (time.monotonic() - started) / seconds)
            write_checkpoint(checkpoint, done, {"word2vec": weights})
            progress.update(done)
    return _table(vocabulary, model.wv.index_to_key, model.wv.vectors)


def file_width(path: Path) -> int:
    return int(_load(path, 1).vector_size)


def vectors_from_file(path: Path, vocabulary: Vocabulary) -> Tensor:
    loaded = _load(path, _MOST_NUMBERS // file_width(path))
    tokens = [normalize(word) for word in loaded.index_to_key if word is not None]
    if vocabulary.ids.keys().isdisjoint(tokens):
        raise NlpError(f"{path} has none of the corpus's words. Is it for another language?")
    if not np.isfinite(loaded.vectors).all():
        raise NlpError(f"{path} holds values that are not numbers. Use another file.")
    return _table(vocabulary, tokens, loaded.vectors)


def _load(path: Path, most: int) -> Any:
    from gensim.models import KeyedVectors

    try:
        loaded = KeyedVectors.load_word2vec_format(
            str(path.absolute()), binary=".bin" in path.suffixes, limit=most
        )
    except (ValueError, EOFError):
        raise NlpError(
            f"{path} is not a whole word2vec file. Its first line gives the number of words and "
            "their width, and the name of a binary one ends in .bin."
        ) from None
    if not 0 < loaded.vector_size <= _WIDEST:
        raise NlpError(f"{path} has vectors {loaded.vector_size} wide. The most is {_WIDEST}.")
    return loaded


def _table(vocabulary: Vocabulary, tokens: Sequence[str], vectors: Floats) -> Tensor:
    """A token without a vector gets a random one. Of two spellings, the first is the commoner."""
    rows: dict[int, int] = {}
    for row, token in enumerate(tokens):
        if token in vocabulary.ids:
            rows.setdefault(vocabulary.ids[token], row)
    table = torch.randn(len(vocabulary), vectors.shape[1])
    found = torch.from_numpy(vectors[list(rows.values())])
    # Whitened: a few directions, such as frequency, would otherwise make every cosine high.
    left, _, right = torch.linalg.svd(found - found.mean(dim=0), full_matrices=False)
    table[list(rows)] = left @ right
    return _level(table)


def _level(vectors: Tensor) -> Tensor:
    """All of one length."""
    return torch.nn.functional.normalize(vectors) * SPREAD * math.sqrt(vectors.shape[1])
