"""The network that a base model's training starts from, with a vocabulary that fits the corpus."""

from collections import Counter
from pathlib import Path

import torch

from nlp.encoder.bilstm import Encoder
from nlp.retrain.options import Options
from nlp.seq2seq.cut import CutExchanges
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.network import Seq2SeqNetwork, Shape
from nlp.seq2seq.words import file_width, vectors_from_file, vectors_from_pieces, word2vec
from nlp.text.segment import has_han
from nlp.text.vocabulary import UNKNOWN, Vocabulary
from nlp.training import distributed

_WORDS = 30_000
_ROOM = 2_000  # for new words, even in a vocabulary that is full
_OFTEN = 6  # uses in a pass, and a line in a dialog has two or three
_WIDTH, _HIDDEN = 200, 256


def continued(
    previous: Seq2Seq, cut: CutExchanges, passes: float
) -> tuple[Seq2SeqNetwork, Vocabulary]:
    known, network = previous.vocabulary, Seq2SeqNetwork.load(previous.folder, _dropout(passes))
    vocabulary = _grown(known, cut, passes)
    table = network.embedding.weight.detach()
    new_words = vectors_from_pieces(vocabulary.tokens[len(known) :], known, table)
    return network.grown(new_words), vocabulary


def from_scratch(
    options: Options,
    encoder: Encoder,
    cut: CutExchanges,
    passes: float,
    seconds: float,
    checkpoints: Path,
) -> tuple[Seq2SeqNetwork, Vocabulary]:
    vocabulary = _grown(Vocabulary.build(Counter(), _WORDS), cut, passes)
    width = file_width(options.vectors) if options.vectors else _WIDTH
    shape = Shape(len(vocabulary), encoder.width, width, _HIDDEN, output=options.output)
    network = Seq2SeqNetwork(shape, _dropout(passes))
    if distributed.is_main():  # training starts by giving the leader's weights to the others
        if options.vectors:
            table = vectors_from_file(options.vectors, vocabulary)
        else:
            table = word2vec(cut, vocabulary, width, seconds, checkpoints / "word2vec.safetensors")
        with torch.no_grad():
            network.embedding.weight.copy_(table)
    return network, vocabulary


def _dropout(passes: float) -> float:
    """What is seen once cannot be overfitted, and dropout is slow on a CPU."""
    return 0.1 if passes > 1 else 0.0


def _grown(known: Vocabulary, cut: CutExchanges, passes: float) -> Vocabulary:
    """A rare word is better learned through its characters, so it adds only those."""
    useful: Counter[str] = Counter()
    for word, count in cut.counts().items():
        if count >= _OFTEN * max(1, passes):
            useful[word] += count
        elif UNKNOWN in known.pieces(word):
            useful.update(word if has_han(word) else [word])
    return known.grown(useful, max(_ROOM, _WORDS - len(known)))
