"""Teaching the bot answers for one chat."""

import re

from bot.commands.call import Call, Refusal
from bot.events import Response
from nlp.text.normalize import gist

_LONGEST_QUESTION = 1000
_PAGE, _SHOWN = 20, 60


async def teach(call: Call) -> Response:
    teacher = call.person.id
    if not call.standing.settings.open_teaching and not await call.is_admin():
        return call.say("admins-only")
    question, answer, turn = await _lesson(call)
    if not question or not answer:
        return call.say("teach-usage")
    if len(question) > _LONGEST_QUESTION:
        return call.say("teach-long", most=_LONGEST_QUESTION)
    if not call.services.learner.may_learn(question, answer):
        return call.say("teach-refused")
    pair = await call.store.pairs.teach(call.chat, teacher, turn or question, answer)
    if pair is None:
        return call.say("teach-not-yours" if turn else "teach-refused")
    await call.services.mind.remember(call.chat, pair)
    return call.say("taught-one", id=pair.id)


async def _lesson(call: Call) -> tuple[str, str, int | None]:
    """The question, the answer, and the question's turn if it comes from the log."""
    parts = [part.strip() for part in re.split("[|｜丨]", call.argument, maxsplit=1)]
    quote = call.message.quote
    if len(parts) == 2:
        return parts[0], parts[1], None
    if quote is None or not parts[0]:
        return "", "", None
    turn = await call.store.log.find(call.chat, quote.id)
    if turn and turn.origin:  # correcting the bot: the question is the one that it answered
        turn = await call.services.learner.prompt_of(turn)
    if turn:
        return turn.text, parts[0], turn.id
    if quote.sender and quote.sender.id == call.person.id and not quote.forwarded:
        return quote.text.strip(), parts[0], None
    raise Refusal(call.say("teach-not-yours"))


async def taught(call: Call) -> Response:
    lessons = (await call.store.pairs.taught(call.chat))[::-1]
    if not lessons:
        return call.say("taught-none")
    pages = -(-len(lessons) // _PAGE)
    page = min(pages, max(1, _number(call.argument) or 1))
    lines = (
        f"{lesson.id}. {_short(lesson.prompt)} → {_short(lesson.reply)}"
        for lesson in lessons[(page - 1) * _PAGE : page * _PAGE]
    )
    return call.say("taught-list", page=page, pages=pages, lessons="\n".join(lines))


async def unteach(call: Call) -> Response:
    person, number = call.store.database.person(call.person.id), _number(call.argument)
    lessons = await call.store.pairs.taught(call.chat)
    named = [lesson for lesson in lessons if lesson.id == number] or [
        lesson for lesson in lessons if gist(lesson.prompt) == gist(call.argument)
    ]
    if any(lesson.by != person for lesson in named) and not await call.is_admin():
        return call.say("admins-only")
    removed = await call.store.pairs.unteach(call.chat, [lesson.id for lesson in named])
    return call.say("untaught" if removed else "unteach-missing")


def _number(text: str) -> int | None:
    found = re.fullmatch(r"#?(\d{1,15})\.?", text)
    return int(found[1]) if found else None


def _short(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _SHOWN else line[: _SHOWN - 1] + "…"
