"""Prompts and replies learned from people."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Row,
    Select,
    and_,
    bindparam,
    delete,
    exists,
    func,
    literal,
    select,
)
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.authors import Author, credit, turn_with_authors
from storage.database import Database, bump_revision
from storage.releases import retire_models, retire_models_of_blocked, sweep_models
from storage.tables import (
    blocked,
    dropped,
    members,
    pair_authors,
    pairs,
    rejections,
    release_pairs,
)
from storage.values import Kind, Level, Pair

_BLOCKED = exists().where(
    pair_authors.c.row == pairs.c.id, pair_authors.c.person == blocked.c.person
)
_DROPPED = exists().where(
    dropped.c.prompt_key == pairs.c.prompt_key, dropped.c.reply_key == pairs.c.reply_key
)
_REJECTED = exists().where(
    *(rejections.c[n] == pairs.c[n] for n in ("chat", "prompt_key", "reply_key"))
)
_OF_CHAT = (
    select(pairs)
    .where(pairs.c.chat == bindparam("chat"), pairs.c.kind != Kind.ANSWER, ~_BLOCKED, ~_DROPPED)
    .order_by(pairs.c.id)
)
_REJECTIONS = select(rejections.c.reply_key).where(
    rejections.c.chat == bindparam("chat"), rejections.c.prompt_key == bindparam("prompt_key")
)


@dataclass(frozen=True, slots=True)
class Side:
    """One half of a pair."""

    text: str
    level: int
    speaker: int | None  # None for the bot
    authors: set[Author]


class Pairs:
    def __init__(self, database: Database, gist: Callable[[str], str]) -> None:
        """gist gives the form in which two spellings of a sentence count as the same."""
        self._database, self._gist = database, gist

    async def learn(self, chat: str, kind: Kind, prompt: int, reply: int) -> Pair | None:
        """Pair two logged turns. None if someone whose words are in them has not consented."""
        async with self._database.transaction() as connection:
            sides = await self._logged(connection, prompt), await self._logged(connection, reply)
            needed = Level.SHARE if kind is Kind.ANSWER else Level.HERE
            if min(side.level for side in sides) < needed or await self._is_barred(
                connection, *sides
            ):
                return None
            return await self._add(connection, self._database.chat(chat), kind, *sides)

    async def teach(self, chat: str, teacher: str, prompt: str | int, reply: str) -> Pair | None:
        """Replace the chat's answers to a prompt: the teacher's own text, or a logged turn.

        None if the prompt holds words that are not the teacher's to give.
        """
        place, person = self._database.chat(chat), self._database.person(teacher)
        async with self._database.transaction() as connection:
            consent = select(members.c.level).filter_by(person=person, chat=place)
            level = max(await connection.scalar(consent) or 0, Level.HERE)
            answer = Side(reply, level, person, {(person, place)})
            if isinstance(prompt, str):
                question = Side(prompt, level, person, answer.authors)
            else:
                question = await self._logged(connection, prompt)
                if question.speaker == person and question.level == Level.OFF:
                    question = Side(question.text, Level.HERE, person, question.authors)
            if question.level < Level.HERE or await self._is_barred(connection, question, answer):
                return None
            same = {"chat": place, "prompt_key": self.key(question.text)}
            await self.remove(connection, and_(*(pairs.c[name] == same[name] for name in same)))
            await connection.execute(
                delete(rejections).filter_by(**same, reply_key=self.key(reply))
            )
            return await self._add(connection, place, Kind.TAUGHT, question, answer)

    async def _is_barred(self, connection: AsyncConnection, prompt: Side, reply: Side) -> bool:
        """Whether one of the authors is blocked, or the pair was dropped for good."""
        people = [person for person, _ in prompt.authors | reply.authors]
        was_dropped = select(dropped).filter_by(**self._keys(prompt, reply)).exists()
        return bool(
            await connection.scalar(
                select(exists().where(blocked.c.person.in_(people)) | was_dropped)
            )
        )

    def _keys(self, prompt: Side, reply: Side) -> dict[str, int]:
        return {"prompt_key": self.key(prompt.text), "reply_key": self.key(reply.text)}

    async def _add(
        self, connection: AsyncConnection, chat: int, kind: Kind, prompt: Side, reply: Side
    ) -> Pair:
        keys, level = self._keys(prompt, reply), min(prompt.level, reply.level)
        # An answer to the bot is not recalled in its chat, so it cannot stand in for one that is.
        twin = select(pairs).filter_by(chat=chat, **keys).where(pairs.c.level >= level)
        twin = twin.where((pairs.c.kind != Kind.ANSWER) | (kind is Kind.ANSWER))
        if not (row := (await connection.execute(twin)).first()):
            statement = insert(pairs).values(
                chat=chat,
                kind=kind,
                level=level,
                at=time.time(),
                by=prompt.speaker if reply.speaker is None else reply.speaker,
                prompt_by=prompt.speaker,
                reply_by=reply.speaker,
                prompt=self._database.cipher.seal(prompt.text),
                reply=self._database.cipher.seal(reply.text),
                **keys,
            )
            row = (await connection.execute(statement.returning(pairs))).one()
            await credit(connection, pair_authors, row.id, prompt.authors | reply.authors)
        return self._pair(row)

    async def of_chat(self, chat: str) -> list[Pair]:
        """What the bot may recall in this chat without a retrain."""
        return await self._all(_OF_CHAT, {"chat": self._database.chat(chat)})

    async def taught(self, chat: str) -> list[Pair]:
        return await self._where(
            pairs.c.chat == self._database.chat(chat), pairs.c.kind == Kind.TAUGHT
        )

    async def of_release(self, release: int) -> list[Pair]:
        members_ = select(release_pairs.c.pair).where(release_pairs.c.release == release)
        return await self._where(pairs.c.id.in_(members_), ~_BLOCKED, ~_DROPPED)

    async def shared(self) -> list[Pair]:
        return await self._where(pairs.c.level == Level.SHARE, ~_BLOCKED, ~_REJECTED, ~_DROPPED)

    async def shared_count(self) -> int:
        query = select(func.count()).where(pairs.c.level == Level.SHARE)
        async with self._database.connect() as connection:
            return (await connection.execute(query)).scalar_one()

    async def withheld(self) -> dict[str, int]:
        """How many pairs shared() leaves out, by reason."""
        shared = pairs.c.level == Level.SHARE
        reasons = {
            "for their own chat only": ~shared,
            "from a blocked person": shared & _BLOCKED,
            "marked bad": shared & ~_BLOCKED & _REJECTED,
        }
        query = select(*(func.count().filter(test) for test in reasons.values())).select_from(pairs)
        async with self._database.connect() as connection:
            return dict(zip(reasons, (await connection.execute(query)).one(), strict=True))

    async def unteach(self, chat: str, ids: Sequence[int]) -> int:
        async with self._database.transaction() as connection:
            here = pairs.c.chat == self._database.chat(chat)
            return await self.remove(connection, here & pairs.c.id.in_(ids))

    async def drop(self, id_: int) -> bool:
        """Remove a pair and its twins in other chats, and never learn it again."""
        async with self._database.transaction() as connection:
            keys = select(pairs.c.prompt_key, pairs.c.reply_key).where(pairs.c.id == id_)
            await connection.execute(insert(dropped).from_select(dropped.c.keys(), keys))
            return await self.remove(connection, _DROPPED) > 0

    async def enforce_bans(self) -> None:
        """For blocks and drops that were copied in from another database."""
        async with self._database.transaction() as connection:
            await self.remove(connection, _DROPPED)
            await retire_models_of_blocked(connection, self._database.home)

    async def remove(self, connection: AsyncConnection, which: ColumnElement[bool]) -> int:
        """Delete pairs, the copies that /good made of their replies, and models that saw them."""
        found = (await connection.execute(select(pairs.c.level).where(which))).scalars().all()
        if not found:
            return 0
        replies = select(pairs.c.reply_key).where(which).correlate(None)
        doomed = which | ((pairs.c.kind == Kind.GOOD) & pairs.c.reply_key.in_(replies))
        ids = select(pairs.c.id).where(doomed)
        saw_them = select(release_pairs.c.release).where(release_pairs.c.pair.in_(ids))
        # A shared pair may also be in a model that was never published.
        if await retire_models(connection, saw_them) or Level.SHARE in found:
            await sweep_models(connection, self._database.home)
        await connection.execute(delete(pairs).where(pairs.c.id.in_(ids.correlate(None))))
        await bump_revision(connection)
        return len(found)

    async def reject(self, chat: str, person: str, prompt: str, reply: str) -> None:
        """Ignored from someone who is blocked."""
        who = self._database.person(person)
        values = (self._database.chat(chat), self.key(prompt), self.key(reply), who)
        row = select(*map(literal, values)).where(~exists().where(blocked.c.person == who))
        statement = insert(rejections).from_select(rejections.c.keys(), row)
        async with self._database.connect() as connection:
            await connection.execute(statement.on_conflict_do_nothing())

    async def rejected(self, chat: str, prompt: str) -> Callable[[str], bool]:
        """A test for replies that were marked bad for this prompt in this chat."""
        values = {"chat": self._database.chat(chat), "prompt_key": self.key(prompt)}
        async with self._database.connect() as connection:
            keys = set(await connection.scalars(_REJECTIONS, values))
        return lambda reply: bool(keys) and self.key(reply) in keys

    def key(self, text: str) -> int:
        return self._database.cipher.keyed("text", self._gist(text))

    async def _logged(self, connection: AsyncConnection, id_: int) -> Side:
        turn, authors = await turn_with_authors(connection, id_)
        text = self._database.cipher.unseal(turn.sealed)
        return Side(text, turn.level, None if turn.source else turn.person, authors)

    async def _where(self, *tests: ColumnElement[bool]) -> list[Pair]:
        return await self._all(select(pairs).where(*tests).order_by(pairs.c.id), {})

    async def _all(self, query: Select[Any], values: dict[str, int]) -> list[Pair]:
        async with self._database.connect() as connection:
            rows = await connection.execute(query, values)
        return [self._pair(row) for row in rows]

    def _pair(self, row: Row[Any]) -> Pair:
        prompt, reply = map(self._database.cipher.unseal, (row.prompt, row.reply))
        return Pair(row.id, prompt, reply, Kind(row.kind), Level(row.level), row.by)
