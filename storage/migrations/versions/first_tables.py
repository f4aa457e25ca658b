"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "aliases",
        sa.Column("alias", sa.BigInteger(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("alias"),
    )
    op.create_table(
        "blocked",
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("person"),
    )
    op.create_table(
        "chats",
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("open_teaching", sa.Boolean(), nullable=False),
        sa.Column("join_in", sa.Float(), nullable=False),
        sa.Column("introduced", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("chat"),
    )
    op.create_table(
        "counters",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "dropped",
        sa.Column("prompt_key", sa.BigInteger(), nullable=False),
        sa.Column("reply_key", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("prompt_key", "reply_key"),
    )
    op.create_table(
        "imports",
        sa.Column("source", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("source"),
    )
    op.create_table(
        "inbox",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=True),
        sa.Column("outcome", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_inbox_at"), "inbox", ["at"], unique=False)
    op.create_index(op.f("ix_inbox_person"), "inbox", ["person"], unique=False)
    op.create_table(
        "members",
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("asked", sa.Boolean(), nullable=False),
        sa.Column("language", sa.String(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("person", "chat"),
    )
    op.create_table(
        "pairs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("by", sa.BigInteger(), nullable=True),
        sa.Column("prompt_by", sa.BigInteger(), nullable=True),
        sa.Column("reply_by", sa.BigInteger(), nullable=True),
        sa.Column("prompt", sa.LargeBinary(), nullable=False),
        sa.Column("reply", sa.LargeBinary(), nullable=False),
        sa.Column("prompt_key", sa.BigInteger(), nullable=False),
        sa.Column("reply_key", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_pairs_prompt", "pairs", ["chat", "prompt_key"], unique=False)
    op.create_index(op.f("ix_pairs_reply_key"), "pairs", ["reply_key"], unique=False)
    op.create_index(op.f("ix_pairs_source"), "pairs", ["source"], unique=False)
    op.create_table(
        "rejections",
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.Column("prompt_key", sa.BigInteger(), nullable=False),
        sa.Column("reply_key", sa.BigInteger(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("chat", "prompt_key", "reply_key"),
    )
    op.create_index(op.f("ix_rejections_person"), "rejections", ["person"], unique=False)
    op.create_table(
        "releases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("base", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "turns",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.Column("thread", sa.String(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=True),
        sa.Column("message", sa.BigInteger(), nullable=True),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("level", sa.Integer(), nullable=False),
        sa.Column("in_context", sa.Boolean(), nullable=False),
        sa.Column("answers", sa.Integer(), nullable=True),
        sa.Column("source", sa.String(), nullable=True),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.Column("reference", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("message"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_turns_answers"), "turns", ["answers"], unique=False)
    op.create_index(op.f("ix_turns_at"), "turns", ["at"], unique=False)
    op.create_index("ix_turns_person", "turns", ["person", "chat", "at"], unique=False)
    op.create_table(
        "pairs_authors",
        sa.Column("row", sa.Integer(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["row"], ["pairs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("row", "person", "chat"),
    )
    op.create_index(op.f("ix_pairs_authors_person"), "pairs_authors", ["person"], unique=False)
    op.create_table(
        "release_pairs",
        sa.Column("release", sa.Integer(), nullable=False),
        sa.Column("pair", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["pair"], ["pairs.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["release"], ["releases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("release", "pair"),
    )
    op.create_index(op.f("ix_release_pairs_pair"), "release_pairs", ["pair"], unique=False)
    op.create_table(
        "releases_authors",
        sa.Column("row", sa.Integer(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["row"], ["releases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("row", "person", "chat"),
    )
    op.create_index(
        op.f("ix_releases_authors_person"), "releases_authors", ["person"], unique=False
    )
    op.create_table(
        "turns_authors",
        sa.Column("row", sa.Integer(), nullable=False),
        sa.Column("person", sa.BigInteger(), nullable=False),
        sa.Column("chat", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["row"], ["turns.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("row", "person", "chat"),
    )
    op.create_index(op.f("ix_turns_authors_person"), "turns_authors", ["person"], unique=False)
