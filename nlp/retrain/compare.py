"""Whether a candidate release is no worse than the live one, on what neither has stored."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

from nlp.corpus.published import Published, load_knowledge
from nlp.evaluation import surprise
from nlp.index.memory import MemoryIndex
from nlp.knowledge import Models
from nlp.reply import Origin, Reply
from nlp.responder import Responder
from nlp.retrain.material import sample, split_shared
from nlp.retrain.outcome import Figure
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.starter import held_out_exchanges
from nlp.settings import Settings
from nlp.starter import NAME_SLOT, Situation, situations
from nlp.text.normalize import canonical

_PERPLEXITY_SLACK = 1.03
_PROMPTS = 100
_MOST_TAKEN_OVER = 0.3  # people's replies are meant to replace some old ones, not to swamp them
_WRITING_SLACK = 0.2  # wide, since that figure is noisy


def compare(
    settings: Settings, models: Models, live: Published, candidate: Published
) -> list[Figure]:
    before, after = (load_knowledge(settings, each, models) for each in (live, candidate))
    base = Seq2Seq(candidate.base_path(settings.home), models.encoder)
    networks = before.seq2seq, after.seq2seq, base
    figures = base_figures(base) if candidate.base != live.base else []
    figures += _perplexities("old data", *networks, sample(held_out_exchanges(), 300))
    figures += _perplexities("new data", *networks, split_shared(candidate.pairs)[1])

    # Each situation is asked in the one phrasing that no network and no index here has seen.
    trained = [situation for situation in situations() if not situation.held_out]
    asked = random.Random(0).sample(trained, _PROMPTS)
    entries = [entry for situation in asked for entry in situation.entries(without_spare=True)]
    starter = MemoryIndex(Origin.STARTER, models.encoder, entries)

    def replies(**changes: object) -> list[list[Reply]]:
        chosen = settings.replies.model_copy(update=changes)
        sides = (replace(each, answers=(), starter=lambda _: starter) for each in (before, after))
        responders = [Responder(chosen, models, knowledge) for knowledge in sides]
        return [[r.reply([each.spare_prompt]) for each in asked] for r in responders]

    if settings.replies.starter:
        old, new = map(_share_taken_over, replies(mode="recall"))
        is_worse = new > max(old, _MOST_TAKEN_OVER)
        figures.append(Figure("Everyday prompts that get someone's own reply", old, new, is_worse))
    # A new base is meant to write differently, and is judged by its own figures.
    if settings.replies.starter and candidate.base == live.base:
        written = replies(mode="generate", min_confidence=0, starter=False)
        old, new = (_share_right(asked, each, settings) for each in written)
        name = "Right replies to unseen phrasings, by the seq2seq alone"
        figures.append(Figure(name, old, new, new < old - min(_WRITING_SLACK, old / 2)))
    return figures


def _perplexities(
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


def _share_taken_over(replies: Sequence[Reply]) -> float:
    return sum(reply.origin is Origin.SHARED for reply in replies) / len(replies)


def _share_right(asked: Sequence[Situation], replies: Sequence[Reply], settings: Settings) -> float:
    right = 0
    for situation, reply in zip(asked, replies, strict=True):
        name = settings.replies.name_in(situation.language)
        known = {canonical(text.replace(NAME_SLOT, name)) for text in situation.replies}
        right += canonical(reply.text) in known
    return right / len(asked)
