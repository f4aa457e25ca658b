"""Releases: a tuned model with the shared pairs that it brings into recall. The newest is live."""

import shutil
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)

from storage.database import Repository, in_scan_thread, in_thread, new_id
from storage.errors import ErasedMeanwhile
from storage.filters import APPROVED, BLOCKED
from storage.revisions import (
    bump_revision,
)
from storage.settings import TUNED_MODELS
from storage.tables import blocked, pair_authors, pairs, release_authors, release_pairs, releases
from storage.values import Level, Release

_KEPT = 3
_PUBLISHABLE = (pairs.c.level == Level.SHARE) & APPROVED & ~BLOCKED


class Releases(Repository):
    @in_thread
    def live(self) -> Release | None:
        with self._database.connect() as connection:
            row = (connection.execute(select(releases).order_by(releases.c.id.desc()))).first()
        return Release(row.id, row.at, row.base, row.model) if row else None

    @in_thread
    def bases(self) -> set[str]:
        with self._database.connect() as connection:
            return set(connection.scalars(select(releases.c.base)))

    @in_scan_thread
    def size(self, release: int) -> int:
        query = select(func.count()).where(release_pairs.c.release == release)
        with self._database.connect() as connection:
            return (connection.execute(query)).scalar_one()

    @in_thread
    def publish(self, base: str, model: str | None, pair_ids: Collection[int]) -> None:
        """All or nothing. Refused if any of the pairs has been withdrawn since it was read."""
        with self._database.transaction() as connection:
            still_shared = set(connection.scalars(select(pairs.c.id).where(_PUBLISHABLE)))
            lost = model and not (self._database.home / TUNED_MODELS / model).exists()
            if lost or not set(pair_ids) <= still_shared:
                raise ErasedMeanwhile
            new = insert(releases).values(at=time.time(), base=base, model=model)
            release = new_id(connection.execute(new))
            if pair_ids:
                rows = [{"release": release, "pair": pair} for pair in pair_ids]
                connection.execute(insert(release_pairs), rows)
            authors = (
                select(literal(release), pair_authors.c.person, pair_authors.c.chat)
                .join(release_pairs, release_pairs.c.pair == pair_authors.c.row)
                .where(release_pairs.c.release == release)
                .distinct()
            )
            connection.execute(
                insert(release_authors).from_select(release_authors.c.keys(), authors)
            )
            newest = select(releases.c.id).order_by(releases.c.id.desc()).limit(_KEPT)
            connection.execute(delete(releases).where(releases.c.id.not_in(newest)))
            bump_revision(connection)

    @in_thread
    def withdraw(self, release: int) -> None:
        with self._database.transaction() as connection:
            connection.execute(delete(releases).where(releases.c.id == release))
            bump_revision(connection)

    @in_thread
    def sweep(self) -> None:
        with self._database.transaction() as connection:
            sweep_models(connection, self._database.home)


def withdraw_pairs(connection: Connection, home: Path, which: ColumnElement[bool]) -> None:
    """Take pairs out of every release, and delete the models that may have seen them."""
    ids = select(pairs.c.id).where(which).correlate(None)
    if not connection.scalar(ids):
        return
    theirs = release_pairs.c.pair.in_(ids)
    retire_models(connection, select(release_pairs.c.release).where(theirs))
    sweep_models(connection, home)  # also one that a running retrain has yet to publish
    if connection.execute(delete(release_pairs).where(theirs)).rowcount:
        bump_revision(connection)


def retire_models(connection: Connection, which: Select[Any]) -> bool:
    """Stop serving some releases' tuned models. Their remaining pairs stay in recall."""
    statement = update(releases).where(releases.c.id.in_(which), releases.c.model.is_not(None))
    return (connection.execute(statement.values(model=None))).rowcount > 0


def retire_models_of_blocked(connection: Connection, home: Path) -> None:
    saw_them = select(release_authors.c.row).where(release_authors.c.person == blocked.c.person)
    if retire_models(connection, saw_them):
        sweep_models(connection, home)


def sweep_models(connection: Connection, home: Path) -> None:
    """Delete every tuned model that no release serves, half-written ones included."""
    served = set(connection.scalars(select(releases.c.model)))
    for folder in (home / TUNED_MODELS).glob("*"):
        if folder.name not in served:
            shutil.rmtree(folder)
