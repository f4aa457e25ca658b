"""What a retrain trains on and what it keeps back to check on."""

import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nlp.corpus.sources import dropped, pair_id, sources
from nlp.recall.disk import index_source
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.starter import starter_exchanges
from nlp.settings import Settings
from nlp.text.normalize import gist
from nlp.text.vocabulary import OTHER_VOICE
from storage.values import Pair

MOST_TUNED = 5_000  # shared pairs that one tuning trains on; all of them go into recall
_FEWEST_TO_SPLIT = 50


def split_shared(pairs: Sequence[Pair]) -> tuple[list[Exchange], list[Exchange]]:
    """To train on and to check on. A pair stays on its side, so no release has seen the second."""
    exchanges = [Exchange(pair.prompt, pair.reply) for pair in pairs]
    if len(exchanges) < _FEWEST_TO_SPLIT:
        return exchanges, []
    held = [zlib.crc32(gist(exchange.prompt).encode()) % 10 == 0 for exchange in exchanges]
    trained = [exchange for exchange, is_held in zip(exchanges, held, strict=True) if not is_held]
    checked = [exchange for exchange, is_held in zip(exchanges, held, strict=True) if is_held]
    return (sample(trained, MOST_TUNED), sample(checked, 300)) if trained else (exchanges, [])


def familiar(settings: Settings, most: int) -> list[Exchange]:
    """A sample of what the base model knows, to mix in so that tuning does not wash it out."""
    starter = starter_exchanges() if settings.replies.starter else []
    return sample(starter, most) + corpus_sample(settings, most)


def corpus_sample(settings: Settings, most: int) -> list[Exchange]:
    """Read from the indexes, so that it takes the same time whatever the files' size."""
    files, chance, gone = sources(settings.home), random.Random(0), dropped(settings.home)
    total, found = sum(source.pairs for source in files), []
    for source in files:
        shelf = index_source(settings.home, source)
        for row in chance.sample(
            range(source.pairs), min(source.pairs, -(-most * source.pairs // total))
        ):
            entry = shelf.entry(row)
            if pair_id(entry.prompt, entry.replies[0]) not in gone:
                found.append(Exchange(entry.prompt, entry.replies[0], "".join(entry.after)))
    return found


def in_both_voices(exchanges: Sequence[Exchange]) -> Iterator[Exchange]:
    """The bot's own voice learns to write them, and the other one to score replies like them."""
    for exchange in exchanges:
        yield exchange
        yield replace(exchange, voice=OTHER_VOICE)


def sample(exchanges: Sequence[Exchange], most: int) -> list[Exchange]:
    return random.Random(0).sample(exchanges, min(most, len(exchanges)))
