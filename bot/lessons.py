"""What admins do with a chat's lessons. Each function gives values, for any interface to show."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial

from bot.chat_pairs import is_plain_talk
from bot.formatting import Formatting
from bot.lesson_export import csv_lines
from bot.model_service import ModelService
from bot.worker import run_apart
from nlp.answers.titles import is_distinctive
from nlp.errors import NlpError
from nlp.query import ChatContext
from nlp.reply import Danger
from nlp.text.normalize import canonical, normalize
from storage.errors import LessonRefused, Objection
from storage.lessons import MOST_PHRASINGS, Taught
from storage.store import Store
from storage.values import Actor, LessonDraft, Turn

LONGEST_QUESTION, LONGEST_ANSWER = 1000, 4096
LARGEST_FILE = 10 << 20  # bytes
_PHRASINGS_A_STEP = 10
_SAME_QUESTION = 0.6  # cosine from which two questions with one short answer are one lesson
_COMMAND = re.compile(r"/\w+(?:@\w+)?(?:\s|$)")


class Flaw(StrEnum):
    EMPTY = "A lesson needs a question and an answer."
    TOO_LONG = "A question may have 1,000 characters, and an answer 4,096."
    UNFIT = "That holds a blocked word or a command, or is something that only an admin may teach."
    SELF_HARM = "Talk of self-harm always gets the caring reply, so it cannot be taught."


class UnfitLesson(NlpError):
    def __init__(self, flaw: Flaw) -> None:
        super().__init__(flaw.value)
        self.flaw = flaw


@dataclass(frozen=True, slots=True)
class NewLesson:
    questions: Sequence[str | Turn]  # the teacher's own text, or a logged message
    answer: str | None  # None keeps the lesson's
    formatting: Formatting | None = None  # None keeps the lesson's, if its answer stays the same
    lesson: int | None = None  # to change; else the one that has the question, or the answer

    @property
    def asked(self) -> list[str]:
        return [each if isinstance(each, str) else each.text for each in self.questions]


@dataclass(frozen=True, slots=True)
class Imported:
    lessons: int
    left_out: Counter[Flaw | Objection]
    unread: Counter[str] = field(default_factory=Counter)  # parts of the file, such as titles


class Lessons:
    def __init__(self, store: Store, service: ModelService) -> None:
        self._store, self._service = store, service

    async def teach(self, chat: str, teacher: Actor, new: Sequence[NewLesson]) -> list[Taught]:
        """Raises UnfitLesson before anything is stored, or LessonRefused."""
        for lesson in new:
            if flaw := await self._flaw(lesson, teacher):
                raise UnfitLesson(flaw)
        taught, settled = [], set[int]()
        for lesson in new:
            if not teacher.is_admin:
                await self._refuse_rival(chat, teacher, lesson)
            joined = await self._joining(chat, teacher, lesson)
            taught.append(await self._store_lesson(chat, teacher, joined, settled))
        return taught

    async def unteach(self, chat: str, actor: Actor, lesson: int) -> None:
        """Raises LessonRefused."""
        await self._service.chats.apply(
            chat, await self._store.lessons.unteach(chat, actor, lesson)
        )

    async def edit(
        self, chat: str, admin: Actor, number: int, questions: Sequence[str], answer: str
    ) -> None:
        """Phrasings that stay keep their authors. Raises UnfitLesson or LessonRefused."""
        if not (lesson := await self._store.lessons.get(chat, number)):
            raise LessonRefused(Objection.NO_SUCH_LESSON)
        if not questions:
            raise UnfitLesson(Flaw.EMPTY)
        known = set(map(canonical, lesson.questions))
        new = [question for question in questions if canonical(question) not in known]
        changed = None if answer == lesson.answer else answer
        await self.teach(chat, admin, [NewLesson(new, changed, lesson=number)])
        change = await self._store.lessons.keep_phrasings(chat, admin, number, questions)
        await self._service.chats.apply(chat, change)

    async def copy(self, source: str, lesson: int, target: str, owner: Actor) -> None:
        await self._service.chats.apply(
            target, await self._store.lessons.copy(source, lesson, target, owner)
        )

    async def search(self, chat: str, text: str) -> list[int]:
        """The numbers of those that hold every word of the text, newest first."""
        wanted, found = normalize(text).split(), []
        async for lesson in self._store.lessons.every(chat):
            content = normalize("\n".join([*lesson.questions, lesson.answer]))
            if all(word in content for word in wanted):
                found.append(lesson.id)
        return found[::-1]

    async def import_file(self, chat: str, admin: Actor, name: str, content: bytes) -> Imported:
        """Adds to the chat's lessons, and replaces those with the same question."""
        rows, unread = await run_apart(_read_file, name, content)
        done = await self.add_many(chat, admin, (NewLesson(*row) for row in rows))
        return replace(done, unread=unread)

    async def add_many(self, chat: str, admin: Actor, new: Iterable[NewLesson]) -> Imported:
        """One that cannot be taught is counted and left out."""
        left_out, settled = Counter[Flaw | Objection](), set[int]()
        for lesson in (part for whole in new for part in _in_parts(whole, MOST_PHRASINGS)):
            if flaw := await self._flaw(lesson, admin):
                left_out[flaw] += 1
                continue
            number = None
            for part in _in_parts(lesson, _PHRASINGS_A_STEP):
                try:
                    part = replace(part, lesson=number)
                    number = (await self._store_lesson(chat, admin, part, settled)).lesson.id
                except LessonRefused as refusal:
                    left_out[refusal.objection] += 1
        return Imported(len(settled), left_out)

    async def export_file(self, chat: str) -> bytes:
        """As CSV that import_file reads, oldest first."""
        lessons = [lesson async for lesson in self._store.lessons.every(chat)]
        return b"".join(await self._service.threads.collect_aside(csv_lines(lessons)))

    async def _store_lesson(
        self, chat: str, teacher: Actor, new: NewLesson, settled: set[int]
    ) -> Taught:
        if settled:
            await self._store.database.priority.give_way()
        (taught,), change = await self._store.lessons.teach(chat, teacher, [_draft(new)], settled)
        await self._service.chats.apply(chat, change)
        return taught

    async def _flaw(self, lesson: NewLesson, teacher: Actor) -> Flaw | None:
        flaws = await self._service.threads.collect_aside(self._flaws(lesson, teacher))
        return min(filter(None, flaws), key=list(Flaw).index, default=None)

    def _flaws(self, lesson: NewLesson, teacher: Actor) -> Iterator[Flaw | None]:
        """Text by text, since a lesson may have many."""
        responder = self._service.responder
        answers = [] if lesson.answer is None else [lesson.answer]
        texts = [*lesson.asked, *answers]
        if not all(map(str.strip, texts)) or (lesson.lesson is None and len(texts) < 2):
            yield Flaw.EMPTY
        is_long = any(len(question) > LONGEST_QUESTION for question in lesson.asked)
        if is_long or len(lesson.answer or "") > LONGEST_ANSWER:
            yield Flaw.TOO_LONG
            return
        links = [span.url for span in lesson.formatting.spans] if lesson.formatting else []
        if not teacher.is_admin and (any(links) or not all(map(is_plain_talk, answers))):
            yield Flaw.UNFIT
        for text in texts + links:
            is_unfit = _COMMAND.match(text) or responder.gate.blocklist.blocks(text)
            yield Flaw.UNFIT if is_unfit else None
        for text in lesson.asked if teacher.is_admin else texts:
            (risk,) = responder.danger.assess_texts([text])
            if risk.danger is Danger.SELF_HARM and text not in answers:
                yield Flaw.SELF_HARM
                return
            yield (
                Flaw.UNFIT if (risk.danger or risk.is_offensive) and not teacher.is_admin else None
            )

    async def _refuse_rival(self, chat: str, member: Actor, lesson: NewLesson) -> None:
        """A member cannot take over someone's answer by teaching a rewording of its question."""
        revision = (await self._store.people.membership(chat, member.id)).revision
        held, responder = await self._service.pairs_of(chat, revision), self._service.responder
        person = self._store.database.person(member.id)

        def is_taken(question: str) -> bool:
            query = responder.read([question], ChatContext(lessons=held.lessons))
            if not (reply := responder.answers.sure_reply(query)):
                return False
            row = reply.pairs[0].row
            return row is None or held.by_id[row].by != person

        if await self._service.threads.run(lambda: any(map(is_taken, lesson.asked))):
            raise LessonRefused(Objection.SOMEONE_ELSES)

    async def _joining(self, chat: str, teacher: Actor, new: NewLesson) -> NewLesson:
        """A new question with the answer of an existing lesson becomes a phrasing of that."""
        lessons, has_extras = self._store.lessons, new.formatting not in (None, Formatting())
        if new.lesson or not new.answer or has_extras or not teacher.is_admin:
            return new
        same = [
            each for each in await lessons.with_answer(chat, new.answer, 5) if not each.formatting
        ]
        same = [each for each in same if len(each.questions) < MOST_PHRASINGS]
        if not same or await lessons.with_question(chat, new.asked[0]):
            return new
        if not is_distinctive(new.answer):
            titles = [new.asked[0], *(each.questions[0] for each in same)]
            asked, *known = await self._service.threads.run_aside(
                partial(self._service.models.embedder.read, titles)
            )
            alike = [asked.vector @ title.vector >= _SAME_QUESTION for title in known]
            same = [each for each, is_alike in zip(same, alike, strict=True) if is_alike]
        return replace(new, lesson=same[0].id) if same else new


def _in_parts(lesson: NewLesson, most: int) -> list[NewLesson]:
    starts = range(0, max(1, len(lesson.questions)), most)
    return [replace(lesson, questions=lesson.questions[start : start + most]) for start in starts]


def _read_file(name: str, content: bytes) -> tuple[list[tuple[list[str], str]], Counter[str]]:
    from nlp.corpus.answer_files import read_answers  # only the worker needs the file readers

    return read_answers(name, content)


def _draft(new: NewLesson) -> LessonDraft:
    questions = [each if isinstance(each, str) else each.id for each in new.questions]
    formatting = None if new.formatting is None else new.formatting.encode()
    return LessonDraft(questions, new.answer, formatting, new.lesson)
