"""What a retrain trains on and what it keeps back to check on."""

import math
import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nlp.corpus.indexes import index_source
from nlp.corpus.sources import dropped, sources
from nlp.knowledge import Models
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.starter import starter_exchanges
from nlp.settings import Settings
from nlp.text.normalize import canonical
from nlp.text.vocabulary import SCORING
from storage.values import Pair

MOST_TUNED = 5_000  # shared pairs that one tuning trains on; all of them go into recall
_FEWEST_TO_SPLIT = 50


def split_shared(pairs: Sequence[Pair]) -> tuple[list[Exchange], list[Exchange]]:
    """To train on and to check on. A pair stays on its side, so no release has seen the second."""
    exchanges = [Exchange(pair.prompt, pair.reply) for pair in pairs]
    if len(exchanges) < _FEWEST_TO_SPLIT:
        return exchanges, []
    held = [zlib.crc32(canonical(exchange.prompt).encode()) % 10 == 0 for exchange in exchanges]
    trained = [exchange for exchange, is_held in zip(exchanges, held, strict=True) if not is_held]
    checked = [exchange for exchange, is_held in zip(exchanges, held, strict=True) if is_held]
    return (sample(trained, MOST_TUNED), sample(checked, 300)) if trained else (exchanges, [])


def familiar(settings: Settings, models: Models, most: int) -> list[Exchange]:
    """A sample of what the base model knows, to mix in so that tuning does not wash it out."""
    starter = starter_exchanges() if settings.replies.starter else []
    return sample(starter, most) + corpus_sample(settings, models, most)


def corpus_sample(settings: Settings, models: Models, most: int) -> list[Exchange]:
    """Read from the indexes, so that it takes the same time whatever the files' size."""
    files, chance, gone = sources(settings.home), random.Random(0), dropped(settings.home)
    total, found = sum(source.pairs for source in files), []
    for source in files:
        index, share = index_source(settings.home, source, models), source.pairs / total
        for row in chance.sample(range(len(index)), min(len(index), math.ceil(most * share))):
            entry = index.entry(row)
            if str(entry.pair_id(entry.replies[0])) not in gone:
                found.append(Exchange(entry.prompt, entry.replies[0], "".join(entry.after)))
    return found


def for_both_tasks(exchanges: Sequence[Exchange]) -> Iterator[Exchange]:
    """So that the seq2seq learns both to write them and to score replies like them."""
    for exchange in exchanges:
        yield exchange
        yield replace(exchange, task=SCORING)


def sample(exchanges: Sequence[Exchange], most: int) -> list[Exchange]:
    return random.Random(0).sample(exchanges, min(most, len(exchanges)))
