"""What the bot remembers about each person in each chat. To storage, a fact is sealed JSON."""

from collections.abc import Mapping

from sqlalchemy import bindparam, delete, func, insert, select

from storage.database import Repository, in_thread
from storage.tables import facts, members
from storage.values import Level

_THEIRS = (facts.c.person == bindparam("person")) & (facts.c.chat == bindparam("chat"))
_RECALL = select(facts.c.sealed).where(_THEIRS).order_by(facts.c.id)
_LAPSE = delete(facts).where(_THEIRS, ~facts.c.is_kept)


class Memories(Repository):
    @in_thread
    def recall(self, chat: str, person: str, has_context: bool) -> list[str]:
        """Oldest first. What was told without consent goes when the conversation's context has."""
        keys = {"person": self._database.person(person), "chat": self._database.chat(chat)}
        with self._database.connect() as connection:
            if not has_context:
                connection.execute(_LAPSE, keys)
            return list(map(self._database.cipher.unseal, connection.scalars(_RECALL, keys)))

    @in_thread
    def remember(self, chat: str, person: str, told: Mapping[str, str], most: int) -> None:
        """told holds each fact under a key, and replaces any earlier one with that key."""
        cipher = self._database.cipher
        keys = {"person": self._database.person(person), "chat": self._database.chat(chat)}
        with self._database.transaction() as connection:
            level = connection.scalar(select(func.max(members.c.level)).filter_by(**keys)) or 0
            for key, fact in told.items():
                row = {"key": cipher.keyed("fact", key), "sealed": cipher.seal(fact)}
                statement = insert(facts).prefix_with("OR REPLACE")
                connection.execute(statement, keys | row | {"is_kept": level >= Level.HERE})
            newest = select(facts.c.id).filter_by(**keys).order_by(facts.c.id.desc()).limit(most)
            connection.execute(
                delete(facts).filter_by(**keys).where(facts.c.id.not_in(newest.correlate(None)))
            )
