"""The conversation log."""

import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from storage.authors import TUNED, Author, authors_of, credit, turn_with_authors
from storage.clock import trusted_time
from storage.complaints import Rejected, rejected_for
from storage.database import Repository, in_scan_thread, in_thread, new_id
from storage.errors import ErasedMeanwhile
from storage.filters import BLOCKED
from storage.memories import Memory, recall
from storage.tables import (
    facts,
    members,
    pair_authors,
    pairs,
    release_pairs,
    releases,
    turn_authors,
    turns,
)
from storage.usage import Use, count_reply, expire_activity
from storage.values import Ingredients, Level, Said, Turn

_CONTEXT_TURNS = 12
_CONTEXT_SECONDS = 3600

_COLUMNS = ("id", "sealed", "at", "level", "person", "answers")
_OF_A_REPLY = ("source", "confidence", "reference", "lesson", "matched")
_TURNS = select(*(turns.c[name] for name in _COLUMNS + _OF_A_REPLY))
_THEIRS = (turns.c.person == bindparam("who")) & (turns.c.chat == bindparam("place"))
# By time, as the index is. Turns from before a step back of the clock must be left out.
_NEWEST_FIRST = (turns.c.at.desc(), turns.c.id.desc())
_IN_CONTEXT = _THEIRS & (turns.c.thread == bindparam("topic")) & (turns.c.at > bindparam("since"))
_RECENT = (
    _TURNS.where(_IN_CONTEXT, turns.c.in_context, turns.c.at <= bindparam("now"))
    .order_by(*_NEWEST_FIRST)
    .limit(_CONTEXT_TURNS)
)
# The level is read as the turn is written, so that a withdrawal cannot slip in between.
_CONSENT = select(members.c.level).where(
    members.c.person == bindparam("who"), members.c.chat == bindparam("place")
)
_HEAR = (
    insert(turns)
    .values(
        person=bindparam("who"),
        chat=bindparam("place"),
        level=func.min(func.coalesce(_CONSENT.scalar_subquery(), 0), bindparam("most")),
    )
    .on_conflict_do_nothing()
)
_SAY = insert(turns)
_BY_ID = _TURNS.where(turns.c.id == bindparam("turn"))
_IS_LOGGED = select(turns.c.id).where(turns.c.id == bindparam("turn"))
_WITH_IDS = _TURNS.where(turns.c.id.in_(bindparam("ids"))).order_by(turns.c.id)
_BY_MESSAGE = _TURNS.where(turns.c.message == bindparam("message"))
_LEVEL_IF_SAYABLE = select(pairs.c.level).where(
    pairs.c.id == bindparam("pair"),
    (pairs.c.chat == bindparam("place")) | exists().where(release_pairs.c.pair == pairs.c.id),
    ~BLOCKED,
)
_SENT = update(turns).where(turns.c.id == bindparam("turn")).prefix_with("OR IGNORE")


@dataclass(frozen=True, slots=True)
class Heard:
    turn: Turn | None  # None if the message is not logged
    is_new: bool  # False if it was in the log already
    quoted: Turn | None
    recent: list[Turn]  # the last turns between this person and the bot, oldest first
    rejected: Rejected
    memories: list[Memory]


class Log(Repository):
    @in_thread
    def hear(self, said: Said) -> Heard:
        """Log a message if it may be, and fetch in the same trip all that its reply needs."""
        database, recent, turn, is_new = self._database, [], None, True
        with database.connect() as connection:
            if said.person and said.is_logged:
                inserted = connection.execute(_HEAR, self._row(said, said.person))
                is_new = bool(inserted.rowcount)
            if said.person and said.addressed:
                context = self._context(said.chat, said.thread, said.person) | {"now": time.time()}
                recent = sorted(self._turns(_RECENT, context), key=lambda turn: turn.id)
            if said.person and said.is_logged:
                newest = recent[-1] if recent and recent[-1].id == new_id(inserted) else None
                turn = newest if is_new and newest else self._find(said.chat, said.message)
            quoted = self._find(said.chat, said.quote) if said.quote else None
            rejected = rejected_for(database, connection, said.chat, said.text, turn is not None)
            memories = recall(database, connection, said) if said.addressed else []
        return Heard(turn, is_new, quoted, recent, rejected, memories)

    def _row(self, said: Said, person: str) -> dict[str, Any]:
        return self._keys(said.chat, person) | {
            "most": Level.NEVER if said.forwarded else Level.SHARE,
            "thread": said.thread,
            "message": self._message(said.chat, said.message),
            "at": time.time(),
            "sealed": self._database.cipher.seal(said.text),
            "in_context": said.addressed,
        }

    @in_thread
    def say(
        self,
        chat: str,
        thread: str,
        answers: Turn | None,
        text: str,
        ingredients: Ingredients,
        *,
        origin: str,
        confidence: float,
        reference: str = "",
        lesson: int | None = None,
        matched: str = "",
        use: Use,
    ) -> int:
        """Log a reply of the bot. Raises ErasedMeanwhile if one of its ingredients is gone."""
        values = {
            "chat": self._database.chat(chat),
            "thread": thread,
            "person": answers.person if answers else None,
            "answers": answers.id if answers else None,
            "at": time.time(),
            "sealed": self._database.cipher.seal(text),
            "in_context": True,
            "source": origin,
            "confidence": confidence,
            "reference": reference,
            "lesson": lesson,
            "matched": self._database.cipher.seal(matched) if matched else None,
        }
        with self._database.transaction() as connection:
            level, authors = _inherited(connection, self._database.chat(chat), ingredients)
            turn = new_id(connection.execute(_SAY, values | {"level": level}))
            credit(connection, turn_authors, turn, authors)
            if answers and not connection.scalar(_IS_LOGGED, {"turn": answers.id}):
                raise ErasedMeanwhile
            asked = (answers.id, answers.person) if answers and answers.person else None
            count_reply(connection, self._database.chat(chat), asked, lesson, use)
        return turn

    @in_thread
    def sent(self, chat: str, turn: int, message: str) -> None:
        with self._database.connect() as connection:
            connection.execute(_SENT, {"turn": turn, "message": self._message(chat, message)})

    @in_thread
    def reset(self, chat: str, thread: str, person: str) -> None:
        statement = update(turns).where(_IN_CONTEXT).values(in_context=False)
        with self._database.connect() as connection:
            connection.execute(statement, self._context(chat, thread, person))
            theirs = {"person": self._database.person(person), "chat": self._database.chat(chat)}
            connection.execute(delete(facts).filter_by(**theirs, is_kept=False))

    @in_thread
    def find(self, chat: str, message: str) -> Turn | None:
        return self._find(chat, message)

    @in_thread
    def get(self, turn: int) -> Turn | None:
        return self._first(_BY_ID, {"turn": turn})

    @in_thread
    def reply_to(self, turn: int) -> Turn | None:
        return self._first(_TURNS.where(turns.c.answers == turn))

    @in_thread
    def last_reply(self, chat: str, thread: str, person: str) -> Turn | None:
        """To that person, or to a message that was not logged."""
        here = (turns.c.chat == self._database.chat(chat)) & (turns.c.thread == thread)
        replies = _TURNS.where(here, turns.c.source.is_not(None))
        newest = replies.where(turns.c.at <= time.time()).order_by(*_NEWEST_FIRST).limit(1)
        people = (self._database.person(person), None)
        found = [self._first(newest.filter_by(person=each)) for each in people]
        return max(filter(None, found), key=lambda turn: turn.id, default=None)

    async def said_since(
        self, chat: str, person: str, since: float, most: int
    ) -> AsyncIterator[list[Turn]]:
        """A person's newest words in a chat, oldest first, a page at a time."""
        query = select(turns.c.id).where(
            _THEIRS, turns.c.at > since, turns.c.source.is_(None), turns.c.level > Level.NEVER
        )
        newest = query.order_by(turns.c.at.desc()).limit(most).params(self._keys(chat, person))
        async for page in self._database.pages(await self._database.ids(newest)):
            yield await self._database.run(partial(self._turns, _WITH_IDS, {"ids": page}))

    async def expire(self, keep_days: float) -> None:
        oldest_kept = await self._expire_summaries(keep_days)
        is_old = turns.c.at < oldest_kept

        def remove(connection: Connection, ids: Sequence[int]) -> None:
            connection.execute(delete(turns).where(turns.c.id.in_(ids), is_old))

        old = await self._database.ids(select(turns.c.id).where(is_old))
        await self._database.write_in_steps(old, remove)

    @in_thread
    def _expire_summaries(self, keep_days: float) -> float:
        """Gives the time before which nothing is kept."""
        with self._database.transaction() as connection:
            oldest_kept = trusted_time(connection) - keep_days * 86400
            expire_activity(connection, oldest_kept)
            is_talking = exists().where(
                turns.c.person == facts.c.person,
                turns.c.chat == facts.c.chat,
                turns.c.at > max(oldest_kept, time.time() - _CONTEXT_SECONDS),
            )
            connection.execute(delete(facts).where(~facts.c.is_kept, ~is_talking))
        return oldest_kept

    @in_scan_thread
    def size(self) -> int:
        with self._database.connect() as connection:
            return (connection.execute(select(func.count()).select_from(turns))).scalar_one()

    def _keys(self, chat: str, person: str) -> dict[str, Any]:
        return {"who": self._database.person(person), "place": self._database.chat(chat)}

    def _context(self, chat: str, thread: str, person: str) -> dict[str, Any]:
        return self._keys(chat, person) | {"topic": thread, "since": time.time() - _CONTEXT_SECONDS}

    def _message(self, chat: str, message: str) -> int:
        return self._database.cipher.keyed("message", chat, message)

    def _find(self, chat: str, message: str) -> Turn | None:
        return self._first(_BY_MESSAGE, {"message": self._message(chat, message)})

    def _first(
        self, query: Select[*tuple[Any, ...]], values: dict[str, Any] | None = None
    ) -> Turn | None:
        return next(iter(self._turns(query, values)), None)

    def _turns(self, query: Select[*tuple[Any, ...]], values: dict[str, Any] | None) -> list[Turn]:
        with self._database.connect() as connection:
            return [self._turn(row) for row in connection.execute(query, values)]

    def _turn(self, row: Sequence[Any]) -> Turn:
        unseal = self._database.cipher.unseal
        id_, sealed, at, level, person, answers, source, confidence, reference, lesson, matched = (
            row
        )
        said = (id_, unseal(sealed), at, Level(level), person, answers)
        title = unseal(matched) if matched else ""
        return Turn(*said, source, confidence or 0, reference or "", lesson, title)


def _inherited(
    connection: Connection, chat: int, ingredients: Ingredients
) -> tuple[int, set[Author]]:
    levels: list[int] = [Level.NEVER if ingredients.is_private else Level.SHARE]
    authors: set[Author] = set()
    for pair in ingredients.pairs:
        level = connection.scalar(_LEVEL_IF_SAYABLE, {"pair": pair, "place": chat})
        if level is None:
            raise ErasedMeanwhile
        levels.append(level)
        authors |= authors_of(connection, pair_authors, pair)
    if ingredients.tuned_model is not None:
        if not connection.scalar(select(releases.c.id).filter_by(model=ingredients.tuned_model)):
            raise ErasedMeanwhile
        authors.add(TUNED)
    for turn_id in ingredients.turns:
        turn, its_authors = turn_with_authors(connection, turn_id)
        levels.append(turn.level)
        authors |= its_authors
    return min(levels), authors
