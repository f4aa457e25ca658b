"""What the bot remembers about each person in each chat. To storage, a fact is sealed JSON."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select

from storage.database import Database, Repository, in_thread
from storage.tables import facts, members
from storage.values import Level, Said

_THEIRS = (facts.c.person == bindparam("person")) & (facts.c.chat == bindparam("chat"))
_RECALL = select(facts.c.sealed, facts.c.is_kept).where(_THEIRS).order_by(facts.c.id)
_LAPSE = delete(facts).where(_THEIRS, ~facts.c.is_kept)
_LEVEL = select(members.c.level).filter_by(person=bindparam("person"), chat=bindparam("chat"))
_REMEMBER = insert(facts).prefix_with("OR REPLACE")
_NEWEST = select(facts.c.id).where(_THEIRS).order_by(facts.c.id.desc()).limit(bindparam("most"))
_DROP_OLDEST = delete(facts).where(_THEIRS, facts.c.id.not_in(_NEWEST.correlate(None)))


class Memory(NamedTuple):
    fact: str
    is_kept: bool  # else it was told without consent, and lapses with the conversation's context


def recall(database: Database, connection: Connection, said: Said) -> list[Memory]:
    """What is known of the sender in that chat, oldest first."""
    if said.person is None:
        return []
    keys = {"person": database.person(said.person), "chat": database.chat(said.chat)}
    rows = connection.execute(_RECALL, keys)
    return [Memory(database.cipher.unseal(sealed), is_kept) for sealed, is_kept in rows]


class Memories(Repository):
    @in_thread
    def lapse(self, chat: str, person: str) -> None:
        keys = {"person": self._database.person(person), "chat": self._database.chat(chat)}
        with self._database.connect() as connection:
            connection.execute(_LAPSE, keys)

    @in_thread
    def remember(self, chat: str, person: str, told: Mapping[str, str], most: int) -> None:
        """told holds each fact under a key, and replaces any earlier one with that key."""
        cipher = self._database.cipher
        keys = {"person": self._database.person(person), "chat": self._database.chat(chat)}
        with self._database.transaction() as connection:
            is_kept = (connection.scalar(_LEVEL, keys) or Level.OFF) >= Level.HERE
            for key, fact in told.items():
                row = {"key": cipher.keyed("fact", key), "sealed": cipher.seal(fact)}
                connection.execute(_REMEMBER, keys | row | {"is_kept": is_kept})
            connection.execute(_DROP_OLDEST, keys | {"most": most})
