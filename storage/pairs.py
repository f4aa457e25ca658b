"""Prompts and replies learned from people."""

import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, exists, select
from sqlalchemy.dialects.sqlite import insert

from storage.authors import Author, credit, turn_with_authors
from storage.database import Database, Repository, in_thread, new_id
from storage.filters import APPROVED, BLOCKED, DROPPED
from storage.releases import retire_models_of_blocked, withdraw_pairs
from storage.revisions import (
    bump_chat_revision,
)
from storage.tables import blocked, dropped, pair_authors, pairs, release_pairs
from storage.values import Actor, Change, Kind, Level, Pair

IS_TALK = pairs.c.kind.not_in((Kind.TAUGHT, Kind.ANSWER))
_SAYABLE = select(pairs.c.id).where(~BLOCKED, ~DROPPED)
_IS_BARRED = select(
    exists().where(blocked.c.person.in_(bindparam("people", expanding=True)))
    | exists().where(*(dropped.c[name] == bindparam(name) for name in ("prompt_key", "reply_key")))
)
_ADD, _BY_ID = insert(pairs), select(pairs).where(pairs.c.id == bindparam("pair"))


@dataclass(frozen=True, slots=True)
class Side:
    """One half of a pair."""

    text: str
    level: int
    speaker: int | None  # None for the bot
    authors: set[Author]


class Pairs(Repository):
    @in_thread
    def learn(self, chat: str, kind: Kind, prompt: int, reply: int, actor: Actor) -> Change | None:
        """Pair two logged turns. None if someone whose words are in them has not consented."""
        database, place = self._database, self._database.chat(chat)
        with database.transaction() as connection:
            sides = [logged_side(database, connection, turn) for turn in (prompt, reply)]
            level = min(side.level for side in sides)
            needed = Level.SHARE if kind is Kind.ANSWER else Level.HERE
            if level < needed or is_barred(database, connection, *sides):
                return None
            twin = select(pairs.c.id).filter_by(chat=place, **_keys(database, *sides))
            # An answer to the bot is not recalled in its chat, so it stands in for no other kind.
            twin = twin.where((pairs.c.kind != Kind.ANSWER) | (kind is Kind.ANSWER))
            added = []
            if not connection.scalar(twin.where(pairs.c.level >= level)):
                added.append(add_pair(database, connection, place, kind, sides[0], sides[1], actor))
            revision = bump_chat_revision(connection, place)
        return Change(revision - 1, revision, added)

    async def ids_of_chat(self, chat: str) -> list[int]:
        """What the bot may recall in this chat without a retrain."""
        here = pairs.c.chat == self._database.chat(chat)
        return await self._database.ids(_SAYABLE.where(here, pairs.c.kind != Kind.ANSWER))

    async def ids_of_talk(self, chat: str) -> list[int]:
        """What was picked up from the chat's own talk."""
        here = pairs.c.chat == self._database.chat(chat)
        return await self._database.ids(select(pairs.c.id).where(here, IS_TALK))

    async def ids_of_release(self, release: int) -> list[int]:
        its_pairs = select(release_pairs.c.pair).where(release_pairs.c.release == release)
        return await self._database.ids(_SAYABLE.where(pairs.c.id.in_(its_pairs)))

    async def pages(self, ids: Sequence[int]) -> AsyncIterator[list[Pair]]:
        async for page in self._database.pages(ids):
            yield await self._database.run(
                partial(pairs_where, self._database, pairs.c.id.in_(page))
            )

    async def with_ids(self, ids: Sequence[int]) -> list[Pair]:
        return [pair async for page in self.pages(ids) for pair in page]

    async def of_release(self, release: int) -> list[Pair]:
        return await self.with_ids(await self.ids_of_release(release))

    @in_thread
    def remove_talk(self, chat: str, pair: int, actor: Actor) -> bool:
        """For the chat's admins, and for the one who brought it in."""
        which = (pairs.c.chat == self._database.chat(chat)) & (pairs.c.id == pair) & IS_TALK
        if not actor.is_admin:
            which &= pairs.c.by == self._database.person(actor.id)
        with self._database.transaction() as connection:
            return bool(remove_pairs(self._database, connection, which))

    @in_thread
    def drop(self, id_: int) -> bool:
        """Remove a pair and its twins in other chats, and never learn it again."""
        with self._database.transaction() as connection:
            keys = select(pairs.c.prompt_key, pairs.c.reply_key).where(pairs.c.id == id_)
            connection.execute(insert(dropped).from_select(dropped.c.keys(), keys))
            return bool(self._remove_dropped(connection))

    @in_thread
    def enforce_bans(self) -> None:
        """For blocks and drops that were copied in from another database."""
        with self._database.transaction() as connection:
            self._remove_dropped(connection)
            retire_models_of_blocked(connection, self._database.home)

    def _remove_dropped(self, connection: Connection) -> list[int]:
        """An owner's drop also reaches the copies that /good made of the reply, in any chat."""
        replies = select(pairs.c.reply_key).where(DROPPED).correlate(None)
        is_copy = (pairs.c.kind == Kind.GOOD) & pairs.c.reply_key.in_(replies)
        return remove_pairs(self._database, connection, DROPPED | is_copy)


def logged_side(database: Database, connection: Connection, id_: int) -> Side:
    turn, authors = turn_with_authors(connection, id_)
    text = database.cipher.unseal(turn.sealed)
    return Side(text, turn.level, None if turn.source else turn.person, authors)


def is_barred(database: Database, connection: Connection, *sides: Side) -> bool:
    """Whether an author of the prompt or the reply is blocked, or the pair was dropped for good."""
    people = [person for side in sides for person, _ in side.authors]
    return bool(connection.scalar(_IS_BARRED, {"people": people, **_keys(database, *sides)}))


def add_pair(
    database: Database,
    connection: Connection,
    chat: int,
    kind: Kind,
    prompt: Side,
    reply: Side,
    actor: Actor,
    **columns: Any,
) -> Pair:
    authors = prompt.authors | reply.authors
    is_owners_own = actor.is_owner and authors == {(database.person(actor.id), chat)}
    values = {
        "chat": chat,
        "kind": kind,
        "level": min(prompt.level, reply.level),
        "at": time.time(),
        "by": prompt.speaker if reply.speaker is None else reply.speaker,
        "prompt_by": prompt.speaker,
        "reply_by": reply.speaker,
        "prompt": database.cipher.seal(prompt.text),
        "reply": database.cipher.seal(reply.text),
        "approved": is_owners_own or None,
        **_keys(database, prompt, reply),
        **columns,
    }
    id_ = new_id(connection.execute(_ADD, values))
    credit(connection, pair_authors, id_, authors)
    return as_pair(database, connection.execute(_BY_ID, {"pair": id_}).one())


def remove_pairs(
    database: Database, connection: Connection, which: ColumnElement[bool]
) -> list[int]:
    """Delete pairs, and the models that saw them."""
    found = connection.execute(select(pairs.c.id, pairs.c.chat).where(which)).all()
    if found:
        is_shared = (pairs.c.level == Level.SHARE) & APPROVED
        withdraw_pairs(connection, database.home, which & is_shared)
        ids = select(pairs.c.id).where(which).correlate(None)
        connection.execute(delete(pairs).where(pairs.c.id.in_(ids)))
    for chat in {row.chat for row in found}:
        bump_chat_revision(connection, chat)
    return [row.id for row in found]


def pairs_where(database: Database, *tests: ColumnElement[bool]) -> list[Pair]:
    with database.connect() as connection:
        rows = connection.execute(select(pairs).where(*tests).order_by(pairs.c.id))
        return [as_pair(database, row) for row in rows]


def as_pair(database: Database, row: Row[Any]) -> Pair:
    unseal = database.cipher.unseal
    return Pair(
        row.id,
        unseal(row.prompt),
        unseal(row.reply),
        Kind(row.kind),
        Level(row.level),
        row.by,
        row.chat,
        row.lesson,
        unseal(row.formatting) if row.formatting else "",
    )


def _keys(database: Database, *sides: Side) -> dict[str, int]:
    names: Sequence[str] = ("prompt_key", "reply_key")
    return {name: database.text_key(side.text) for name, side in zip(names, sides, strict=True)}
