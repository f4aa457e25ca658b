"""What people offered to share, and an owner's verdict on it."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, exists, func, select, true, update
from sqlalchemy.dialects.sqlite import insert

from storage.database import Repository, in_scan_thread, in_thread
from storage.filters import APPROVED, BLOCKED, MARKED_BAD, OFFERED, VERDICT
from storage.pairs import pairs_where, remove_pairs
from storage.releases import withdraw_pairs
from storage.tables import approvals, pair_authors, pairs, release_pairs
from storage.values import Kind, Level, Pair

_SHARED = pairs.c.level == Level.SHARE


class Review(Repository):
    @in_thread
    def approved(self) -> list[Pair]:
        """What a retrain may take."""
        return pairs_where(self._database, OFFERED, APPROVED)

    @in_thread
    def waiting(self) -> list[Pair]:
        return pairs_where(self._database, OFFERED, VERDICT.is_(None))

    @in_thread
    def shared_pair(self, id_: int) -> Pair | None:
        return next(iter(pairs_where(self._database, _SHARED, pairs.c.id == id_)), None)

    @in_scan_thread
    def counts(self) -> tuple[int, int]:
        """Of the shared pairs, and of those among them that wait."""
        query = select(func.count(), func.count().filter(OFFERED & VERDICT.is_(None)))
        with self._database.connect() as connection:
            shared, waiting = connection.execute(query.select_from(pairs).where(_SHARED)).one()
        return shared, waiting

    @in_scan_thread
    def withheld(self) -> dict[str, int]:
        """How many pairs are neither approved nor waiting, by reason."""
        reasons = {
            "for their own chat only": ~_SHARED,
            "from a blocked person": _SHARED & BLOCKED,
            "marked bad": _SHARED & ~BLOCKED & MARKED_BAD,
            "rejected by an owner": OFFERED & VERDICT.is_(False),
        }
        query = select(*(func.count().filter(test) for test in reasons.values())).select_from(pairs)
        with self._database.connect() as connection:
            return dict(zip(reasons, connection.execute(query).one(), strict=True))

    async def decide_pairs(self, ids: Sequence[int], approved: bool) -> None:
        def decide(connection: Connection, page: Sequence[int]) -> None:
            chosen = update(pairs).where(_SHARED, pairs.c.id.in_(page))
            connection.execute(chosen.values(approved=approved))
            if not approved:
                self._withdraw_unapproved(connection, pairs.c.id.in_(page))

        await self._database.write_in_steps(ids, decide)

    @in_thread
    def decide_person(self, person: int, approved: bool) -> None:
        """For their later pairs too. person is a keyed id."""
        theirs = select(pair_authors.c.row).filter_by(person=person)
        self._decide(person, pairs.c.id.in_(theirs), approved)

    @in_thread
    def decide_chat(self, chat: int, approved: bool) -> None:
        """For its later pairs too. chat is a keyed id."""
        self._decide(chat, pairs.c.chat == chat, approved)

    @in_thread
    def enforce(self) -> None:
        """For rejections that were copied in from another database."""
        refused = select(approvals.c.subject).where(~approvals.c.approved)
        theirs = select(pair_authors.c.row).where(pair_authors.c.person.in_(refused))
        with self._database.transaction() as connection:
            _unapprove(connection, pairs.c.id.in_(theirs) | pairs.c.chat.in_(refused))
            self._withdraw_unapproved(connection, true())

    def _decide(self, subject: int, its_pairs: ColumnElement[bool], approved: bool) -> None:
        with self._database.transaction() as connection:
            verdict = {"subject": subject, "approved": approved}
            connection.execute(insert(approvals).prefix_with("OR REPLACE"), verdict)
            if not approved:
                _unapprove(connection, its_pairs)
                self._withdraw_unapproved(connection, its_pairs)

    def _withdraw_unapproved(self, connection: Connection, among: ColumnElement[bool]) -> None:
        is_released = exists().where(release_pairs.c.pair == pairs.c.id).correlate(pairs)
        withdrawn = among & is_released & ~APPROVED
        # /good may have copied their replies into the chats where they were said.
        for chat, reply_key in connection.execute(
            select(pairs.c.chat, pairs.c.reply_key).where(withdrawn)
        ).all():
            from_there = select(pair_authors.c.row).filter_by(chat=chat)
            is_copy = (
                (pairs.c.kind == Kind.GOOD) & (pairs.c.chat != chat) & pairs.c.id.in_(from_there)
            )
            remove_pairs(self._database, connection, is_copy & (pairs.c.reply_key == reply_key))
        withdraw_pairs(connection, self._database.home, withdrawn)


def _unapprove(connection: Connection, which: ColumnElement[bool]) -> None:
    connection.execute(update(pairs).where(which, pairs.c.approved).values(approved=None))
