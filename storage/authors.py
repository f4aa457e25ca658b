"""Words keep their authors: every row that holds someone's words says whose they are."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, bindparam, insert, select

from storage.errors import ErasedMeanwhile
from storage.tables import turn_authors, turns

Author = tuple[int, int]  # a person, and the chat in which they consented

# Stands for everyone whom a tuned model saw, since its replies may quote any of them.
TUNED: Author = (0, 0)
_TURN = select(turns).where(turns.c.id == bindparam("turn"))


def authors_of(connection: Connection, table: Table, row: int) -> set[Author]:
    return {
        (person, chat) for person, chat in connection.execute(_authors_query(table), {"row": row})
    }


@cache
def _authors_query(table: Table) -> Select[Any, Any]:
    return select(table.c.person, table.c.chat).where(table.c.row == bindparam("row"))


def turn_with_authors(connection: Connection, id_: int) -> tuple[Row[Any], set[Author]]:
    turn = connection.execute(_TURN, {"turn": id_}).first()
    if turn is None:
        raise ErasedMeanwhile
    if turn.source is None:
        return turn, {(turn.person, turn.chat)}
    return turn, authors_of(connection, turn_authors, id_)


def credit(connection: Connection, table: Table, row: int, authors: Iterable[Author]) -> None:
    if rows := [{"row": row, "person": person, "chat": chat} for person, chat in authors]:
        connection.execute(insert(table), rows)
