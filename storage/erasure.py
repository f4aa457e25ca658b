"""Forgetting a person, or what a higher level of consent allowed."""

import time

from sqlalchemy import ColumnElement, Table, delete, select, true, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.authors import TUNED
from storage.database import Database, bump_revision
from storage.errors import StorageError
from storage.ledger import Erasure, append_to_ledger, read_ledger
from storage.releases import retire_models, sweep_models
from storage.settings import LEDGER
from storage.tables import (
    counters,
    inbox,
    members,
    pair_authors,
    pairs,
    rejections,
    release_authors,
    release_pairs,
    releases,
    turn_authors,
    turns,
)
from storage.values import Kind, Level

_APPLIED = counters.c.name == "erasures applied"


class Eraser:
    def __init__(self, database: Database) -> None:
        self._database, self._ledger = database, database.home / LEDGER

    async def forget(self, person: str) -> None:
        await self._erase(Erasure(self._database.person(person), None, Level.NEVER, time.time()))

    async def lower(self, chat: str, person: str, level: Level) -> None:
        """A first refusal is recorded even with nothing to erase, for later imports to obey."""
        keys = {"person": self._database.person(person), "chat": self._database.chat(chat)}
        consented = select(members).filter_by(**keys).where(members.c.level > level)
        imported = (
            select(pair_authors)
            .filter_by(**keys)
            .join(pairs)
            .where(pairs.c.kind == Kind.IMPORTED, pairs.c.level > level)
        )
        async with self._database.connect() as connection:
            has_more = await connection.scalar(select(consented.exists() | imported.exists()))
        earlier = {(entry.person, entry.chat, entry.kept) for entry in read_ledger(self._ledger)}
        if has_more or (level is Level.OFF and (*keys.values(), level) not in earlier):
            await self._erase(Erasure(keys["person"], keys["chat"], level, time.time()))

    async def catch_up(self) -> None:
        """Apply the ledger's entries that a crash or a restore left undone."""
        async with self._database.connect() as connection:
            applied = await connection.scalar(select(counters.c.value).where(_APPLIED))
        if applied != len(read_ledger(self._ledger)):
            await self._erase()

    async def _erase(self, *new: Erasure) -> None:
        async with self._database.transaction() as connection:
            append_to_ledger(self._ledger, list(new))
            entries = read_ledger(self._ledger)
            applied = await connection.scalar(select(counters.c.value).where(_APPLIED)) or 0
            # Applying an entry twice is harmless, so a ledger that shrank is applied whole.
            for entry in entries[applied if applied <= len(entries) - len(new) else 0 :]:
                await self._apply(connection, entry)
            await connection.execute(update(counters).where(_APPLIED).values(value=len(entries)))
        async with self._database.connect() as connection:
            is_busy = (await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")).scalar()
        if is_busy:
            raise StorageError(
                "The words are erased, but another program is reading the database, which keeps "
                "their old pages on the disk. Erase again once it has finished."
            )

    async def _apply(self, connection: AsyncConnection, entry: Erasure) -> None:
        theirs = _holding(pairs, pair_authors, entry)
        had_pairs = await connection.scalar(select(pairs.c.id).where(theirs))
        shared = await connection.scalar(
            select(pairs.c.id).where(theirs, pairs.c.level == Level.SHARE)
        )
        saw_them = select(releases.c.id).where(_holding(releases, release_authors, entry))
        seen = await connection.scalar(saw_them)
        await retire_models(connection, saw_them)
        await _withdraw_words(connection, entry)
        if seen or shared:
            # Whatever a tuned model wrote may quote them, and so may a model still being written.
            tuned = Erasure(TUNED[0], None, Level.NEVER, entry.at)
            saw_quotes = select(releases.c.id).where(_holding(releases, release_authors, tuned))
            await retire_models(connection, saw_quotes)
            await _withdraw_words(connection, tuned)
            await sweep_models(connection, self._database.home)
        if had_pairs or seen:
            await bump_revision(connection)


def _by(table: Table, entry: Erasure) -> ColumnElement[bool]:
    in_chat = true() if entry.chat is None else table.c.chat == entry.chat
    return (table.c.person == entry.person) & in_chat


def _holding(table: Table, authors: Table, entry: Erasure) -> ColumnElement[bool]:
    """Rows that hold the person's words from before the erasure."""
    return table.c.id.in_(select(authors.c.row).where(_by(authors, entry))) & (
        table.c.at <= entry.at
    )


async def _withdraw_words(connection: AsyncConnection, entry: Erasure) -> None:
    their_pairs = _holding(pairs, pair_authors, entry)
    quoting_them = _holding(turns, turn_authors, entry)
    their_turns = _by(turns, entry) & (turns.c.at <= entry.at)
    their_consent = _by(members, entry) & (members.c.at <= entry.at)
    if entry.chat is None:
        statements = [
            delete(pairs).where(their_pairs),
            delete(turns).where(quoting_them),
            delete(turns).where(their_turns),
            delete(members).where(their_consent),
            delete(rejections).where(_by(rejections, entry)),
            delete(release_authors).where(
                _by(release_authors, entry),
                release_authors.c.row.in_(select(releases.c.id).where(releases.c.at <= entry.at)),
            ),
            update(inbox)
            .where(_by(inbox, entry), inbox.c.at <= entry.at)
            .values(person=None, sealed=None, outcome="erased"),
        ]
    else:
        # Teaching is its own consent for this chat, so lessons stay when the level goes off.
        own_lesson = (pairs.c.kind == Kind.TAUGHT) & (pairs.c.by == entry.person)
        stays = own_lesson if entry.kept == Level.OFF else pairs.c.kind != Kind.ANSWER
        statements = [
            delete(pairs).where(their_pairs, (pairs.c.chat != entry.chat) | ~stays),
            delete(release_pairs).where(
                release_pairs.c.pair.in_(select(pairs.c.id).where(their_pairs))
            ),
            update(pairs).where(their_pairs).values(level=Level.HERE),
            delete(turns).where(quoting_them, turns.c.chat != entry.chat),
            update(turns)
            .where(
                quoting_them | (their_turns & turns.c.source.is_(None)), turns.c.level > entry.kept
            )
            .values(level=entry.kept),
            update(members)
            .where(their_consent, members.c.level > entry.kept)
            .values(level=entry.kept),
        ]
    for statement in statements:
        await connection.execute(statement)
