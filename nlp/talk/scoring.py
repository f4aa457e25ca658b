"""How well a given reply follows a message, for Responder.score."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from nlp.encoder.reading import Reading
from nlp.encoder.transformers import Embedder
from nlp.index.tfidf import likeness, likest_pair
from nlp.knowledge import Models
from nlp.models.arrays import Floats
from nlp.seq2seq.model import Seq2Seq
from nlp.text.cues import is_question
from nlp.text.language import is_chinese
from nlp.text.normalize import canonical
from nlp.text.segment import words
from nlp.text.window import window

_SCORED_AT_ONCE = 64
# Signals that an ablation removes together.
FAMILIES = {
    "words": (
        "shared words",
        "any shared word",
        "rarest shared word",
        "like words",
        "likest pair",
    ),
    "meaning": ("same topic", "same meaning", "follows"),
    "seq2seq": ("information",),
    "manner": ("both ask", "echo"),
}


def score_replies(
    models: Models, seq2seq: Seq2Seq, text: str, before: str, candidates: Sequence[str]
) -> list[float]:
    message, *replies = models.encoder.read(list(map(window, [text, *candidates])))
    model = "fit zh" if is_chinese(message.text) else "fit en"
    batches = (replies[at : at + _SCORED_AT_ONCE] for at in range(0, len(replies), _SCORED_AT_ONCE))
    return [
        models.ranker.odds(model, signals)
        for batch in batches
        for signals in fit_signals(models, seq2seq, message, batch, before)
    ]


def fit_signals(
    models: Models, seq2seq: Seq2Seq, message: Reading, replies: Sequence[Reading], before: str = ""
) -> list[dict[str, float]]:
    state = seq2seq.read(message.words, words(window(before)), message.vector)
    information = seq2seq.information(state, [reply.words for reply in replies])
    information = seq2seq.standard("information", information)
    tfidf, follows = (
        models.ranker.tfidf,
        models.ranker.follows[0 if is_chinese(message.text) else 1],
    )
    # Not @, whose BLAS threads cost twenty times the work when the other cores are busy.
    weights, expected = tfidf.weigh(message.text), np.einsum("i,ij->j", message.vector, follows)
    asks, same = is_question(message.text), canonical(message.text)
    meaning, found = _meaning(models.embedder, message.text), []
    for reply, informed in zip(replies, information.tolist(), strict=True):
        theirs = tfidf.weigh(reply.text)
        shared = likeness(weights, theirs)
        found.append(
            {
                "shared words": shared,
                "any shared word": math.sqrt(shared),
                "rarest shared word": max(
                    map(tfidf.rarity, weights.keys() & theirs.keys() & set(message.words)),
                    default=0,
                ),
                "same topic": float(message.vector @ reply.vector),
                "same meaning": float(meaning @ _meaning(models.embedder, reply.text)),
                "follows": float(expected @ reply.vector),
                "information": informed,
                "both ask": float(asks and is_question(reply.text)),
                "echo": float(shared > 0.8 and canonical(reply.text) == same),
            }
        )
    if not is_chinese(message.text):  # on real Chinese chat these do harm
        senses = tfidf.senses(message.words)
        for signals, reply in zip(found, replies, strict=True):
            other = tfidf.senses(reply.words)
            signals["like words"] = float(senses.together @ other.together)
            signals["likest pair"] = likest_pair(senses, other)
    return found


@lru_cache(maxsize=256)  # the same candidates are often scored for several messages
def _meaning(embedder: Embedder, text: str) -> Floats:
    return embedder.read([text])[0].vector
