"""Updates that a platform has handed over, kept until they are dealt with."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from storage.database import Repository, in_thread, new_id
from storage.tables import inbox

# Twice the time for which Telegram may deliver an update again.
_KEEP_SECONDS = 2 * 86400

_WAITS = inbox.c.outcome.is_(None)
_ADD = insert(inbox).on_conflict_do_nothing()
_READ = select(inbox.c.sealed).where(inbox.c.id == bindparam("row"), _WAITS)
_FINISH = (
    update(inbox).where(inbox.c.id == bindparam("row"), _WAITS).values(person=None, sealed=None)
)


@dataclass(frozen=True, slots=True)
class Arrival:
    """Either content that waits, or the outcome of an update that was skipped at the door."""

    key: str  # the same whenever the platform delivers this update
    person: str | None = None
    content: str | None = None
    outcome: str | None = None


class Inbox(Repository):
    @in_thread
    def add(self, arrivals: Sequence[Arrival]) -> dict[str, int]:
        """The row of each key that was not seen before."""
        if not arrivals:
            return {}
        cipher, now = self._database.cipher, time.time()
        rows = [
            {
                "key": cipher.keyed("update", arrival.key),
                "person": arrival.person and self._database.person(arrival.person),
                "at": now,
                "sealed": arrival.content and cipher.seal(arrival.content),
                "outcome": arrival.outcome,
            }
            for arrival in arrivals
        ]
        added = {}
        with self._database.transaction() as connection:
            for row, arrival in zip(rows, arrivals, strict=True):
                if (inserted := connection.execute(_ADD, row)).rowcount:
                    added[arrival.key] = new_id(inserted)
        return added

    @in_thread
    def waiting(self) -> list[int]:
        with self._database.connect() as connection:
            return list(connection.scalars(select(inbox.c.id).where(_WAITS).order_by("id")))

    @in_thread
    def read(self, row: int) -> str | None:
        """None once the row is finished, or its sender erased."""
        with self._database.connect() as connection:
            sealed = connection.scalar(_READ, {"row": row})
        return self._database.cipher.unseal(sealed) if sealed else None

    @in_thread
    def finish(self, row: int, outcome: str) -> bool:
        """Keeps only the key and the outcome. False if the sender was erased meanwhile."""
        with self._database.connect() as connection:
            if (connection.execute(_FINISH, {"row": row, "outcome": outcome})).rowcount:
                return True
            # A restore also takes the row away, and that is no erasure.
            earlier: str | None = connection.scalar(select(inbox.c.outcome).filter_by(id=row))
            return earlier != "erased"

    @in_thread
    def outcomes(self) -> dict[str, int]:
        query = select(inbox.c.outcome, func.count()).group_by(inbox.c.outcome)
        with self._database.connect() as connection:
            return {name or "waiting": count for name, count in connection.execute(query)}

    async def expire(self) -> None:
        def remove(connection: Connection, ids: Sequence[int]) -> None:
            connection.execute(delete(inbox).where(inbox.c.id.in_(ids)))

        old = select(inbox.c.id).where(inbox.c.at < time.time() - _KEEP_SECONDS, ~_WAITS)
        await self._database.write_in_steps(await self._database.ids(old), remove)
