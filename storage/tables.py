"""The schema. People and chats appear only as keyed ids, and their words only sealed."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
)

metadata = MetaData()

counters = Table(
    "counters",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", BigInteger, nullable=False),
)
chats = Table(
    "chats",
    metadata,
    Column("chat", BigInteger, primary_key=True),
    Column("language", String, nullable=False),
    Column("open_teaching", Boolean, nullable=False),
    Column("join_in", Float, nullable=False),
    Column("introduced", Boolean, nullable=False),
    Column("answers_only", Boolean, nullable=False, server_default="0"),
)
chat_revisions = Table(
    "chat_revisions",
    metadata,
    Column("chat", BigInteger, primary_key=True),
    Column("revision", Integer, nullable=False),
)
erasures_applied = Table(
    "erasures_applied", metadata, Column("erasure", BigInteger, primary_key=True)
)
approvals = Table(
    "approvals",
    metadata,
    Column("subject", BigInteger, primary_key=True),  # a person or a chat
    Column("approved", Boolean, nullable=False),
)
aliases = Table(
    "aliases",
    metadata,
    Column("alias", BigInteger, primary_key=True),
    Column("chat", BigInteger, nullable=False),
)
members = Table(
    "members",
    metadata,
    Column("person", BigInteger, primary_key=True),
    Column("chat", BigInteger, primary_key=True),
    Column("level", Integer, nullable=False),
    Column("asked", Boolean, nullable=False),
    Column("language", String, nullable=False),
    Column("at", Float, nullable=False),
    Column("llm", String, nullable=False, server_default=""),  # as in Membership
)
blocked = Table("blocked", metadata, Column("person", BigInteger, primary_key=True))
turns = Table(
    "turns",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("chat", BigInteger, nullable=False),
    Column("thread", String, nullable=False),
    Column("person", BigInteger),
    Column("message", BigInteger, unique=True),
    Column("at", Float, nullable=False, index=True),
    Column("sealed", LargeBinary, nullable=False),
    Column("level", Integer, nullable=False),
    Column("in_context", Boolean, nullable=False),
    Column("answers", Integer, index=True),
    Column("source", String),
    Column("confidence", Float),
    Column("reference", String),
    Column("lesson", Integer),
    Column("matched", LargeBinary),
    Index("ix_turns_person", "person", "chat", "at"),
    sqlite_autoincrement=True,
)
pairs = Table(
    "pairs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("chat", BigInteger, nullable=False),
    Column("kind", String, nullable=False),
    Column("level", Integer, nullable=False),
    Column("at", Float, nullable=False),
    Column("by", BigInteger),
    Column("prompt_by", BigInteger),
    Column("reply_by", BigInteger),
    Column("prompt", LargeBinary, nullable=False),
    Column("reply", LargeBinary, nullable=False),
    Column("prompt_key", BigInteger, nullable=False),
    Column("reply_key", BigInteger, nullable=False, index=True),
    Column("source", BigInteger, index=True),
    Column("lesson", Integer),
    Column("formatting", LargeBinary),
    Column("approved", Boolean),  # an owner's verdict on sharing this very pair
    Index("ix_pairs_lesson", "chat", "lesson"),
    Index("ix_pairs_level", "level"),
    Index("ix_pairs_prompt", "chat", "prompt_key"),
    sqlite_autoincrement=True,
)
facts = Table(
    "facts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("person", BigInteger, nullable=False),
    Column("chat", BigInteger, nullable=False),
    Column("key", BigInteger, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
    Column("is_kept", Boolean, nullable=False),  # else it lapses with the conversation's context
    Index("ix_facts_person", "person", "chat", "key", unique=True),
    sqlite_autoincrement=True,
)
groups = Table(
    "groups",  # and the terminal's chat: those that an owner may look into
    metadata,
    Column("chat", BigInteger, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),  # its id and its title
)

activity = Table(
    "activity",  # all private chats together are chat 0 and person 0, and have no mood
    metadata,
    Column("chat", BigInteger, primary_key=True),
    Column("day", Integer, primary_key=True),
    Column("person", BigInteger, primary_key=True, index=True),
    Column("messages", Integer, nullable=False),
    Column("answered", Integer, nullable=False),
    Column("mood", Float, nullable=False),  # the sum over those messages
)

lesson_uses = Table(
    "lesson_uses",
    metadata,
    Column("lesson", Integer, primary_key=True),
    Column("uses", Integer, nullable=False),
)

misses = Table(
    "misses",
    metadata,
    Column("turn", ForeignKey("turns.id", ondelete="CASCADE"), primary_key=True),
    Column("chat", BigInteger, nullable=False, index=True),
    Column("kind", String, nullable=False),
)

imports = Table(
    "imports",
    metadata,
    Column("source", BigInteger, primary_key=True),
    Column("name", LargeBinary, nullable=False),
)
rejections = Table(
    "rejections",
    metadata,
    Column("chat", BigInteger, primary_key=True),
    Column("prompt_key", BigInteger, primary_key=True),
    Column("reply_key", BigInteger, primary_key=True),
    Column("person", BigInteger, nullable=False, index=True),
    Column("by_admin", Boolean, nullable=False, server_default="0"),
)
reports = Table(
    "reports",
    metadata,
    Column("chat", BigInteger, primary_key=True),
    Column("lesson", Integer, primary_key=True),  # 0 for an answer from a file
    Column("reference", String, primary_key=True),  # that answer's id, and else empty
    Column("person", BigInteger, primary_key=True),
    Column("title", LargeBinary),  # that answer's
)
dropped = Table(
    "dropped",
    metadata,
    Column("prompt_key", BigInteger, primary_key=True),
    Column("reply_key", BigInteger, primary_key=True),
)
releases = Table(
    "releases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Float, nullable=False),
    Column("base", String, nullable=False),
    Column("model", String),
    sqlite_autoincrement=True,
)
release_pairs = Table(
    "release_pairs",
    metadata,
    Column("release", ForeignKey("releases.id", ondelete="CASCADE"), primary_key=True),
    Column("pair", ForeignKey("pairs.id", ondelete="CASCADE"), primary_key=True, index=True),
)
inbox = Table(
    "inbox",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", BigInteger, nullable=False, unique=True),
    Column("person", BigInteger, index=True),
    Column("at", Float, nullable=False, index=True),
    Column("sealed", LargeBinary),
    Column("outcome", String),  # None while the update waits
    sqlite_autoincrement=True,
)


def _authors(owner: Table) -> Table:
    """Whose words are in a row, and in which chat they gave them."""
    return Table(
        f"{owner.name}_authors",
        metadata,
        Column("row", ForeignKey(owner.c.id, ondelete="CASCADE"), primary_key=True),
        Column("person", BigInteger, primary_key=True, index=True),
        Column("chat", BigInteger, primary_key=True),
    )


turn_authors = _authors(turns)  # for the bot's turns; a person's turn has its one author
pair_authors = _authors(pairs)
release_authors = _authors(releases)
