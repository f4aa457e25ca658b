"""Releases: a tuned model with the shared pairs that it brings into recall. The newest is live."""

import shutil
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from sqlalchemy import Select, delete, func, insert, literal, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Database, bump_revision
from storage.errors import ErasedMeanwhile
from storage.settings import TUNED_MODELS
from storage.tables import blocked, pair_authors, pairs, release_authors, release_pairs, releases
from storage.values import Level, Release

_KEPT = 3


class Releases:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def live(self) -> Release | None:
        async with self._database.connect() as connection:
            row = (
                await connection.execute(select(releases).order_by(releases.c.id.desc()))
            ).first()
        return Release(row.id, row.at, row.base, row.model) if row else None

    async def bases(self) -> set[str]:
        async with self._database.connect() as connection:
            return set(await connection.scalars(select(releases.c.base)))

    async def size(self, release: int) -> int:
        query = select(func.count()).where(release_pairs.c.release == release)
        async with self._database.connect() as connection:
            return (await connection.execute(query)).scalar_one()

    async def publish(self, base: str, model: str | None, pair_ids: Collection[int]) -> None:
        """All or nothing. Refused if any of the pairs has been withdrawn since it was read."""
        async with self._database.transaction() as connection:
            still_shared = await connection.scalars(select(pairs.c.id).filter_by(level=Level.SHARE))
            barred = await connection.scalars(
                select(pair_authors.c.row).join(blocked, blocked.c.person == pair_authors.c.person)
            )
            lost = model and not (self._database.home / TUNED_MODELS / model).exists()
            if lost or not set(pair_ids) <= set(still_shared) - set(barred):
                raise ErasedMeanwhile
            new = insert(releases).values(at=time.time(), base=base, model=model)
            release = (await connection.execute(new.returning(releases.c.id))).scalar_one()
            if pair_ids:
                rows = [{"release": release, "pair": pair} for pair in pair_ids]
                await connection.execute(insert(release_pairs), rows)
            authors = (
                select(literal(release), pair_authors.c.person, pair_authors.c.chat)
                .join(release_pairs, release_pairs.c.pair == pair_authors.c.row)
                .where(release_pairs.c.release == release)
                .distinct()
            )
            await connection.execute(
                insert(release_authors).from_select(release_authors.c.keys(), authors)
            )
            newest = select(releases.c.id).order_by(releases.c.id.desc()).limit(_KEPT)
            await connection.execute(delete(releases).where(releases.c.id.not_in(newest)))
            await bump_revision(connection)

    async def withdraw(self, release: int) -> None:
        async with self._database.transaction() as connection:
            await connection.execute(delete(releases).where(releases.c.id == release))
            await bump_revision(connection)

    async def sweep(self) -> None:
        async with self._database.transaction() as connection:
            await sweep_models(connection, self._database.home)


async def retire_models(connection: AsyncConnection, which: Select[Any]) -> bool:
    """Stop serving some releases' tuned models. Their remaining pairs stay in recall."""
    statement = update(releases).where(releases.c.id.in_(which), releases.c.model.is_not(None))
    return (await connection.execute(statement.values(model=None))).rowcount > 0


async def retire_models_of_blocked(connection: AsyncConnection, home: Path) -> None:
    saw_them = select(release_authors.c.row).where(release_authors.c.person == blocked.c.person)
    if await retire_models(connection, saw_them):
        await sweep_models(connection, home)


async def sweep_models(connection: AsyncConnection, home: Path) -> None:
    """Delete every tuned model that no release serves, half-written ones included."""
    served = set(await connection.scalars(select(releases.c.model)))
    for folder in (home / TUNED_MODELS).glob("*"):
        if folder.name not in served:
            shutil.rmtree(folder)
