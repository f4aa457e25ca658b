"""A person's own copy of their data."""

import json
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import exists, select

from storage.database import Database
from storage.tables import facts, members, pair_authors, pairs, turn_authors, turns
from storage.values import Level

Copy = dict[str, list[dict[str, Any]]]


async def personal_copy(database: Database, person: str) -> Copy:
    """Everything stored about a person, without anyone else's words. Chats appear as numbers."""
    return await database.run(lambda: _copy(database, person))


def _copy(database: Database, person: str) -> Copy:
    keyed, unseal = database.person(person), database.cipher.unseal
    quotes_others = exists().where(turn_authors.c.row == turns.c.id, turn_authors.c.person != keyed)
    their_pairs = select(pair_authors.c.row).where(pair_authors.c.person == keyed)
    with database.connect() as connection:
        consents = connection.execute(select(members).filter_by(person=keyed)).all()
        said = connection.execute(
            select(turns).filter_by(person=keyed).where(~quotes_others).order_by(turns.c.id)
        ).all()
        learned = connection.execute(select(pairs).where(pairs.c.id.in_(their_pairs))).all()
        remembered = connection.execute(select(facts).filter_by(person=keyed)).all()
    numbers: dict[int, int] = {}

    def stamp(row: Any) -> dict[str, Any]:
        return {
            "chat": numbers.setdefault(row.chat, len(numbers) + 1),
            "time": datetime.fromtimestamp(row.at, UTC).isoformat(timespec="seconds"),
        }

    return {
        "consent": [stamp(row) | {"level": Level(row.level).name.lower()} for row in consents],
        "messages": [
            stamp(row) | {"from": "bot" if row.source else "you", "text": unseal(row.sealed)}
            for row in said
        ],
        "memory": [
            {"chat": numbers.setdefault(row.chat, len(numbers) + 1), "is_kept": row.is_kept}
            | {k: v for k, v in json.loads(unseal(row.sealed)).items() if v and k != "key"}
            for row in remembered
        ],
        "learned": [
            stamp(row)
            | {
                "kind": row.kind,
                "level": Level(row.level).name.lower(),
                "prompt": unseal(row.prompt) if row.prompt_by == keyed else None,
                "reply": unseal(row.reply) if row.reply_by == keyed else None,
            }
            for row in learned
            if keyed in (row.prompt_by, row.reply_by)
        ],
    }
