"""Chat exports that the admin added: personal pairs, listed and removed by their origin."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

from sqlalchemy import Connection, delete, func, select, union
from sqlalchemy.dialects.sqlite import insert

from storage.database import Repository, bump_revision, in_thread
from storage.ledger import read_ledger
from storage.pairs import remove_pairs
from storage.settings import LEDGER
from storage.tables import blocked, dropped, imports, members, pair_authors, pairs
from storage.values import Import, ImportedPair, Kind, Level

Row = dict[str, Any]
_WORDS = ("chat", "prompt_key", "reply_key")
_IDENTITY = (*_WORDS, "level", "prompt_by", "reply_by")
_BATCH = 5000


@dataclass(slots=True)
class ImportResult:
    held: list[ImportedPair] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    left_out: Counter[str] = field(default_factory=Counter)


class Imports(Repository):
    @in_thread
    def replace(self, origin: str, found: Sequence[ImportedPair]) -> ImportResult:
        """Make these the origin's pairs, all or nothing. Rows that it has already stay."""
        source, changes = self._source(origin), ImportResult()
        rows = self._rows(source, found)  # the slow part, done before the write lock is taken
        with self._database.transaction() as connection:
            refusal = self._refusals(connection)
            stored = {}
            known: dict[tuple[int, ...], int] = {}
            columns = (pairs.c[name] for name in ("id", "source", *_IDENTITY))
            query = select(*columns).where(pairs.c.kind != Kind.ANSWER)
            for id_, its_source, *identity in connection.execute(query):
                if its_source == source:
                    stored[tuple(identity)] = id_
                else:
                    words, level = tuple(identity[:3]), identity[3]
                    known[words] = max(level, known.get(words, level))
            new = []
            for pair, row in zip(found, rows, strict=True):
                words = tuple(row[name] for name in _WORDS)
                is_known = known.get(words, Level.OFF) >= pair.level
                if reason := refusal(row) or ("pairs already known" if is_known else ""):
                    changes.left_out[reason] += 1
                    continue
                known[words] = pair.level
                changes.held.append(pair)
                if stored.pop(tuple(row[name] for name in _IDENTITY), None) is None:
                    new.append(row)
            stale = iter(stored.values())
            while batch := list(islice(stale, _BATCH)):
                changes.removed += len(
                    remove_pairs(self._database, connection, pairs.c.id.in_(batch))
                )
            if new:
                _insert(connection, new)
                name = self._database.cipher.seal(origin)
                connection.execute(
                    insert(imports).values(source=source, name=name).on_conflict_do_nothing()
                )
            changes.added = len(new)
        return changes

    @in_thread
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

    @in_thread
    def remove(self, origin: str) -> int:
        source = self._source(origin)
        with self._database.transaction() as connection:
            connection.execute(delete(imports).filter_by(source=source))
            return len(remove_pairs(self._database, connection, pairs.c.source == source))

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

    def _refusals(self, connection: Connection) -> Callable[[Row], str]:
        """A test that says why a row may not be stored. People's own choices beat the admin's."""
        barred = set(connection.scalars(select(blocked.c.person)))
        gone = {tuple(row) for row in connection.execute(select(dropped))}
        chose_here = select(members.c.person, members.c.chat).filter_by(level=Level.HERE)
        allowed: dict[tuple[int, int | None], int] = {
            (row.person, row.chat): Level.HERE for row in connection.execute(chose_here)
        }
        for entry in read_ledger(self._database.home / LEDGER).erasures:
            who = entry.person, entry.chat
            allowed[who] = min(entry.kept, allowed.get(who, entry.kept))

        def refusal(row: Row) -> str:
            for person in row["prompt_by"], row["reply_by"]:
                if (person, None) in allowed:
                    return "pairs with someone who asked to be forgotten"
                if allowed.get((person, row["chat"]), Level.SHARE) < row["level"]:
                    return "pairs with someone who chose a lower level with /learn"
                if person in barred:
                    return "pairs with someone who is blocked"
            return "pairs dropped before" if (row["prompt_key"], row["reply_key"]) in gone else ""

        return refusal


def _insert(connection: Connection, rows: list[Row]) -> None:
    is_new = pairs.c.id > (connection.scalar(select(func.max(pairs.c.id))) or 0)
    for start in range(0, len(rows), _BATCH):
        connection.execute(insert(pairs), rows[start : start + _BATCH])
    sides = (pairs.c.prompt_by, pairs.c.reply_by)
    authors = union(*(select(pairs.c.id, side, pairs.c.chat).where(is_new) for side in sides))
    connection.execute(insert(pair_authors).from_select(pair_authors.c.keys(), authors))
    bump_revision(connection)
