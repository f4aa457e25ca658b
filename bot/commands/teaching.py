"""/teach and /unteach."""

import re
from collections.abc import Sequence

from bot.commands.call import Call, Refusal, lesson_number, short
from bot.events import Button, Media, Quote, Response, Span, Upload
from bot.formatting import Formatting, within
from bot.lessons import LARGEST_FILE, LONGEST_QUESTION, Flaw, NewLesson, UnfitLesson
from nlp.errors import NlpError
from nlp.reply import HIDDEN_TITLE, Origin
from storage.errors import LessonRefused, Objection
from storage.lessons import Taught
from storage.values import Actor, Level, Turn

CONFIRM = "/teach !"  # a button's command: teach the line in the message that it is under
_NEXT_LESSON = re.compile(r"\n[ \t]*[/／]teach(?:@\w+)?[ \t]+", re.I)
_BAR = re.compile("[|｜丨]")
_LONGEST_CONFIRMED = 3500  # so that the line fits one message
_PHRASES: dict[Flaw | Objection, str] = {
    Flaw.EMPTY: "teach-usage",
    Flaw.TOO_LONG: "teach-long",
    Flaw.UNFIT: "teach-refused",
    Flaw.SELF_HARM: "teach-self-harm",
    Objection.NO_SUCH_LESSON: "no-such-lesson",
    Objection.SOMEONE_ELSES: "lesson-of-another",
    Objection.NO_CONSENT: "teach-not-yours",
    Objection.TOO_MANY_PHRASINGS: "teach-full",
    Objection.BARRED: "teach-refused",
}


async def teach(call: Call) -> Response:
    teacher, message = await call.actor(), call.message
    if not (teacher.is_admin or call.membership.settings.open_teaching):
        return call.say("admins-only")
    upload = message.upload or (message.quote and message.quote.upload)
    if upload and not call.argument:
        if (
            message.quote
            and not message.upload
            and not (message.quote.from_myna or _is_own(call, message.quote))
        ):
            return call.say("teach-not-yours")
        return await _import(call, teacher, upload)
    try:
        taught = await call.services.lessons.teach(
            call.chat, teacher, await _lessons(call, teacher)
        )
    except UnfitLesson as error:
        return call.say(_PHRASES[error.flaw], most=LONGEST_QUESTION)
    except LessonRefused as error:
        return call.say(_PHRASES[error.objection])
    if len(taught) > 1:
        numbers = ", ".join(map(str, dict.fromkeys(each.lesson.id for each in taught)))
        return call.say("taught-several", numbers=numbers)
    return _confirmation(call, taught[0])


def _confirmation(call: Call, taught: Taught) -> Response:
    lesson, before = taught.lesson, taught.before
    if before and before.answer != lesson.answer:
        title, old = short(lesson.questions[0]), short(before.answer, 1000)
        return call.say("taught-change", id=lesson.id, title=title, old=old)
    if before and len(lesson.questions) > len(before.questions):
        return call.say("taught-phrasing", id=lesson.id, title=short(lesson.questions[0]))
    return call.say("taught-one", id=lesson.id)


async def _lessons(call: Call, teacher: Actor) -> list[NewLesson]:
    text, spans, quote = call.argument, call.argument_spans, call.message.quote
    if f"/teach {text}" == CONFIRM and quote and quote.from_myna:
        text, spans = quote.text.partition("\n/teach ")[2], ()
    if not _BAR.search(text):
        if not (quote and text):
            raise Refusal(call.say("teach-usage"))
        return [await _answering(call, quote, text, Formatting(spans, call.message.media))]
    lessons, start = [], 0
    for following in [*_NEXT_LESSON.finditer(text), None]:
        end = following.start() if following else len(text)
        lessons.append(_line(call, text[start:end], within(spans, start, end)))
        start = following.end() if following else end
    return lessons


def _line(call: Call, line: str, spans: Sequence[Span]) -> NewLesson:
    """question | answer, where either may be #N for lesson N."""
    if not (bar := _BAR.search(line)):
        raise Refusal(call.say("teach-usage"))
    question, answer = line[: bar.start()].strip(), line[bar.end() :].strip()
    if answer.startswith("#") and (number := lesson_number(answer)):
        return NewLesson([question], None, lesson=number)
    start = line.index(answer, bar.end())
    formatting = Formatting(within(spans, start, start + len(answer)), call.message.media)
    if not answer and (quote := call.message.quote) and not formatting.media:
        answer, formatting = _quoted_answer(call, quote)
    if not answer and formatting.media:
        answer, formatting = _stand_in(formatting.media, question)
    if question.startswith("#") and (number := lesson_number(question)):
        return NewLesson([], answer, formatting, number)
    return NewLesson([question], answer, formatting)


def _is_own(call: Call, quote: Quote) -> bool:
    return bool(quote.sender and quote.sender.id == call.person.id and not quote.forwarded)


def _quoted_answer(call: Call, quote: Quote) -> tuple[str, Formatting]:
    if not _is_own(call, quote):
        raise Refusal(call.say("teach-not-yours"))
    return quote.text, Formatting(quote.spans, quote.media)


def _stand_in(media: Media, question: str) -> tuple[str, Formatting]:
    return f"[{media.kind}: {short(question)}]", Formatting((), media, is_media_alone=True)


async def _answering(call: Call, quote: Quote, answer: str, formatting: Formatting) -> NewLesson:
    """/teach answer, as a reply to a question or to the bot's answer to one."""
    turn = await call.store.log.find(call.chat, quote.id)
    if turn and turn.origin:
        if turn.lesson and await call.store.lessons.get(call.chat, turn.lesson):
            return NewLesson([], answer, formatting, turn.lesson)
        if turn.origin == Origin.FILE and turn.reference and turn.matched != HIDDEN_TITLE:
            return NewLesson([turn.matched], answer, formatting)  # a lesson comes before a file
        turn = await call.services.learner.prompt_of(turn)
    if turn and _may_be_taught(call, turn):
        return NewLesson([turn], answer, formatting)
    if _is_own(call, quote) and not turn:
        return NewLesson([quote.text.strip()], answer, formatting)
    question = turn.text if turn else "" if quote.from_myna else quote.text
    raise Refusal(_ask_to_confirm(call, question, answer, formatting))


def _may_be_taught(call: Call, turn: Turn) -> bool:
    is_own = turn.person == call.store.database.person(call.person.id)
    return turn.level >= (Level.OFF if is_own else Level.HERE)


def _ask_to_confirm(call: Call, question: str, answer: str, formatting: Formatting) -> Response:
    """Nothing of the asker's is stored. The teacher may take the question as their own."""
    question = " ".join(_BAR.sub(" ", question).split())
    is_unfit = call.services.model_service.responder.gate.blocklist.blocks(f"{question} {answer}")
    if not question or is_unfit or len(question + answer) > _LONGEST_CONFIRMED:
        return call.say("teach-not-yours")
    text = call.text("teach-confirm") + f"\n/teach {question} | {answer}"
    button = Button(call.text("button-teach"), CONFIRM)
    return Response(text, buttons=(button,) if formatting == Formatting() else ())


async def _import(call: Call, teacher: Actor, upload: Upload) -> Response:
    if not teacher.is_admin:
        return call.say("admins-only")
    if upload.size > LARGEST_FILE:
        return call.say("upload-large", most=LARGEST_FILE >> 20)
    try:
        content = await upload.read()
        done = await call.services.lessons.import_file(call.chat, teacher, upload.name, content)
    except NlpError as error:
        return call.say("upload-unread", cause=error)
    lines = [call.text("uploaded", count=done.lessons)]
    for reason, count in done.left_out.most_common():
        why = call.text(_PHRASES[reason], most=LONGEST_QUESTION)
        lines.append(call.text("upload-left-out", count=count, why=why))
    lines += [call.text("upload-left-out", count=n, why=why) for why, n in done.unread.items()]
    return Response("\n".join(lines))


async def unteach(call: Call) -> Response:
    actor, number, lessons = await call.actor(), lesson_number(call.argument), call.store.lessons
    lesson = await lessons.get(call.chat, number) if number else None
    if lesson := lesson or await lessons.with_question(call.chat, call.argument):
        try:
            await call.services.lessons.unteach(call.chat, actor, lesson.id)
        except LessonRefused:
            return call.say("admins-only")
    elif not (number and await call.store.pairs.remove_talk(call.chat, number, actor)):
        return call.say("unteach-missing")
    return call.say("untaught")
