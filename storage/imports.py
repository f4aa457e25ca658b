"""Chat exports that the admin added: personal pairs, listed and removed by their origin."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, func, select, union
from sqlalchemy.dialects.sqlite import insert

from storage.database import Repository, in_scan_thread, in_thread
from storage.ledger import read_ledger
from storage.pairs import remove_pairs
from storage.revisions import (
    bump_chat_revision,
)
from storage.settings import LEDGER
from storage.tables import blocked, dropped, imports, members, pair_authors, pairs
from storage.values import Import, ImportedPair, Kind, Level

Row = dict[str, Any]
_WORDS = ("chat", "prompt_key", "reply_key")
_IDENTITY = (*_WORDS, "level", "prompt_by", "reply_by")


@dataclass(slots=True)
class ImportResult:
    held: list[ImportedPair] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    left_out: Counter[str] = field(default_factory=Counter)


class Imports(Repository):
    async def replace(self, origin: str, found: Sequence[ImportedPair]) -> ImportResult:
        """Make these the origin's pairs. Rows that it has already stay.

        It goes in steps, so that a running bot is not held up. If it is stopped, the pairs added so
        far stay, nothing has been removed, and running it again does the rest.
        """
        source, result = self._source(origin), ImportResult()
        new, stale = await self._database.scan(partial(self._plan, source, found, result))
        name = {"source": source, "name": self._database.cipher.seal(origin)}

        def add(connection: Connection, rows: Sequence[Row]) -> None:
            refusal = self._refusals(connection, rows)  # someone may have withdrawn meanwhile
            if allowed := [row for row in rows if not refusal(row)]:
                connection.execute(insert(imports).on_conflict_do_nothing(), name)
                _insert(connection, allowed)
                result.added += len(allowed)

        await self._database.write_in_steps(new, add)
        await self._remove(stale)
        result.removed = len(stale)
        return result

    def _plan(
        self, source: int, found: Sequence[ImportedPair], result: ImportResult
    ) -> tuple[list[Row], list[int]]:
        """The rows to add and the ids to remove. Notes in result what is held and left out."""
        stored = {}
        known: dict[tuple[int, ...], int] = {}
        with self._database.connect() as connection:
            refusal = self._refusals(connection)
            columns = (pairs.c[name] for name in ("id", "source", *_IDENTITY))
            query = select(*columns).where(pairs.c.kind != Kind.ANSWER)
            for id_, its_source, *identity in connection.execute(query):
                if its_source == source:
                    stored[tuple(identity)] = id_
                else:
                    words, level = tuple(identity[:3]), identity[3]
                    known[words] = max(level, known.get(words, level))
        new = []
        for pair, row in zip(found, self._rows(source, found), strict=True):
            words = tuple(row[name] for name in _WORDS)
            is_known = known.get(words, Level.OFF) >= pair.level
            if reason := refusal(row) or ("pairs already known" if is_known else ""):
                result.left_out[reason] += 1
                continue
            known[words] = pair.level
            result.held.append(pair)
            if stored.pop(tuple(row[name] for name in _IDENTITY), None) is None:
                new.append(row)
        return new, list(stored.values())

    @in_scan_thread
    def all(self) -> list[Import]:
        shared = func.count().filter(pairs.c.level == Level.SHARE)
        query = (
            select(imports.c.name, func.count(), shared)
            .join(pairs, pairs.c.source == imports.c.source)
            .group_by(imports.c.source)
            .order_by(func.min(pairs.c.id))
        )
        with self._database.connect() as connection:
            rows = connection.execute(query).all()
        return [Import(self._database.cipher.unseal(name), *counts) for name, *counts in rows]

    async def remove(self, origin: str) -> int:
        source = self._source(origin)
        ids = await self._database.ids(select(pairs.c.id).filter_by(source=source))
        await self._remove(ids)
        await self._unlist(source)
        return len(ids)

    async def _remove(self, ids: Sequence[int]) -> None:
        def remove(connection: Connection, page: Sequence[int]) -> None:
            remove_pairs(self._database, connection, pairs.c.id.in_(page))

        await self._database.write_in_steps(ids, remove)

    @in_thread
    def _unlist(self, source: int) -> None:
        with self._database.connect() as connection:
            connection.execute(delete(imports).filter_by(source=source))

    def _source(self, origin: str) -> int:
        return self._database.cipher.keyed("import", origin)

    def _rows(self, source: int, found: Sequence[ImportedPair]) -> list[Row]:
        database, now = self._database, time.time()
        chat, person, key = map(cache, (database.chat, database.person, database.text_key))
        return [
            {
                "chat": chat(pair.chat),
                "kind": Kind.IMPORTED,
                "level": pair.level,
                "at": min(pair.at, now),
                "approved": pair.level is Level.SHARE or None,  # the owner asked for it
                "by": person(pair.reply_by),
                "prompt_by": person(pair.prompt_by),
                "reply_by": person(pair.reply_by),
                "prompt": database.cipher.seal(pair.prompt),
                "reply": database.cipher.seal(pair.reply),
                "prompt_key": key(pair.prompt),
                "reply_key": key(pair.reply),
                "source": source,
            }
            for pair in found
        ]

    def _refusals(self, connection: Connection, only: Sequence[Row] = ()) -> Callable[[Row], str]:
        """A test that says why a row may not be stored. People's own choices beat the admin's.

        only makes it quicker, and right for just those rows.
        """
        barred = set(connection.scalars(select(blocked.c.person)))
        gone = {tuple(row) for row in connection.execute(select(dropped))}
        chose_here = select(members.c.person, members.c.chat).filter_by(level=Level.HERE)
        if only:
            people = {row[side] for row in only for side in ("prompt_by", "reply_by")}
            chose_here = chose_here.where(members.c.person.in_(people))
        at_here = {(row.person, row.chat) for row in connection.execute(chose_here)}
        ledger = self._database.home / LEDGER
        kept = _levels_kept(ledger, ledger.stat().st_size if ledger.exists() else 0)

        def refusal(row: Row) -> str:
            for person in row["prompt_by"], row["reply_by"]:
                who = person, row["chat"]
                level = min(
                    kept.get(who, Level.SHARE), Level.HERE if who in at_here else Level.SHARE
                )
                if (person, None) in kept:
                    return "pairs with someone who asked to be forgotten"
                if level < row["level"]:
                    return "pairs with someone who chose a lower level with /learn"
                if person in barred:
                    return "pairs with someone who is blocked"
            return "pairs dropped before" if (row["prompt_key"], row["reply_key"]) in gone else ""

        return refusal


@lru_cache(maxsize=1)
def _levels_kept(ledger: Path, _size: int) -> dict[tuple[int, int | None], int]:
    """By person and chat, the lowest that an erasure has left. The ledger only ever grows."""
    kept: dict[tuple[int, int | None], int] = {}
    for entry in read_ledger(ledger).erasures:
        who = entry.person, entry.chat
        kept[who] = min(entry.kept, kept.get(who, entry.kept))
    return kept


def _insert(connection: Connection, rows: list[Row]) -> None:
    is_new = pairs.c.id > (connection.scalar(select(func.max(pairs.c.id))) or 0)
    connection.execute(insert(pairs), rows)
    sides = (pairs.c.prompt_by, pairs.c.reply_by)
    authors = union(*(select(pairs.c.id, side, pairs.c.chat).where(is_new) for side in sides))
    connection.execute(insert(pair_authors).from_select(pair_authors.c.keys(), authors))
    for chat in {row["chat"] for row in rows}:
        bump_chat_revision(connection, chat)
