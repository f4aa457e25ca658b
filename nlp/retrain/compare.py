"""Whether a candidate release is no worse than the live one."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlp.evaluation import surprise
from nlp.recall.shelf import Home
from nlp.reply.responder import Responder
from nlp.retrain.material import sample
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import Seq2Seq
from nlp.text.normalize import gist

_PERPLEXITY_SLACK = 1.03
_MOST_TAKEN_OVER = 0.3
_PROMPTS = 100


@dataclass(frozen=True, slots=True)
class Figure:
    name: str
    live: float
    candidate: float
    is_worse: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    figures: list[Figure]

    @property
    def is_no_worse(self) -> bool:
        return not any(figure.is_worse for figure in self.figures)

    def summary(self) -> str:
        return "\n".join(
            f"{each.name}: {each.live:.2f} -> {each.candidate:.2f}{' (worse)' * each.is_worse}"
            for each in self.figures
        )


def perplexities(
    name: str, live: Seq2Seq, candidate: Seq2Seq, base: Seq2Seq, held_out: Sequence[Exchange]
) -> list[Figure]:
    """All for each of the live model's tokens, since vocabularies can differ.

    Each tuning starts from the base, so it is not held to what an earlier one gained by luck,
    or from words that have since been withdrawn.
    """
    if not held_out:
        return []
    measured = {model: surprise(model, held_out) for model in {live, candidate, base}}
    before, after, start = (
        math.exp(measured[m].nats / measured[live].tokens) for m in (live, candidate, base)
    )
    is_worse = not after <= max(before, start) * _PERPLEXITY_SLACK  # also when it is not a number
    return [Figure(f"Perplexity on held-out {name}", before, after, is_worse)]


def base_figures(base: Seq2Seq) -> list[Figure]:
    """What a new base's training did. Small talk may lose as much as the files gain."""
    figures: list[Figure] = []
    for name, (before, after) in base.folder.settings.get("perplexities", ()):
        gain = max([1.0, *(files.live / files.candidate for files in figures)])
        is_worse = not after <= before * gain * _PERPLEXITY_SLACK
        figures.append(Figure(f"Base model's perplexity on {name}", before, after, is_worse))
    return figures


def whole_replies(
    name: str,
    live: Responder,
    candidate: Responder,
    asked: Sequence[Exchange],
    known: Sequence[Exchange],
    slack: float = 0.1,
) -> list[Figure]:
    """The share of prompts that get one of their known replies."""
    if not asked:
        return []
    answers = defaultdict(set)
    for exchange in known:
        answers[gist(exchange.prompt)].add(gist(exchange.reply))
    prompts = [exchange.prompt for exchange in sample(asked, _PROMPTS)]
    before, after = (_share_right(responder, prompts, answers) for responder in (live, candidate))
    return [Figure(f"Right replies to {name}", before, after, after < before - slack)]


def _share_right(
    responder: Responder, prompts: Sequence[str], answers: Mapping[str, set[str]]
) -> float:
    right = taken_over = 0
    for prompt in prompts:
        reply = responder.reply([prompt])
        if gist(reply.text) in answers[gist(prompt)]:
            right += 1
        elif reply.home in (Home.SHARED, Home.CORPUS) and reply.confidence > 0.5:
            taken_over += 1
    # People's own answers are meant to replace some of the old ones, but not to swamp them.
    return (right + min(taken_over, _MOST_TAKEN_OVER * len(prompts))) / len(prompts)
