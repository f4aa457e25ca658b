"""Each person's consent in each chat, and each chat's settings."""

import time
from dataclasses import asdict
from functools import cache
from typing import Any

from sqlalchemy import and_, bindparam, delete, func, select
from sqlalchemy.dialects.sqlite import Insert, insert

from storage.database import Database, bump_revision
from storage.erasure import Eraser
from storage.releases import retire_models_of_blocked
from storage.tables import aliases, blocked, chats, counters, members
from storage.values import ChatSettings, Level, Standing

_STANDING = (
    select(
        counters.c.value, members.c.level, members.c.asked, members.c.language.label("own"), chats
    )
    .select_from(counters)
    .outerjoin(
        members, and_(members.c.person == bindparam("person"), members.c.chat == bindparam("chat"))
    )
    .outerjoin(chats, chats.c.chat == bindparam("chat"))
    .where(counters.c.name == "revision")
)


@cache
def _setting(*columns: str) -> Insert:
    """Adds a member, or changes only these columns."""
    statement = insert(members)
    return statement.on_conflict_do_update(set_={c: statement.excluded[c] for c in columns})


class People:
    def __init__(self, database: Database, eraser: Eraser) -> None:
        self._database, self._eraser = database, eraser

    async def standing(self, chat: str, person: str | None) -> Standing:
        keys = {
            "chat": self._database.chat(chat),
            "person": person and self._database.person(person),
        }
        async with self._database.connect() as connection:
            row = (await connection.execute(_STANDING, keys)).one()
        settings = ChatSettings()
        if row.chat is not None:
            settings = ChatSettings(row.language, row.open_teaching, row.join_in, row.introduced)
        return Standing(Level(row.level or 0), bool(row.asked), row.own or "", settings, row.value)

    async def set_level(self, chat: str, person: str, level: Level) -> None:
        """Consent counts from now on. Lowering it erases what the higher level allowed."""
        if level < Level.SHARE:
            await self._eraser.lower(chat, person, level)
        await self._set(chat, person, level=level, asked=True, at=time.time())

    async def note(self, chat: str, person: str, language: str, asked: bool) -> None:
        await self._set(chat, person, language=language, asked=asked)

    async def _set(self, chat: str, person: str, **values: Any) -> None:
        row = {
            "person": self._database.person(person),
            "chat": self._database.chat(chat),
            "level": Level.OFF,
            "asked": False,
            "language": "",
            "at": time.time(),
        }
        async with self._database.connect() as connection:
            await connection.execute(_setting(*values), row | values)

    async def counts_by_level(self) -> dict[Level, int]:
        query = select(members.c.level, func.count(members.c.person.distinct())).group_by("level")
        async with self._database.connect() as connection:
            counts = dict((await connection.execute(query)).all())
        return {level: counts.get(level, 0) for level in (Level.OFF, Level.HERE, Level.SHARE)}

    async def block(self, person: str, is_blocked: bool) -> None:
        """While someone is blocked, nothing with their words in it is said or learned."""
        keyed = self._database.person(person)
        async with self._database.transaction() as connection:
            await connection.execute(delete(blocked).where(blocked.c.person == keyed))
            if is_blocked:
                await connection.execute(insert(blocked).values(person=keyed))
                await retire_models_of_blocked(connection, self._database.home)
            await bump_revision(connection)

    async def configure(self, chat: str, settings: ChatSettings) -> None:
        values = asdict(settings)
        statement = insert(chats).values(chat=self._database.chat(chat), **values)
        async with self._database.connect() as connection:
            await connection.execute(statement.on_conflict_do_update(set_=values))

    async def move_chat(self, old: str, new: str) -> None:
        """The chat keeps its first keyed id, so that the ledger and old backups still match."""
        row = {"alias": self._database.cipher.keyed("chat", new), "chat": self._database.chat(old)}
        async with self._database.connect() as connection:
            await connection.execute(insert(aliases).values(row).on_conflict_do_nothing())
        await self._database.load_aliases()
