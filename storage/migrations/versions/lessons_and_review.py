"""Lessons with many phrasings, review, memory, usage, and erasures free of the clock."""

import sqlalchemy as sa
from alembic import context, op

from storage.ledger import read_ledger
from storage.settings import LEDGER

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_tables()
    _add_usage_tables()
    _add_columns()
    op.execute("UPDATE pairs SET lesson = id WHERE kind = 'taught'")
    _approve_what_owners_chose()
    # Who was an admin was not recorded. Someone who has taught in the chat may change lessons.
    op.execute(
        "UPDATE rejections SET by_admin = 1 WHERE EXISTS (SELECT 1 FROM pairs "
        "WHERE pairs.chat = rejections.chat AND kind = 'taught' AND \"by\" = rejections.person)"
    )
    op.execute(
        "INSERT INTO counters SELECT 'clock', CAST(max(at) AS INTEGER) FROM turns "
        "GROUP BY 'all rows'"
    )
    _name_applied_erasures()


def _add_tables() -> None:
    op.create_table("erasures_applied", sa.Column("erasure", sa.BigInteger(), primary_key=True))
    op.create_table(
        "chat_revisions",
        sa.Column("chat", sa.BigInteger(), primary_key=True),
        sa.Column("revision", sa.Integer(), nullable=False),
    )
    op.create_table(
        "approvals",
        sa.Column("subject", sa.BigInteger(), primary_key=True),
        sa.Column("approved", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "reports",
        sa.Column("chat", sa.BigInteger(), primary_key=True),
        sa.Column("lesson", sa.Integer(), primary_key=True),
        sa.Column("reference", sa.String(), primary_key=True),
        sa.Column("person", sa.BigInteger(), primary_key=True),
        sa.Column("title", sa.LargeBinary()),
    )
    op.create_table(
        "facts",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("is_kept", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_facts_person", "facts", ["person", "chat", "key"], unique=True)


def _add_usage_tables() -> None:
    op.create_table(
        "groups",
        sa.Column("chat", sa.BigInteger(), primary_key=True),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "activity",
        sa.Column("chat", sa.BigInteger(), primary_key=True),
        sa.Column("day", sa.Integer(), primary_key=True),
        sa.Column("person", sa.BigInteger(), primary_key=True, index=True),
        sa.Column("messages", sa.Integer(), nullable=False),
        sa.Column("answered", sa.Integer(), nullable=False),
        sa.Column("mood", sa.Float(), nullable=False),
    )
    op.create_table(
        "lesson_uses",
        sa.Column("lesson", sa.Integer(), primary_key=True),
        sa.Column("uses", sa.Integer(), nullable=False),
    )
    op.create_table(
        "misses",
        sa.Column(
            "turn", sa.Integer(), sa.ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("chat", sa.BigInteger(), nullable=False, index=True),
        sa.Column("kind", sa.String(), nullable=False),
    )


def _add_columns() -> None:
    op.add_column("members", sa.Column("llm", sa.String(), nullable=False, server_default=""))
    for table, name in (("chats", "answers_only"), ("rejections", "by_admin")):
        op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default="0"))
    op.add_column("turns", sa.Column("lesson", sa.Integer()))
    op.add_column("turns", sa.Column("matched", sa.LargeBinary()))
    op.add_column("pairs", sa.Column("lesson", sa.Integer()))
    op.add_column("pairs", sa.Column("formatting", sa.LargeBinary()))
    op.add_column("pairs", sa.Column("approved", sa.Boolean()))
    op.create_index("ix_pairs_level", "pairs", ["level"])
    op.create_index("ix_pairs_lesson", "pairs", ["chat", "lesson"])


def _approve_what_owners_chose() -> None:
    terminal = context.config.attributes["cipher"].keyed("chat", "terminal:chat")
    statement = sa.text(
        "UPDATE pairs SET approved = 1 WHERE level = 2 AND "
        "(id IN (SELECT pair FROM release_pairs) OR kind = 'imported' OR chat = :terminal)"
    )
    op.execute(statement.bindparams(terminal=terminal))


def _name_applied_erasures() -> None:
    """A count of the ledger's first lines becomes a list of the entries themselves."""
    connection, counter = op.get_bind(), "FROM counters WHERE name = 'erasures applied'"
    applied = connection.scalar(sa.text(f"SELECT value {counter}")) or 0
    for entry in read_ledger(context.config.attributes["home"] / LEDGER).erasures[:applied]:
        connection.execute(
            sa.text("INSERT OR IGNORE INTO erasures_applied VALUES (:id)"), {"id": entry.id}
        )
    op.execute(f"DELETE {counter}")
