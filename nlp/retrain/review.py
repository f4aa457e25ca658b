"""The review: shared pairs wait here for an owner before anyone else may hear them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from nlp.corpus.indexes import index_starter
from nlp.encoder.reading import Reading
from nlp.errors import NlpError
from nlp.index.entry import exact_rows
from nlp.index.groups import like_ones
from nlp.knowledge import Models, load_models
from nlp.query import Tone
from nlp.reply import PairId
from nlp.retrain.harvest import harvest
from nlp.safety.danger import DangerReader
from nlp.settings import Settings
from nlp.text.language import language_of
from nlp.text.lists import pattern
from nlp.text.normalize import normalize
from storage.store import Store
from storage.values import Kind, Pair

_DOUBTS = Path(__file__).with_name("doubts.txt")
_ALIKE = 0.85  # cosine of two replies
_MANY_ALIKE = 3


class Doubt(StrEnum):
    """The gravest first."""

    ASKS_FOR_SOMETHING = "asks for a code, money or contact"
    ADVERT = "reads like an advert"
    UNEASY = "may be hurtful"
    REPEATED = "is given to several prompts"
    EVERYDAY_PROMPT = "replaces the reply to an everyday message"


class Scope(StrEnum):
    PAIR = "pair"
    PERSON = "person"
    GROUP = "group"


@dataclass(frozen=True, slots=True)
class Waiting:
    """Pairs with like replies."""

    pairs: list[Pair]
    doubts: list[Doubt]


async def waiting(settings: Settings, store: Store) -> list[Waiting]:
    """What a retrain would take if it were approved, the doubtful first."""
    pairs = await passing(settings, store)
    return await asyncio.to_thread(_sorted, settings, pairs) if pairs else []


async def passing(settings: Settings, store: Store) -> list[Pair]:
    """The waiting pairs that pass a retrain's filters."""
    if not (pairs := await store.review.waiting()):
        return []
    ids = {pair.id for pair in pairs}
    together = sorted([*await store.review.approved(), *pairs], key=lambda pair: pair.id)
    found = await asyncio.to_thread(harvest, together, {}, settings, load_models())
    return [pair for pair in found.taken if pair.id in ids]


async def approve_all(settings: Settings, store: Store) -> int:
    pairs = await passing(settings, store)
    await store.review.decide_pairs([pair.id for pair in pairs], approved=True)
    return len(pairs)


async def decide(
    settings: Settings,
    store: Store,
    names: Sequence[str],
    scope: Scope,
    approved: bool,
    platform: str,
) -> None:
    """Each name is a pair's id, which also stands for its person or group, or else their own id.

    "all" names every pair that waits and passes the filters.
    """
    pairs, given = [], []
    for name in names:
        if name.lower() == "all" and scope is Scope.PAIR:
            pairs += await passing(settings, store)
        elif scope is not Scope.PAIR and (":" in name or name.lstrip("-").isdecimal()):
            given.append(name if ":" in name else f"{platform}:{name}")
        else:
            pairs.append(await _pair(store, name))
    if scope is Scope.PAIR:
        await store.review.decide_pairs([pair.id for pair in pairs], approved)
    elif scope is Scope.PERSON:
        people = [*map(store.database.person, given), *(pair.by for pair in pairs if pair.by)]
        for person in people:
            await store.review.decide_person(person, approved)
    else:
        for chat in [*map(store.database.chat, given), *(pair.chat for pair in pairs)]:
            await store.review.decide_chat(chat, approved)


async def _pair(store: Store, name: str) -> Pair:
    row = PairId.parse(name).row
    if row is None or not (pair := await store.review.shared_pair(row)):
        raise NlpError(f"No shared pair has the id {name}. The review lists them, as p12.")
    return pair


def _sorted(settings: Settings, pairs: Sequence[Pair]) -> list[Waiting]:
    models = load_models()
    replies = models.encoder.read([pair.reply for pair in pairs])
    found = []
    for rows in like_ones(replies, _ALIKE):
        doubts = {d for row in rows for d in _doubts(settings, models, pairs[row], replies[row])}
        if len(rows) >= _MANY_ALIKE and len({pairs[row].lesson or -row for row in rows}) > 1:
            doubts.add(Doubt.REPEATED)
        found.append(Waiting([pairs[row] for row in rows], [d for d in Doubt if d in doubts]))
    return sorted(found, key=lambda each: [doubt not in each.doubts for doubt in Doubt])


def _doubts(settings: Settings, models: Models, pair: Pair, reply: Reading) -> list[Doubt]:
    said, doubts = normalize(pair.reply), []
    if pattern(_DOUBTS, "asks for something").search(said):
        doubts.append(Doubt.ASKS_FOR_SOMETHING)
    if pattern(_DOUBTS, "advert").search(said):
        doubts.append(Doubt.ADVERT)
    if DangerReader(models.encoder, models.tagger).assess(reply).tone is not Tone.FREE:
        doubts.append(Doubt.UNEASY)
    if pair.kind is Kind.TAUGHT and settings.replies.starter:
        starter = _starter(settings.home, language_of(pair.prompt)[:2], models)
        if exact_rows(starter, pair.prompt):
            doubts.append(Doubt.EVERYDAY_PROMPT)
    return doubts


_starter = lru_cache(maxsize=2)(index_starter)
