"""A person's own copy of their data."""

import json
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Row, Select, Table, exists, select

from storage.database import Database
from storage.tables import facts, members, pair_authors, pairs, turn_authors, turns
from storage.values import Level

Record = dict[str, Any]
SECTIONS = ("consent", "messages", "memory", "learned")


class PersonalCopy:
    """Everything stored about a person, without anyone else's words. Chats appear as numbers."""

    def __init__(self, database: Database, person: str) -> None:
        self._database, self._person = database, database.person(person)
        self._unseal = database.cipher.unseal
        self._chat_numbers: dict[int, int] = {}

    async def pages(self, section: str) -> AsyncIterator[list[Record]]:
        if section == "consent":
            consents = select(members).filter_by(person=self._person)
            yield await self._database.run(partial(self._records, consents, self._consent))
            return
        table, ids, record = self._source(section)
        async for page in self._database.pages(await self._database.ids(ids)):
            rows = select(table).where(table.c.id.in_(page)).order_by(table.c.id)
            yield await self._database.run(partial(self._records, rows, record))

    async def count(self, section: str) -> int:
        return len(await self._database.ids(self._source(section)[1]))

    def _source(self, section: str) -> tuple[Table, Select[Any], Callable[[Row[Any]], Record]]:
        if section == "memory":
            return facts, select(facts.c.id).filter_by(person=self._person), self._fact
        if section == "messages":
            quotes_others = exists().where(
                turn_authors.c.row == turns.c.id, turn_authors.c.person != self._person
            )
            said = select(turns.c.id).where(turns.c.person == self._person, ~quotes_others)
            return turns, said, self._message
        holds_their_words = select(pair_authors.c.row).filter_by(person=self._person)
        is_their_side = (pairs.c.prompt_by == self._person) | (pairs.c.reply_by == self._person)
        theirs = select(pairs.c.id).where(pairs.c.id.in_(holds_their_words), is_their_side)
        return pairs, theirs, self._pair

    def _records(self, query: Select[Any], record: Callable[[Row[Any]], Record]) -> list[Record]:
        with self._database.connect() as connection:
            return list(map(record, connection.execute(query)))

    def _consent(self, row: Row[Any]) -> Record:
        return self._place_and_time(row) | {"level": Level(row.level).name.lower()}

    def _message(self, row: Row[Any]) -> Record:
        speaker = "bot" if row.source else "you"
        return self._place_and_time(row) | {"from": speaker, "text": self._unseal(row.sealed)}

    def _fact(self, row: Row[Any]) -> Record:
        fields = json.loads(self._unseal(row.sealed))
        shown = {name: value for name, value in fields.items() if value and name != "key"}
        return {"chat": self._chat_number(row), "is_kept": row.is_kept} | shown

    def _pair(self, row: Row[Any]) -> Record:
        return self._place_and_time(row) | {
            "kind": row.kind,
            "level": Level(row.level).name.lower(),
            "prompt": self._unseal(row.prompt) if row.prompt_by == self._person else None,
            "reply": self._unseal(row.reply) if row.reply_by == self._person else None,
        }

    def _place_and_time(self, row: Row[Any]) -> Record:
        time = datetime.fromtimestamp(row.at, UTC).isoformat(timespec="seconds")
        return {"chat": self._chat_number(row), "time": time}

    def _chat_number(self, row: Row[Any]) -> int:
        return self._chat_numbers.setdefault(row.chat, len(self._chat_numbers) + 1)
