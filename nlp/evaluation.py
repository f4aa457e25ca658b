"""Measures of a responder on pairs that it has not seen."""

import math
import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nlp.responder import Responder
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import Seq2Seq
from nlp.text.segment import words
from nlp.text.vocabulary import SCORING, WRITING
from nlp.text.window import window

RIVALS = 20


@dataclass(frozen=True, slots=True)
class Surprise:
    nats: float
    tokens: int

    @property
    def perplexity(self) -> float:
        return math.exp(self.nats / self.tokens)


def surprise(model: Seq2Seq, exchanges: Sequence[Exchange]) -> Surprise:
    """Of the replies given their prompts, whichever task token opened them."""
    nats, tokens = 0.0, 0
    for exchange in exchanges:
        state, reply = model.read(words(window(exchange.prompt))), words(window(exchange.reply))
        own, other = (model.likelihood(state, [reply], task) for task in (WRITING, SCORING))
        nats += math.log(2) - float(np.logaddexp(own.log_probability, other.log_probability)[0])
        tokens += int(own.tokens[0])
    return Surprise(nats, tokens)


def true_reply_first(
    score: Callable[[list[str], list[str]], Sequence[float]], exchanges: Sequence[Exchange]
) -> float:
    """How often a true reply beats those of the next 19 pairs. A tie is a miss."""
    replies, hits = [exchange.reply for exchange in exchanges] * 2, 0
    for index, exchange in enumerate(exchanges):
        true, *others = score([exchange.prompt], replies[index : index + RIVALS])
        hits += true > max(others)
    return hits / len(exchanges)


def evaluate(responder: Responder, exchanges: Sequence[Exchange], most: int) -> dict[str, float]:
    chosen = random.Random(0).sample(exchanges, min(most, len(exchanges)))
    responder.reply([chosen[0].reply])  # opens the indexes, which is not a reply's time
    replies, seconds = [], []
    for exchange in chosen:
        started = time.perf_counter()
        replies.append(responder.reply([exchange.prompt]))
        seconds.append(time.perf_counter() - started)
    cut = [words(reply.text) for reply in replies]
    figures = {
        "pairs": len(chosen),
        "perplexity": surprise(responder.knowledge.seq2seq, chosen).perplexity,
        "distinct-1": _distinct(cut, 1),
        "distinct-2": _distinct(cut, 2),
        "fallback rate": statistics.fmean(reply.source == "fallback" for reply in replies),
        "latency p50 ms": 1000 * float(np.percentile(seconds, 50)),
        "latency p95 ms": 1000 * float(np.percentile(seconds, 95)),
    }
    if len(chosen) >= RIVALS:
        figures["true reply first among 20"] = true_reply_first(responder.score, chosen)
    return figures


def _distinct(cut: Sequence[Sequence[str]], size: int) -> float:
    grams = [tuple(each[i : i + size]) for each in cut for i in range(len(each) - size + 1)]
    return len(set(grams)) / max(1, len(grams))
