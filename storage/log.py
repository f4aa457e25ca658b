"""The conversation log."""

import time
from typing import Any

from sqlalchemy import Row, Select, bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.authors import TUNED, Author, authors_of, credit, turn_with_authors
from storage.database import Database
from storage.errors import ErasedMeanwhile
from storage.tables import members, pair_authors, pairs, releases, turn_authors, turns
from storage.values import Level, Origin, Turn

_CONTEXT_TURNS = 12
_CONTEXT_SECONDS = 3600

_THEIRS = (turns.c.person == bindparam("who")) & (turns.c.chat == bindparam("place"))
_NEWEST_FIRST = (turns.c.at.desc(), turns.c.id.desc())
_IN_CONTEXT = _THEIRS & (turns.c.thread == bindparam("topic")) & (turns.c.at > bindparam("since"))
_RECENT = (
    select(turns)
    .where(_IN_CONTEXT, turns.c.in_context)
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
    .returning(turns)
)
_SAY = insert(turns).returning(turns.c.id)
_SENT = update(turns).where(turns.c.id == bindparam("turn")).prefix_with("OR IGNORE")


class Log:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def hear(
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
        async with self._database.connect() as connection:
            row = (await connection.execute(_HEAR, values)).first()
        return self._turn(row) if row else None

    async def say(
        self, chat: str, thread: str, answers: Turn | None, text: str, origin: Origin
    ) -> int:
        """Log a reply of the bot, with the authors and scope of the words that it is made of."""
        values = {
            "chat": self._database.chat(chat),
            "thread": thread,
            "person": answers.person if answers else None,
            "answers": answers.id if answers else None,
            "at": time.time(),
            "sealed": self._database.cipher.seal(text),
            "level": Level.SHARE,
            "in_context": True,
            "source": origin.source,
            "confidence": origin.confidence,
            "reference": origin.reference,
        }
        if origin.pair is None and origin.tuned_model is None and not origin.drawn_from:
            async with self._database.connect() as connection:
                return int((await connection.execute(_SAY, values)).scalar_one())
        async with self._database.transaction() as connection:
            level, authors = await _inherited(connection, origin)
            turn = int((await connection.execute(_SAY, values | {"level": level})).scalar_one())
            await credit(connection, turn_authors, turn, authors)
        return turn

    async def sent(self, chat: str, turn: int, message: str) -> None:
        async with self._database.connect() as connection:
            await connection.execute(_SENT, {"turn": turn, "message": self._message(chat, message)})

    async def recent(self, chat: str, thread: str, person: str) -> list[Turn]:
        """The last turns between one person and the bot, oldest first."""
        return (await self._turns(_RECENT, self._context(chat, thread, person)))[::-1]

    async def reset(self, chat: str, thread: str, person: str) -> None:
        statement = update(turns).where(_IN_CONTEXT).values(in_context=False)
        async with self._database.connect() as connection:
            await connection.execute(statement, self._context(chat, thread, person))

    async def find(self, chat: str, message: str) -> Turn | None:
        return await self._first(
            select(turns).where(turns.c.message == self._message(chat, message))
        )

    async def get(self, turn: int) -> Turn | None:
        return await self._first(select(turns).where(turns.c.id == turn))

    async def reply_to(self, turn: int) -> Turn | None:
        return await self._first(select(turns).where(turns.c.answers == turn))

    async def last_reply(self, chat: str, thread: str, person: str) -> Turn | None:
        query = select(turns).where(_THEIRS, turns.c.thread == thread, turns.c.source.is_not(None))
        return await self._first(query.order_by(*_NEWEST_FIRST), self._keys(chat, person))

    async def said_since(self, chat: str, person: str, since: float, most: int) -> list[Turn]:
        """A person's own words in a chat, newest first."""
        query = select(turns).where(
            _THEIRS, turns.c.at > since, turns.c.source.is_(None), turns.c.level > Level.NEVER
        )
        return await self._turns(
            query.order_by(*_NEWEST_FIRST).limit(most), self._keys(chat, person)
        )

    async def expire(self, keep_days: float) -> None:
        async with self._database.connect() as connection:
            await connection.execute(
                delete(turns).where(turns.c.at < time.time() - keep_days * 86400)
            )

    async def size(self) -> int:
        async with self._database.connect() as connection:
            return (await connection.execute(select(func.count()).select_from(turns))).scalar_one()

    def _keys(self, chat: str, person: str) -> dict[str, Any]:
        return {"who": self._database.person(person), "place": self._database.chat(chat)}

    def _context(self, chat: str, thread: str, person: str) -> dict[str, Any]:
        return self._keys(chat, person) | {"topic": thread, "since": time.time() - _CONTEXT_SECONDS}

    def _message(self, chat: str, message: str) -> int:
        return self._database.cipher.keyed("message", chat, message)

    async def _first(self, query: Select[Any], values: dict[str, Any] | None = None) -> Turn | None:
        return next(iter(await self._turns(query.limit(1), values)), None)

    async def _turns(self, query: Select[Any], values: dict[str, Any] | None) -> list[Turn]:
        async with self._database.connect() as connection:
            return [self._turn(row) for row in await connection.execute(query, values)]

    def _turn(self, row: Row[Any]) -> Turn:
        origin = Origin(row.source, row.confidence, row.reference) if row.source else None
        text = self._database.cipher.unseal(row.sealed)
        return Turn(row.id, text, row.at, Level(row.level), row.person, row.answers, origin)


async def _inherited(connection: AsyncConnection, origin: Origin) -> tuple[int, set[Author]]:
    levels: list[int] = [Level.SHARE]
    authors: set[Author] = set()
    if origin.pair is not None:
        level = await connection.scalar(select(pairs.c.level).where(pairs.c.id == origin.pair))
        if level is None:
            raise ErasedMeanwhile
        levels.append(level)
        authors |= await authors_of(connection, pair_authors, origin.pair)
    if origin.tuned_model is not None:
        if not await connection.scalar(select(releases.c.id).filter_by(model=origin.tuned_model)):
            raise ErasedMeanwhile
        authors.add(TUNED)
    for turn_id in origin.drawn_from:
        turn, its_authors = await turn_with_authors(connection, turn_id)
        levels.append(turn.level)
        authors |= its_authors
    return min(levels), authors
