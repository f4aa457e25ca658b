"""Replies marked bad, and members' reports on answers that only an admin may change."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from storage.database import Database, Repository, in_thread
from storage.tables import pairs, rejections, reports
from storage.values import Actor, Report

UNASKED = 0  # stands for the key of any message that was not meant for the bot
_REJECTIONS = select(rejections.c.reply_key, rejections.c.by_admin).where(
    rejections.c.chat == bindparam("chat"),
    rejections.c.prompt_key.in_([bindparam("prompt_key"), bindparam("also")]),
)


@dataclass(frozen=True, slots=True)
class Rejected:
    """The replies that were marked bad for one message."""

    _database: Database
    _by_admin: dict[int, bool]  # by the reply's key

    def holds(self, reply: str, needs_admin: bool) -> bool:
        by_admin = self._by_admin.get(self._database.text_key(reply)) if self._by_admin else None
        return by_admin is not None and (by_admin or not needs_admin)


class Complaints(Repository):
    @in_thread
    def reject(self, chat: str, actor: Actor, prompt: str | None, reply: str) -> None:
        """Without a prompt, the reply is never again given unasked in that chat."""
        row = {
            "chat": self._database.chat(chat),
            "prompt_key": UNASKED if prompt is None else self._database.text_key(prompt),
            "reply_key": self._database.text_key(reply),
            "person": self._database.person(actor.id),
            "by_admin": actor.is_admin,
        }
        statement = insert(rejections).prefix_with("OR REPLACE" if actor.is_admin else "OR IGNORE")
        with self._database.connect() as connection:
            connection.execute(statement, row)

    @in_thread
    def rejected(self, chat: str, prompt: str) -> Rejected:
        with self._database.connect() as connection:
            return rejected_for(self._database, connection, chat, prompt, is_logged=True)

    @in_thread
    def report(self, chat: str, person: str, lesson: int | None, reference: str, text: str) -> None:
        """A lesson is named by its number, and an answer from a file by its id and its text."""
        row = {
            "chat": self._database.chat(chat),
            "person": self._database.person(person),
            "lesson": lesson or 0,
            "reference": "" if lesson else reference,
            "title": None if lesson else self._database.cipher.seal(text),
        }
        with self._database.connect() as connection:
            connection.execute(insert(reports).on_conflict_do_nothing(), row)

    @in_thread
    def reports(self, chat: str, most: int) -> list[Report]:
        """The most reported first."""
        its_lesson = (pairs.c.chat == reports.c.chat) & (pairs.c.lesson == reports.c.lesson)
        question = select(pairs.c.prompt).where(its_lesson).order_by(pairs.c.id).limit(1)
        title = func.coalesce(reports.c.title, question.scalar_subquery())
        query = (
            select(title, func.count(), reports.c.lesson, reports.c.reference)
            .where(reports.c.chat == self._database.chat(chat))
            .group_by(reports.c.lesson, reports.c.reference)
            .order_by(func.count().desc())
            .limit(most)
        )
        with self._database.connect() as connection:
            return [
                Report(self._database.cipher.unseal(sealed), people, lesson or None, reference)
                for sealed, people, lesson, reference in connection.execute(query)
                if sealed
            ]

    @in_thread
    def dismiss_reports(self, chat: str) -> None:
        with self._database.connect() as connection:
            connection.execute(delete(reports).filter_by(chat=self._database.chat(chat)))


def rejected_for(
    database: Database, connection: Connection, chat: str, prompt: str, is_logged: bool
) -> Rejected:
    key = database.text_key(prompt)
    values = {"chat": database.chat(chat), "prompt_key": key, "also": key if is_logged else UNASKED}
    rows = sorted(connection.execute(_REJECTIONS, values), key=lambda row: row.by_admin)
    return Rejected(database, {row.reply_key: row.by_admin for row in rows})
