"""/taught and /missed: what a chat has learned, and what it could not answer."""

import re
from collections.abc import Sequence

from bot import insight
from bot.chat_pairs import is_plain_talk
from bot.commands.call import Call, Refusal, lesson_number, short
from bot.events import Attachment, Response
from bot.formatting import Formatting, shifted
from storage.values import Lesson, Report

_PAGE, _REPORTS = 20, 10
_TALK = re.compile(r"talk(?: (\d{1,9}))?")


async def taught(call: Call) -> Response:
    argument, number = call.argument, lesson_number(call.argument)
    if not argument or (number and not argument.startswith("#")):
        return await _page(call, number or 1)
    if number:
        return await _one(call, number)
    if talk := _TALK.fullmatch(argument.lower()):
        return await _talk(call, int(talk[1] or 1))
    if argument.lower() == "export":
        await _require_admin(call)
        content = await call.services.lessons.export_file(call.chat)
        return Response(call.text("exported"), attachment=Attachment("lessons.csv", content))
    if argument.lower() == "dismiss":
        await _require_admin(call)
        await call.store.complaints.dismiss_reports(call.chat)
        return call.say("reports-dismissed")
    found = await call.services.lessons.search(call.chat, argument.strip('"“”'))
    if len(found) == 1:
        return await _one(call, found[0])
    shown = await call.store.lessons.with_numbers(call.chat, found[:_PAGE])
    return call.say("taught-found", count=len(found), lessons=_lines(shown))


async def missed(call: Call) -> Response:
    await _require_admin(call)
    if not (found := await insight.missed(call.services, call.chat, _REPORTS)):
        return call.say("missed-none")
    blocklist = call.services.model_service.responder.gate.blocklist
    lines = (
        f"×{len(each.turns)} {short(each.texts[0], 120)}"
        for each in found
        if is_plain_talk(each.texts[0]) and not blocklist.blocks(each.texts[0])
    )
    return call.say("missed", lines="\n".join(lines))


async def _page(call: Call, page: int) -> Response:
    page, pages = _within_pages(page, await call.store.lessons.count(call.chat))
    lessons = await call.store.lessons.newest(call.chat, (page - 1) * _PAGE, _PAGE)
    text = call.text("taught-none")
    if lessons:
        text = call.text("taught-list", page=page, pages=pages, lessons=_lines(lessons))
    if not call.message.chat.private:
        text += call.text("taught-group")
    reports = await call.store.complaints.reports(call.chat, _REPORTS)
    if reports and await call.is_admin():
        text += call.text("reports", reports="\n".join(map(_report, reports)))
    return Response(text)


def _report(report: Report) -> str:
    name = f"#{report.lesson}" if report.lesson else report.reference
    return f"{name} {short(report.title)} ×{report.people}"


async def _one(call: Call, number: int) -> Response:
    if not (lesson := await call.store.lessons.get(call.chat, number)):
        return call.say("no-such-lesson")
    questions = "\n".join(f"• {question}" for question in lesson.questions)
    opening = call.text("lesson", id=lesson.id, questions=questions)
    formatting = Formatting.decode(lesson.formatting)
    text = opening + lesson.answer + call.text("lesson-help", id=lesson.id)
    return Response(text, shifted(formatting.spans, len(opening)), media=formatting.media)


async def _talk(call: Call, page: int) -> Response:
    await _require_admin(call)
    if not (ids := (await call.store.pairs.ids_of_talk(call.chat))[::-1]):
        return call.say("talk-none")
    page, pages = _within_pages(page, len(ids))
    shown = reversed(await call.store.pairs.with_ids(ids[(page - 1) * _PAGE : page * _PAGE]))
    lines = (f"{pair.id}. {short(pair.prompt)} → {short(pair.reply)}" for pair in shown)
    return call.say("talk-list", page=page, pages=pages, lines="\n".join(lines))


async def _require_admin(call: Call) -> None:
    if not await call.is_admin():
        raise Refusal(call.say("admins-only"))


def _within_pages(page: int, count: int) -> tuple[int, int]:
    pages = max(1, -(-count // _PAGE))
    return min(pages, max(1, page)), pages


def _lines(lessons: Sequence[Lesson]) -> str:
    def line(lesson: Lesson) -> str:
        title, *others = lesson.questions
        more = f" (+{len(others)})" if others else ""
        return f"{lesson.id}. {short(title)}{more} → {short(lesson.answer)}"

    return "\n".join(map(line, lessons))
