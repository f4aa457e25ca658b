"""A chat's lessons. A lesson is the taught pairs that share its number: one for each phrasing."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, select, update

from storage.authors import authors_of
from storage.complaints import UNASKED
from storage.database import Database, Repository, in_scan_thread, in_thread
from storage.errors import LessonRefused, Objection
from storage.filters import BLOCKED
from storage.pairs import Side, add_pair, as_pair, is_barred, logged_side, pairs_where, remove_pairs
from storage.revisions import (
    bump_chat_revision,
    chat_revision,
)
from storage.tables import members, pair_authors, pairs, rejections, reports
from storage.values import Actor, Change, Kind, Lesson, LessonDraft, Level, Pair

MOST_PHRASINGS = 200  # a lesson changes in one transaction, which other chats wait for


@dataclass(frozen=True, slots=True)
class Taught:
    lesson: Lesson
    before: Lesson | None


class Lessons(Repository):
    @in_thread
    def teach(
        self, chat: str, teacher: Actor, drafts: Sequence[LessonDraft], settled: set[int]
    ) -> tuple[list[Taught], Change]:
        """All or nothing. Raises LessonRefused.

        settled collects the lessons that these drafts have given an answer. A later draft with
        one of their questions and another answer takes that question out, and leaves the rest.
        """
        with self._database.transaction() as connection:
            editor = _Editor(self._database, connection, chat, teacher)
            taught = [editor.teach(draft, settled) for draft in drafts]
            return taught, editor.change()

    @in_thread
    def unteach(self, chat: str, actor: Actor, lesson: int) -> Change:
        """Raises LessonRefused."""
        with self._database.transaction() as connection:
            editor = _Editor(self._database, connection, chat, actor)
            editor.unteach(lesson)
            return editor.change()

    @in_thread
    def keep_phrasings(self, chat: str, actor: Actor, lesson: int, kept: Sequence[str]) -> Change:
        """Remove the lesson's other phrasings. Raises LessonRefused."""
        with self._database.transaction() as connection:
            editor = _Editor(self._database, connection, chat, actor)
            editor.keep_phrasings(lesson, kept)
            return editor.change()

    @in_thread
    def copy(self, source: str, lesson: int, target: str, owner: Actor) -> Change:
        """The copy keeps its authors, so that their erasure reaches it. Raises LessonRefused."""
        query = select(pairs).filter_by(chat=self._database.chat(source), lesson=lesson)
        with self._database.transaction() as connection:
            editor = _Editor(self._database, connection, target, owner)
            editor.copy(connection.execute(query.order_by(pairs.c.id)).all())
            return editor.change()

    @in_thread
    def get(self, chat: str, lesson: int) -> Lesson | None:
        return next(iter(self._having(chat, pairs.c.lesson == lesson)), None)

    @in_scan_thread
    def with_numbers(self, chat: str, numbers: Sequence[int]) -> list[Lesson]:
        return self._having(chat, pairs.c.lesson.in_(numbers))

    @in_thread
    def with_question(self, chat: str, question: str) -> Lesson | None:
        same = pairs.c.prompt_key == self._database.text_key(question)
        return next(iter(self._having(chat, same, most=1)), None)

    @in_thread
    def with_answer(self, chat: str, answer: str, most: int) -> list[Lesson]:
        same = pairs.c.reply_key == self._database.text_key(answer)
        return [each for each in self._having(chat, same, most=most) if each.answer == answer]

    @in_scan_thread
    def newest(self, chat: str, skipped: int, most: int) -> list[Lesson]:
        return self._having(chat, skipped=skipped, most=most)

    async def every(self, chat: str) -> AsyncIterator[Lesson]:
        """Oldest first, without holding them all in memory."""
        here = pairs.c.chat == self._database.chat(chat)
        last = 0
        # A number for each phrasing, so that a page is not fifty large lessons.
        async for page in self._database.pages(
            await self._database.ids(select(pairs.c.lesson).where(here))
        ):
            numbers, last = {number for number in page if number > last}, page[-1]
            read = partial(pairs_where, self._database, here, pairs.c.lesson.in_(numbers), ~BLOCKED)
            found = lessons_of(await self._database.run(read))
            for lesson in sorted(found, key=lambda lesson: lesson.id):
                yield lesson

    @in_scan_thread
    def count(self, chat: str) -> int:
        query = select(func.count(pairs.c.lesson.distinct()))
        with self._database.connect() as connection:
            return connection.scalar(query.filter_by(chat=self._database.chat(chat))) or 0

    def _having(
        self, chat: str, *tests: ColumnElement[bool], skipped: int = 0, most: int | None = None
    ) -> list[Lesson]:
        """The lessons with a phrasing that passes the tests, whole and newest first."""
        here = pairs.c.chat == self._database.chat(chat)
        # "+ 0" keeps SQLite from choosing the index on lessons over a narrower one.
        number = pairs.c.lesson + 0 if tests else pairs.c.lesson
        chosen = select(number).where(here, number.is_not(None), *tests).distinct()
        chosen = chosen.order_by(number.desc()).offset(skipped).limit(most).correlate(None)
        found = lessons_of(pairs_where(self._database, here, pairs.c.lesson.in_(chosen), ~BLOCKED))
        return sorted(found, key=lambda lesson: -lesson.id)


def lessons_of(phrasings: Iterable[Pair]) -> list[Lesson]:
    by_lesson = defaultdict(list)
    for pair in phrasings:
        if pair.lesson is not None:
            by_lesson[pair.lesson].append(pair)
    return [
        Lesson(id_, [pair.prompt for pair in its], its[0].reply, its[0].formatting)
        for id_, its in by_lesson.items()
    ]


class _Editor:
    """One person's changes to one chat's lessons, within a transaction."""

    def __init__(self, database: Database, connection: Connection, chat: str, actor: Actor) -> None:
        self._database, self._connection, self._actor = database, connection, actor
        self._chat, self._person = database.chat(chat), database.person(actor.id)
        self._here = pairs.c.chat == self._chat
        consent = select(members.c.level).filter_by(person=self._person, chat=self._chat)
        self._level = max(connection.scalar(consent) or 0, Level.HERE)
        self._revision_before = chat_revision(connection, self._chat)
        self._added: dict[int, Pair] = {}
        self._removed: list[int] = []

    def change(self) -> Change:
        revision = bump_chat_revision(self._connection, self._chat)
        return Change(self._revision_before, revision, list(self._added.values()), self._removed)

    def teach(self, draft: LessonDraft, settled: set[int]) -> Taught:
        sides = map(self._question, draft.questions)
        questions = {self._database.text_key(side.text): side for side in sides}
        holders = self._rows(pairs.c.prompt_key.in_(questions))
        open_lessons = (row.lesson for row in holders if row.lesson not in settled)
        number = draft.lesson or next(open_lessons, None)
        old = self._own_rows(number) if number else []
        before = self._lesson(old) if old else None
        for other in {row.lesson for row in holders} - {number}:
            self._own_rows(other)
        self._remove([row for row in holders if row.lesson != number])

        answer, formatting = self._own_words(draft.answer or ""), draft.formatting or ""
        if before and _keeps_answer(draft, before):
            formatting = before.formatting
            if draft.answer is None:
                answer = self._stored(old[0], old[0].reply, old[0].reply_by)
            is_raised = any(row.level < self._level for row in holders)
            # An admin who repeats a member's lesson makes it an admin's.
            is_taken_over = self._actor.is_admin and bool(draft.answer and holders)
            if not is_raised and not (is_taken_over and old[0].reply_by != self._person):
                for row in old:
                    questions.pop(row.prompt_key, None)
                old = []
        # Changed pairs get new rows, so that no approval or running retrain takes them for the old.
        phrasings = {
            row.prompt_key: (side, row.by)
            for row in old
            for side in [self._stored(row, row.prompt, row.prompt_by)]
            if not is_barred(self._database, self._connection, side, answer)
        }
        phrasings |= {key: (side, self._person) for key, side in questions.items()}
        if len(phrasings) + (len(before.questions) if before and not old else 0) > MOST_PHRASINGS:
            raise LessonRefused(Objection.TOO_MANY_PHRASINGS)
        if old and not phrasings:
            raise LessonRefused(Objection.BARRED)
        self._remove(old)
        for question, by in phrasings.values():
            number = self._add(question, answer, formatting, by, number)
        assert number is not None
        self._clear_complaints(number, [row.prompt_key for row in holders] + [*questions], answer)
        settled.add(number)
        return Taught(self._lesson(self._rows(pairs.c.lesson == number)), before)

    def unteach(self, lesson: int) -> None:
        self._remove(self._own_rows(lesson))
        self._connection.execute(delete(reports).filter_by(chat=self._chat, lesson=lesson))

    def keep_phrasings(self, lesson: int, kept: Sequence[str]) -> None:
        keys = set(map(self._database.text_key, kept))
        self._remove([row for row in self._own_rows(lesson) if row.prompt_key not in keys])

    def copy(self, rows: Sequence[Row[Any]]) -> None:
        # An asker who agreed to one chat only has not agreed to this one.
        rows = [row for row in rows if row.prompt_by == row.by or row.level == Level.SHARE]
        if not rows:
            raise LessonRefused(Objection.NO_CONSENT)
        self._remove(self._rows(pairs.c.prompt_key.in_([row.prompt_key for row in rows])))
        number = None
        for row in rows:
            question = replace(self._stored(row, row.prompt, row.prompt_by), level=Level.HERE)
            answer = replace(self._stored(row, row.reply, row.reply_by), level=Level.HERE)
            formatting = as_pair(self._database, row).formatting
            number = self._add(question, answer, formatting, self._person, number)

    def _question(self, question: str | int) -> Side:
        if isinstance(question, str):
            return self._own_words(question)
        side = logged_side(self._database, self._connection, question)
        if side.speaker == self._person and side.level == Level.OFF:
            return replace(side, level=Level.HERE)
        if side.level < Level.HERE:
            raise LessonRefused(Objection.NO_CONSENT)
        return side

    def _own_words(self, text: str) -> Side:
        return Side(text, self._level, self._person, {(self._person, self._chat)})

    def _stored(self, row: Row[Any], sealed: bytes, speaker: int) -> Side:
        text = self._database.cipher.unseal(sealed)
        authors = authors_of(self._connection, pair_authors, row.id)
        return Side(text, row.level, speaker, {each for each in authors if each[0] == speaker})

    def _rows(self, test: ColumnElement[bool]) -> list[Row[Any]]:
        query = select(pairs).where(self._here, pairs.c.kind == Kind.TAUGHT, test)
        return sorted(self._connection.execute(query), key=lambda row: row.id)

    def _own_rows(self, lesson: int) -> list[Row[Any]]:
        """A member changes no lesson but their own."""
        if not (rows := self._rows(pairs.c.lesson == lesson)):
            raise LessonRefused(Objection.NO_SUCH_LESSON)
        teachers = {person for row in rows for person in (row.by, row.reply_by)}
        if not self._actor.is_admin and teachers != {self._person}:
            raise LessonRefused(Objection.SOMEONE_ELSES)
        return rows

    def _lesson(self, rows: Sequence[Row[Any]]) -> Lesson:
        return lessons_of(as_pair(self._database, row) for row in rows)[0]

    def _add(
        self, question: Side, answer: Side, formatting: str, by: int, lesson: int | None
    ) -> int:
        """Gives the lesson's number, which for a new one is the id of its first pair."""
        database, connection = self._database, self._connection
        if is_barred(database, connection, question, answer):
            raise LessonRefused(Objection.BARRED)
        columns: dict[str, Any] = {"by": by, "lesson": lesson}
        if formatting:  # no filter or reviewer sees a hidden link or a picture
            columns |= {"formatting": database.cipher.seal(formatting), "level": Level.HERE}
        pair = add_pair(
            database, connection, self._chat, Kind.TAUGHT, question, answer, self._actor, **columns
        )
        if lesson is None:
            lesson = pair.id
            connection.execute(update(pairs).filter_by(id=pair.id).values(lesson=lesson))
        self._added[pair.id] = replace(pair, lesson=lesson)
        return lesson

    def _remove(self, rows: Sequence[Row[Any]]) -> None:
        """With the copies of their answer that /good made in this chat."""
        if not rows:
            return
        by_its_teacher = exists().where(
            pair_authors.c.row == pairs.c.id,
            pair_authors.c.person.in_({row.reply_by for row in rows}),
        )
        same_reply = pairs.c.reply_key.in_({row.reply_key for row in rows})
        is_copy = self._here & (pairs.c.kind == Kind.GOOD) & same_reply & by_its_teacher
        ids = [row.id for row in rows]
        ids += self._connection.scalars(select(pairs.c.id).where(is_copy))
        for id_ in remove_pairs(self._database, self._connection, pairs.c.id.in_(ids)):
            if not self._added.pop(id_, None):
                self._removed.append(id_)

    def _clear_complaints(self, lesson: int, prompt_keys: Sequence[int], answer: Side) -> None:
        if not self._actor.is_admin:
            return
        reply_key = self._database.text_key(answer.text)
        marked_bad = delete(rejections).filter_by(chat=self._chat, reply_key=reply_key)
        self._connection.execute(
            marked_bad.where(rejections.c.prompt_key.in_([*prompt_keys, UNASKED]))
        )
        self._connection.execute(delete(reports).filter_by(chat=self._chat, lesson=lesson))


def _keeps_answer(draft: LessonDraft, lesson: Lesson) -> bool:
    is_same = draft.answer == lesson.answer and draft.formatting in (None, lesson.formatting)
    return draft.answer is None or is_same
