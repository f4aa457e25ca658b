"""Counters that tell a running bot which part of what it holds in memory has changed."""

from sqlalchemy import ColumnElement, Connection, bindparam, select, update
from sqlalchemy.dialects.sqlite import insert

from storage.tables import chat_revisions, counters, pairs

RESTORE = "restore"  # the name of a counter that each restore sets to a new random number

_OF_CHAT = select(chat_revisions.c.revision).where(chat_revisions.c.chat == bindparam("chat"))
_SET = insert(chat_revisions).prefix_with("OR REPLACE")


def bump_revision(connection: Connection) -> None:
    """For a change to the live release."""
    statement = update(counters).where(counters.c.name == "revision")
    connection.execute(statement.values(value=counters.c.value + 1))


def chat_revision(connection: Connection, chat: int) -> int:
    return connection.scalar(_OF_CHAT, {"chat": chat}) or 0


def bump_chat_revision(connection: Connection, chat: int) -> int:
    """For a change to one chat's pairs. Gives the new revision."""
    revision = chat_revision(connection, chat) + 1
    connection.execute(_SET, {"chat": chat, "revision": revision})
    return revision


def bump_chats_with(connection: Connection, which: ColumnElement[bool]) -> None:
    """For the chats that hold those pairs."""
    for chat in connection.scalars(select(pairs.c.chat).where(which).distinct()).all():
        bump_chat_revision(connection, chat)
