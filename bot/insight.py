"""What admins look at to improve the bot. Each function gives values, for any interface to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bot.commands.call import Services
from bot.lessons import LONGEST_QUESTION
from nlp.index.groups import like_ones
from nlp.query import ChatContext, Query
from nlp.reply import Reply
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
    responder, threads = service.responder, service.threads

    def answered_now(text: str) -> Reply | None:
        return responder.answer(responder.read([text], ChatContext(held.lessons)))

    async def described(group: list[Miss]) -> Missed | None:
        texts = list(dict.fromkeys(miss.text for miss in group))[:_CHECKED]
        found = await threads.collect(answered_now(text[:LONGEST_QUESTION]) for text in texts)
        replies = dict(zip(texts, found, strict=True))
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

    read = responder.models.encoder.read
    readings = await threads.collect_aside(read([miss.text])[0] for miss in misses)
    groups = await threads.run_aside(partial(like_ones, readings, _ALIKE))
    listed: list[Missed] = []
    for places in sorted(groups, key=len, reverse=True):
        await store.database.priority.give_way()
        if len(listed) < most and (each := await described([misses[place] for place in places])):
            listed.append(each)
    return listed


async def try_reply(
    services: Services, chat: str | None, history: Sequence[str]
) -> tuple[Query, Reply]:
    """As in that chat, or in one that has learned nothing. Nothing is logged."""
    service, store = services.model_service, services.store
    membership = await store.people.membership(chat or "", None)
    held = await service.pairs_of(chat or "", membership.revision)
    rejected = await store.complaints.rejected(chat or "", history[-1])
    context = ChatContext(
        held.lessons,
        held.talk,
        lambda text, origin: rejected.holds(text, needs_admin=origin.is_answer),
        answers_only=membership.settings.answers_only,
    )
    query, reply = await service.first_stages(service.responder, history, context, False)
    assert reply
    return query, reply
