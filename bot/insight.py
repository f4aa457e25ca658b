"""What admins look at to improve the bot. Each function gives values, for any interface to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bot.commands.call import Services
from nlp.index.groups import like_ones
from nlp.query import ChatContext, Query
from nlp.reply import Reply
from nlp.responder import Responder
from storage.usage import Miss, MissKind

_MISSES_READ = 500  # the newest
_CHECKED = 10  # wordings of one question, for whether a lesson has come to answer them
_ALIKE = 0.8  # cosine of two questions


@dataclass(frozen=True, slots=True)
class Missed:
    """Like questions that got no answer, an offer or a thumb down."""

    turns: list[int]
    texts: list[str]
    shown: list[int]  # the turns with the first text, and those that were marked bad
    kinds: set[MissKind]
    nearest: str  # the title of a lesson that it may be another way of asking
    lesson: int | None


async def missed(services: Services, chat: str, most: int) -> list[Missed]:
    """The commonest first. One that a lesson has come to answer is left out."""
    service, store = services.model_service, services.store
    misses = await store.usage.misses(chat, _MISSES_READ)
    held = await service.pairs_of(chat, (await store.people.membership(chat, None)).revision)
    responder = service.responder

    def grouped() -> list[list[Miss]]:
        readings = responder.models.encoder.read([miss.text for miss in misses])
        return [[misses[place] for place in group] for group in like_ones(readings, _ALIKE)]

    def described(group: list[Miss]) -> Missed | None:
        texts = list(dict.fromkeys(miss.text for miss in group))[:_CHECKED]
        context = ChatContext(held.lessons)
        replies = {text: responder.answer(responder.read([text], context)) for text in texts}
        answered = {text for text, reply in replies.items() if reply and reply.origin.is_answer}
        group = [m for m in group if m.text not in answered or m.kind is MissKind.DISLIKED]
        if not group:
            return None
        texts, reply = list(dict.fromkeys(m.text for m in group)), replies.get(group[0].text)
        shown = [m.turn for m in group if m.text == texts[0] or m.kind is MissKind.DISLIKED]
        row = reply.pairs[0].row if reply and reply.pairs else None
        lesson = held.by_id[row].lesson if row in held.by_id else None
        title = held.title_of(lesson).prompt if lesson else ""
        return Missed(
            [miss.turn for miss in group], texts, shown, {m.kind for m in group}, title, lesson
        )

    found: list[Missed] = []
    for group in sorted(await service.run(grouped), key=len, reverse=True):
        if len(found) < most and (each := await service.run(partial(described, group))):
            found.append(each)
    return found


async def try_reply(
    services: Services, chat: str | None, history: Sequence[str]
) -> tuple[Query, Reply]:
    """As in that chat, or in one that has learned nothing. Nothing is logged."""
    service, store = services.model_service, services.store
    membership = await store.people.membership(chat or "", None)
    held = await service.pairs_of(chat or "", membership.revision)
    rejected = await store.complaints.rejected(chat or "", history[-1], is_logged=True)
    context = ChatContext(
        held.lessons,
        held.talk,
        lambda text, origin: rejected.holds(text, needs_admin=origin.is_answer),
        answers_only=membership.settings.answers_only,
    )

    def stages(responder: Responder) -> tuple[Query, Reply]:
        query = responder.read(history, context)
        return query, responder.answer(query) or responder.talk(query)

    return await service.run(partial(stages, service.responder))
