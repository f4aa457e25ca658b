"""Each person's consent in each chat, and each chat's settings."""

import time
from dataclasses import asdict, fields
from functools import cache
from typing import Any

from sqlalchemy import and_, bindparam, delete, exists, func, select
from sqlalchemy.dialects.sqlite import Insert, insert

from storage.database import Database, Repository, in_scan_thread, in_thread
from storage.erasure import Eraser
from storage.ledger import Move, append_to_ledger, read_ledger
from storage.releases import retire_models_of_blocked
from storage.revisions import (
    RESTORE,
    bump_chats_with,
    bump_revision,
)
from storage.settings import LEDGER
from storage.tables import (
    aliases,
    blocked,
    chat_revisions,
    chats,
    counters,
    members,
    pair_authors,
    pairs,
)
from storage.values import ChatSettings, Level, Membership, Revision

_RESTORES = counters.alias()
_MEMBERSHIP = (
    select(
        counters.c.value,
        chat_revisions.c.revision,
        members.c.level,
        members.c.asked,
        members.c.llm,
        members.c.language.label("own"),
        exists().where(blocked.c.person == bindparam("person")).label("is_blocked"),
        select(_RESTORES.c.value).filter_by(name=RESTORE).scalar_subquery().label("restore"),
        chats,
    )
    .select_from(counters)
    .outerjoin(
        members, and_(members.c.person == bindparam("person"), members.c.chat == bindparam("chat"))
    )
    .outerjoin(chats, chats.c.chat == bindparam("chat"))
    .outerjoin(chat_revisions, chat_revisions.c.chat == bindparam("chat"))
    .where(counters.c.name == "revision")
)


@cache
def _upsert(*columns: str) -> Insert:
    """Adds a member, or changes only these columns."""
    statement = insert(members)
    return statement.on_conflict_do_update(
        members.primary_key, set_={c: statement.excluded[c] for c in columns}
    )


class People(Repository):
    def __init__(self, database: Database, eraser: Eraser) -> None:
        super().__init__(database)
        self._eraser = eraser

    @in_thread
    def membership(self, chat: str, person: str | None) -> Membership:
        keys = {
            "chat": self._database.chat(chat),
            "person": person and self._database.person(person),
        }
        with self._database.connect() as connection:
            row = (connection.execute(_MEMBERSHIP, keys)).one()
        settings = ChatSettings()
        if row.chat is not None:
            settings = ChatSettings(*(getattr(row, field.name) for field in fields(ChatSettings)))
        revision = Revision(row.value, row.revision or 0, row.restore or 0)
        level = Level(row.level or 0)
        return Membership(
            level, bool(row.asked), row.own or "", row.is_blocked, settings, revision, row.llm or ""
        )

    async def set_level(self, chat: str, person: str, level: Level) -> None:
        """Consent counts from now on. Lowering it erases what the higher level allowed."""
        if level < Level.SHARE:
            await self._eraser.lower(chat, person, level)
        await self._set(chat, person, level=level, asked=True, at=time.time())

    async def note(self, chat: str, person: str, language: str, asked: bool) -> None:
        await self._set(chat, person, language=language, asked=asked)

    async def set_llm(self, chat: str, person: str, answer: str) -> None:
        await self._set(chat, person, llm=answer)

    @in_thread
    def _set(self, /, chat: str, person: str, **values: Any) -> None:
        row = {
            "person": self._database.person(person),
            "chat": self._database.chat(chat),
            "level": Level.OFF,
            "asked": False,
            "language": "",
            "at": time.time(),
        }
        with self._database.connect() as connection:
            connection.execute(_upsert(*values), row | values)

    @in_scan_thread
    def counts_by_level(self) -> dict[Level, int]:
        query = select(members.c.level, func.count(members.c.person.distinct())).group_by("level")
        with self._database.connect() as connection:
            counts = dict((connection.execute(query)).all())
        return {level: counts.get(level, 0) for level in (Level.OFF, Level.HERE, Level.SHARE)}

    @in_thread
    def block(self, person: str, is_blocked: bool) -> None:
        """While someone is blocked, nothing with their words in it is said or learned."""
        keyed = self._database.person(person)
        with self._database.transaction() as connection:
            connection.execute(delete(blocked).where(blocked.c.person == keyed))
            if is_blocked:
                connection.execute(insert(blocked).values(person=keyed))
                retire_models_of_blocked(connection, self._database.home)
            theirs = select(pair_authors.c.row).filter_by(person=keyed)
            bump_chats_with(connection, pairs.c.id.in_(theirs))
            bump_revision(connection)

    @in_thread
    def configure(self, chat: str, settings: ChatSettings) -> None:
        values = asdict(settings)
        statement = insert(chats).values(chat=self._database.chat(chat), **values)
        with self._database.connect() as connection:
            connection.execute(statement.on_conflict_do_update(chats.primary_key, set_=values))

    @in_thread
    def move_chat(self, old: str, new: str) -> None:
        """The chat keeps its first keyed id, so that the ledger and old backups still match."""
        move = Move(self._database.cipher.keyed("chat", new), self._database.chat(old))
        if move.alias not in self._database.aliases:
            append_to_ledger(self._database.home / LEDGER, [move])
            self._load_moves()

    async def load_moves(self) -> None:
        await self._database.run(self._load_moves)

    def _load_moves(self) -> None:
        """The ledger has them too, since a backup from before a move does not."""
        recorded = read_ledger(self._database.home / LEDGER).moves
        with self._database.connect() as connection:
            known = {row.alias: row.chat for row in connection.execute(select(aliases))}
            for move in recorded:
                if move.alias not in known:
                    known[move.alias] = move.chat
                    connection.execute(insert(aliases).on_conflict_do_nothing(), asdict(move))
        self._database.aliases = known
