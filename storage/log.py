"""The conversation log."""

import time
from typing import Any

from sqlalchemy import Connection, Row, Select, bindparam, delete, exists, func, select, update
from sqlalchemy.dialects.sqlite import insert

from storage.authors import TUNED, Author, authors_of, credit, turn_with_authors
from storage.clock import trusted_time
from storage.database import Repository, in_thread, new_id
from storage.errors import ErasedMeanwhile
from storage.tables import facts, members, pair_authors, pairs, releases, turn_authors, turns
from storage.usage import Use, count_reply, expire_activity
from storage.values import Ingredients, Level, Turn

_CONTEXT_TURNS = 12
_CONTEXT_SECONDS = 3600

_THEIRS = (turns.c.person == bindparam("who")) & (turns.c.chat == bindparam("place"))
_NEWEST_FIRST = turns.c.id.desc()  # not by time, since the clock may step back
_IN_CONTEXT = _THEIRS & (turns.c.thread == bindparam("topic")) & (turns.c.at > bindparam("since"))
_RECENT = (
    select(turns)
    .where(_IN_CONTEXT, turns.c.in_context)
    .order_by(_NEWEST_FIRST)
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
_BY_ID = select(turns).where(turns.c.id == bindparam("turn"))
_BY_MESSAGE = select(turns).where(turns.c.message == bindparam("message"))
_SENT = update(turns).where(turns.c.id == bindparam("turn")).prefix_with("OR IGNORE")


class Log(Repository):
    @in_thread
    def hear(
        self,
        chat: str,
        thread: str,
        person: str,
        message: str,
        text: str,
        addressed: bool = True,
        forwarded: bool = False,
    ) -> Turn | None:
        """Log what a person said. None if that message is in the log already."""
        values = self._keys(chat, person) | {
            "most": Level.NEVER if forwarded else Level.SHARE,
            "thread": thread,
            "message": self._message(chat, message),
            "at": time.time(),
            "sealed": self._database.cipher.seal(text),
            "in_context": addressed,
        }
        with self._database.connect() as connection:
            inserted = connection.execute(_HEAR, values)
        return self._first(_BY_ID, {"turn": new_id(inserted)}) if inserted.rowcount else None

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
            level, authors = _inherited(connection, ingredients)
            turn = new_id(connection.execute(_SAY, values | {"level": level}))
            credit(connection, turn_authors, turn, authors)
            if answers and not connection.execute(_BY_ID, {"turn": answers.id}).first():
                raise ErasedMeanwhile
            asked = (answers.id, answers.person) if answers and answers.person else None
            count_reply(connection, self._database.chat(chat), asked, lesson, use)
        return turn

    @in_thread
    def sent(self, chat: str, turn: int, message: str) -> None:
        with self._database.connect() as connection:
            connection.execute(_SENT, {"turn": turn, "message": self._message(chat, message)})

    @in_thread
    def recent(self, chat: str, thread: str, person: str) -> list[Turn]:
        """The last turns between one person and the bot, oldest first."""
        return (self._turns(_RECENT, self._context(chat, thread, person)))[::-1]

    @in_thread
    def reset(self, chat: str, thread: str, person: str) -> None:
        statement = update(turns).where(_IN_CONTEXT).values(in_context=False)
        with self._database.connect() as connection:
            connection.execute(statement, self._context(chat, thread, person))
            theirs = {"person": self._database.person(person), "chat": self._database.chat(chat)}
            connection.execute(delete(facts).filter_by(**theirs, is_kept=False))

    @in_thread
    def find(self, chat: str, message: str) -> Turn | None:
        return self._first(_BY_MESSAGE, {"message": self._message(chat, message)})

    @in_thread
    def get(self, turn: int) -> Turn | None:
        return self._first(_BY_ID, {"turn": turn})

    @in_thread
    def reply_to(self, turn: int) -> Turn | None:
        return self._first(select(turns).where(turns.c.answers == turn))

    @in_thread
    def last_reply(self, chat: str, thread: str, person: str) -> Turn | None:
        """To that person, or to a message that was not logged."""
        here = (turns.c.chat == self._database.chat(chat)) & (turns.c.thread == thread)
        replies = select(turns).where(here, turns.c.source.is_not(None))
        newest = replies.order_by(_NEWEST_FIRST).limit(1)
        people = (self._database.person(person), None)
        found = [self._first(newest.filter_by(person=each)) for each in people]
        return max(filter(None, found), key=lambda turn: turn.id, default=None)

    @in_thread
    def said_since(self, chat: str, person: str, since: float, most: int) -> list[Turn]:
        """A person's own words in a chat, newest first."""
        query = select(turns).where(
            _THEIRS, turns.c.at > since, turns.c.source.is_(None), turns.c.level > Level.NEVER
        )
        return self._turns(query.order_by(_NEWEST_FIRST).limit(most), self._keys(chat, person))

    @in_thread
    def expire(self, keep_days: float) -> None:
        with self._database.transaction() as connection:
            oldest_kept = trusted_time(connection) - keep_days * 86400
            connection.execute(delete(turns).where(turns.c.at < oldest_kept))
            expire_activity(connection, oldest_kept)
            is_talking = exists().where(
                turns.c.person == facts.c.person,
                turns.c.chat == facts.c.chat,
                turns.c.at > time.time() - _CONTEXT_SECONDS,
            )
            connection.execute(delete(facts).where(~facts.c.is_kept, ~is_talking))

    @in_thread
    def size(self) -> int:
        with self._database.connect() as connection:
            return (connection.execute(select(func.count()).select_from(turns))).scalar_one()

    def _keys(self, chat: str, person: str) -> dict[str, Any]:
        return {"who": self._database.person(person), "place": self._database.chat(chat)}

    def _context(self, chat: str, thread: str, person: str) -> dict[str, Any]:
        return self._keys(chat, person) | {"topic": thread, "since": time.time() - _CONTEXT_SECONDS}

    def _message(self, chat: str, message: str) -> int:
        return self._database.cipher.keyed("message", chat, message)

    def _first(self, query: Select[Any], values: dict[str, Any] | None = None) -> Turn | None:
        return next(iter(self._turns(query, values)), None)

    def _turns(self, query: Select[Any], values: dict[str, Any] | None) -> list[Turn]:
        with self._database.connect() as connection:
            return [self._turn(row) for row in connection.execute(query, values)]

    def _turn(self, row: Row[Any]) -> Turn:
        text = self._database.cipher.unseal(row.sealed)
        said = (row.id, text, row.at, Level(row.level), row.person, row.answers)
        matched = self._database.cipher.unseal(row.matched) if row.matched else ""
        return Turn(
            *said, row.source, row.confidence or 0, row.reference or "", row.lesson, matched
        )


def _inherited(connection: Connection, ingredients: Ingredients) -> tuple[int, set[Author]]:
    levels: list[int] = [Level.NEVER if ingredients.is_private else Level.SHARE]
    authors: set[Author] = set()
    for pair in ingredients.pairs:
        level = connection.scalar(select(pairs.c.level).where(pairs.c.id == pair))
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
