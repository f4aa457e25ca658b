"""Tests on a row of the pairs table that several repositories share."""

from sqlalchemy import case, exists, func, select

from storage.authors import TUNED
from storage.tables import approvals, blocked, dropped, pair_authors, pairs, rejections
from storage.values import Level

_ITS_AUTHOR = pair_authors.c.row == pairs.c.id

BLOCKED = exists().where(_ITS_AUTHOR, pair_authors.c.person == blocked.c.person)
DROPPED = exists().where(
    dropped.c.prompt_key == pairs.c.prompt_key, dropped.c.reply_key == pairs.c.reply_key
)
MARKED_BAD = exists().where(
    *(rejections.c[name] == pairs.c[name] for name in ("chat", "prompt_key", "reply_key"))
)
OFFERED = (pairs.c.level == Level.SHARE) & ~BLOCKED & ~MARKED_BAD & ~DROPPED

_APPROVED_SUBJECTS = select(approvals.c.subject).where(approvals.c.approved)
_REFUSED_SUBJECTS = select(approvals.c.subject).where(~approvals.c.approved)
_HAS_REFUSED_AUTHOR = exists().where(_ITS_AUTHOR, pair_authors.c.person.in_(_REFUSED_SUBJECTS))
_HAS_UNAPPROVED_AUTHOR = exists().where(
    _ITS_AUTHOR, pair_authors.c.person != TUNED[0], pair_authors.c.person.not_in(_APPROVED_SUBJECTS)
)
# An owner's verdict on the pair, else on its authors or its chat. NULL while it waits.
VERDICT = func.coalesce(
    pairs.c.approved,
    case(
        (_HAS_REFUSED_AUTHOR | pairs.c.chat.in_(_REFUSED_SUBJECTS), False),
        (pairs.c.chat.in_(_APPROVED_SUBJECTS) | ~_HAS_UNAPPROVED_AUTHOR, True),
    ),
)
APPROVED = VERDICT.is_(True)
