"""Forgetting a person, or what a higher level of consent allowed.

Nothing here goes by the clock. A database lists the erasures that it has had, so all that it holds
is older than any other entry of the ledger.
"""

import asyncio
import time
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Table, delete, insert, select, true, update

from storage.authors import TUNED
from storage.database import Repository, in_scan_thread, in_thread
from storage.errors import StorageError
from storage.ledger import Erasure, append_to_ledger, read_ledger
from storage.releases import retire_models, sweep_models
from storage.revisions import (
    bump_chats_with,
    bump_revision,
)
from storage.settings import LEDGER
from storage.staging import recover
from storage.tables import (
    activity,
    approvals,
    erasures_applied,
    facts,
    inbox,
    members,
    pair_authors,
    pairs,
    rejections,
    release_authors,
    release_pairs,
    releases,
    reports,
    turn_authors,
    turns,
)
from storage.values import Kind, Level

_WIPE_TRIES, _WIPE_PAUSE = 100, 0.2  # seconds


class Eraser(Repository):
    async def forget(self, person: str) -> None:
        await self._erase(Erasure(self._database.person(person), None, Level.NEVER, time.time()))

    async def lower(self, chat: str, person: str, level: Level) -> None:
        entry = Erasure(
            self._database.person(person), self._database.chat(chat), level, time.time()
        )
        if await self._changes_anything(entry):
            await self._erase(entry)

    async def catch_up(self) -> None:
        """Apply the ledger's entries that a crash or a restore left undone."""
        if await self._is_behind():
            await self._erase()

    @in_scan_thread
    def _changes_anything(self, entry: Erasure) -> bool:
        """A first refusal is recorded even with nothing to erase, for later imports to obey."""
        consented = select(members).where(_by(members, entry), members.c.level > entry.kept)
        imported = select(pairs).where(
            _holding(pairs, pair_authors, entry),
            pairs.c.kind == Kind.IMPORTED,
            pairs.c.level > entry.kept,
        )
        with self._database.connect() as connection:
            if connection.scalar(select(consented.exists() | imported.exists())):
                return True
        ledger = read_ledger(self._database.home / LEDGER)
        earlier = {(each.person, each.chat, each.kept) for each in ledger.erasures}
        return entry.kept == Level.OFF and (entry.person, entry.chat, entry.kept) not in earlier

    @in_thread
    def _is_behind(self) -> bool:
        with self._database.connect() as connection:
            return bool(self._unapplied(connection))

    def _unapplied(self, connection: Connection) -> list[Erasure]:
        applied = set(connection.scalars(select(erasures_applied)))
        ledger = read_ledger(self._database.home / LEDGER)
        return [entry for entry in dict.fromkeys(ledger.erasures) if entry.id not in applied]

    async def _erase(self, *new: Erasure) -> None:
        for entry in await self._record(*new):
            await self._clear_bulk(entry)
        await self._apply_ledger()
        # Another program's read keeps the old pages alive. Other chats go on between the tries.
        for _ in range(_WIPE_TRIES):
            if await self._database.run(self._database.wipe_old_pages):
                return
            await asyncio.sleep(_WIPE_PAUSE)
        raise StorageError(
            "The words are erased, but another program is reading the database, which keeps "
            "their old pages on the disk. Erase again once it has finished."
        )

    @in_thread
    def _record(self, *new: Erasure) -> list[Erasure]:
        """From here on, a crash only puts the erasure off until the next start."""
        recover(self._database.home)  # a killed backup or restore leaves copies of everything
        with self._database.transaction() as connection:
            append_to_ledger(self._database.home / LEDGER, new)
            for entry in (unapplied := self._unapplied(connection)):
                self._stop_sharing(connection, entry)
            return unapplied

    async def _clear_bulk(self, entry: Erasure) -> None:
        """What may be many rows, in steps. The one transaction after it is then short."""
        database = self._database

        def is_applied(connection: Connection) -> bool:
            """Another task or program may have finished it meanwhile."""
            return bool(connection.scalar(select(erasures_applied).filter_by(erasure=entry.id)))

        def remove_pairs(connection: Connection, ids: Sequence[int]) -> None:
            if not is_applied(connection):
                bump_chats_with(connection, pairs.c.id.in_(ids))
                connection.execute(delete(pairs).where(pairs.c.id.in_(ids)))

        def clear_turns(connection: Connection, ids: Sequence[int]) -> None:
            lower = update(turns).values(level=entry.kept).where(turns.c.level > entry.kept)
            change = delete(turns) if entry.chat is None else lower
            if not is_applied(connection):
                connection.execute(change.where(turns.c.id.in_(ids)))

        # Shared pairs are left to that transaction, since a retrain may still be using them.
        unshared = select(pairs.c.id).where(_lost_pairs(entry), pairs.c.level < Level.SHARE)
        await database.write_in_steps(await database.ids(unshared), remove_pairs)
        theirs = _by(turns, entry) if entry.chat is None else _turns_above_level(entry)
        await database.write_in_steps(
            await database.ids(select(turns.c.id).where(theirs)), clear_turns
        )

    @in_thread
    def _apply_ledger(self) -> None:
        with self._database.transaction() as connection:
            for entry in self._unapplied(connection):
                self._apply(connection, entry)
                connection.execute(insert(erasures_applied).values(erasure=entry.id))

    def _apply(self, connection: Connection, entry: Erasure) -> None:
        self._stop_sharing(connection, entry)  # again, for what a retrain has published meanwhile
        if entry.chat is None:
            _forget(connection, entry)
        else:
            _lower(connection, entry)

    def _stop_sharing(self, connection: Connection, entry: Erasure) -> None:
        """Consent falls, and strangers stop hearing their words and the models that saw them."""
        above = update(members).where(_by(members, entry), members.c.level > entry.kept)
        connection.execute(above.values(level=max(entry.kept, Level.OFF)))
        theirs = select(pairs.c.id).where(_holding(pairs, pair_authors, entry))
        shared = theirs.where(pairs.c.level == Level.SHARE)
        saw_them = select(releases.c.id).where(_holding(releases, release_authors, entry))
        if not (connection.scalar(saw_them) or connection.scalar(shared)):
            return
        connection.execute(delete(release_pairs).where(release_pairs.c.pair.in_(theirs)))
        # Whatever a tuned model wrote may quote them, and so may a model still being written.
        tuned = Erasure(TUNED[0], None, Level.NEVER, entry.at)
        saw_quotes = select(releases.c.id).where(_holding(releases, release_authors, tuned))
        retire_models(connection, saw_them)
        retire_models(connection, saw_quotes)
        _forget(connection, tuned)
        sweep_models(connection, self._database.home)
        bump_revision(connection)


def _by(table: Table, entry: Erasure) -> ColumnElement[bool]:
    in_chat = true() if entry.chat is None else table.c.chat == entry.chat
    return (table.c.person == entry.person) & in_chat


def _holding(table: Table, authors: Table, entry: Erasure) -> ColumnElement[bool]:
    """Rows that hold the person's words."""
    return table.c.id.in_(select(authors.c.row).where(_by(authors, entry)))


def _lost_pairs(entry: Erasure) -> ColumnElement[bool]:
    theirs = _holding(pairs, pair_authors, entry)
    if entry.chat is None:
        return theirs
    # Teaching is its own consent for this chat, so lessons stay when the level goes off.
    taught_it = (pairs.c.by == entry.person) | (pairs.c.reply_by == entry.person)
    own_lesson = (pairs.c.kind == Kind.TAUGHT) & taught_it
    stays = own_lesson if entry.kept == Level.OFF else pairs.c.kind != Kind.ANSWER
    return theirs & ((pairs.c.chat != entry.chat) | ~stays)


def _turns_above_level(entry: Erasure) -> ColumnElement[bool]:
    said_by_them = _by(turns, entry) & turns.c.source.is_(None)
    return (said_by_them | _holding(turns, turn_authors, entry)) & (turns.c.level > entry.kept)


def _forget(connection: Connection, entry: Erasure) -> None:
    bump_chats_with(connection, _lost_pairs(entry))
    connection.execute(delete(pairs).where(_lost_pairs(entry)))
    connection.execute(delete(turns).where(_holding(turns, turn_authors, entry)))
    for table in (turns, activity, facts, members, rejections, reports, release_authors):
        connection.execute(delete(table).where(_by(table, entry)))
    # A refusal stays, as a block does.
    connection.execute(delete(approvals).filter_by(subject=entry.person, approved=True))
    erased = update(inbox).values(person=None, sealed=None, outcome="erased")
    connection.execute(erased.where(_by(inbox, entry)))


def _lower(connection: Connection, entry: Erasure) -> None:
    their_pairs = _holding(pairs, pair_authors, entry)
    quoting_them = _holding(turns, turn_authors, entry)
    bump_chats_with(connection, _lost_pairs(entry))
    if entry.kept == Level.OFF:
        connection.execute(delete(facts).where(_by(facts, entry), facts.c.is_kept))
    for statement in (
        delete(pairs).where(_lost_pairs(entry)),
        update(pairs).where(their_pairs, pairs.c.level > Level.HERE).values(level=Level.HERE),
        delete(turns).where(quoting_them, turns.c.chat != entry.chat),
        update(turns).where(_turns_above_level(entry)).values(level=entry.kept),
    ):
        connection.execute(statement)
