"""From a message that is no command to the bot's reply: log it, ask the stages, log the reply."""

import asyncio
import json
import random
from dataclasses import asdict, replace
from functools import partial
from itertools import pairwise

from bot import llm
from bot.chat_pairs import ChatPairs, is_plain_talk
from bot.commands.call import Call, Services
from bot.commands.consent import consent_question, llm_question
from bot.events import Button, Message, Response, Span
from bot.formatting import Formatting, shifted
from bot.phrases import language_for, reader_language
from bot.skills import Skills
from nlp.answers.offers import shown_title
from nlp.facts import MOST_FACTS, Fact
from nlp.query import ChatContext, Query, Tone
from nlp.reply import Danger, Origin, Reply
from nlp.responder import Responder
from nlp.text.cues import is_question
from nlp.text.ellipsis import is_about_the_bot
from nlp.text.language import language_of
from storage.log import Heard
from storage.usage import MissKind, Use
from storage.values import Ingredients, Level, Pair, Said, Turn

_PLEASANTRY = 3  # words, as in "what's up?"
_SURE_ENOUGH_TO_JOIN_IN = 0.75
_NOT_WORTH_JOINING_IN = (Origin.FALLBACK, Origin.OFFER, Origin.GENERIC, Origin.MEMORY)
_NO_ANSWER = (Origin.FALLBACK, Origin.GENERIC, Origin.GENERATED, Origin.LLM)
# Few at once, so that a sent reply is recorded without queueing behind a whole backlog.
_AT_ONCE = 8
_BUTTON_LETTERS = 60


class Replier:
    def __init__(self, services: Services, skills: Skills) -> None:
        self._services, self._skills = services, skills
        self._store, self._service = services.store, services.model_service
        self._at_once = asyncio.Semaphore(_AT_ONCE)

    async def respond(self, call: Call) -> Response | None:
        message = call.message
        async with self._at_once:
            heard = await self._store.log.hear(_said(call))
        turn, context = heard.turn, _context(message, heard)
        # Handled before, by a process that was then stopped.
        if turn and not heard.is_new and (said := await self._store.log.reply_to(turn.id)):
            return Response(said.text, turn=said.id)
        await self._learn(message, heard, context)
        if not self._considers(call):
            return None
        held = await self._service.pairs_of(message.chat.id, call.membership.revision)
        responder, asks_skills = self._service.responder, bool(self._skills) and message.addressed
        chat = _chat_context(call, held, heard, await self._facts(call, heard, bool(context)))
        history = [*(earlier.text for earlier in context), message.text]
        query, reply = await self._service.first_stages(responder, history, chat, asks_skills)
        if asks_skills and (reply is None or reply.origin in (Origin.FALLBACK, Origin.OFFER)):
            reply = await self._skill_reply(responder, query, message) or reply
        reply = reply or await self._service.threads.run(partial(responder.talk, query))
        if not (message.addressed or _is_worth_saying_unasked(reply, chat)):
            return None
        read, question = [*context[-1:], turn], None
        if turn and self._wants_llm(call, query, reply):
            if not self._may_ask_llm(call):
                question = await self._ask_about_llm(call)
            elif written := await self._llm_reply(
                responder, query, sent := llm.own_conversation(context, turn)
            ):
                reply, read = written, list(sent)
        pairs = _personal_pairs(reply, held)
        ingredients = _ingredients(reply, pairs, responder, read)
        said_id = await self._log_reply(message, turn, query, reply, ingredients, pairs)
        await self._remember(message, query)
        then = await self._meet(call, reply)
        then = replace(then, then=question) if then else question
        return replace(_response(message, reply, pairs), turn=said_id, then=then)

    def _wants_llm(self, call: Call, query: Query, reply: Reply) -> bool:
        is_on = self._services.settings.llm.base_url and call.membership.llm != llm.REFUSED
        is_their_own = call.message.addressed and not call.message.forwarded
        return bool(is_on) and is_their_own and llm.could_do_better(query, reply)

    def _may_ask_llm(self, call: Call) -> bool:
        return self._services.settings.llm.outside_host in ("", call.membership.llm)

    async def _ask_about_llm(self, call: Call) -> Response:
        """Once: until they say yes, it counts as no."""
        await self._store.people.set_llm(call.chat, call.person.id, llm.REFUSED)
        return llm_question(call)

    async def _llm_reply(
        self, responder: Responder, query: Query, turns: list[Turn]
    ) -> Reply | None:
        settings = self._services.settings
        if not await self._store.usage.take_llm_call(settings.llm.daily_limit):
            return None
        text = await llm.ask(settings, turns, query.language)
        if not (
            text and is_plain_talk(text) and responder.gate.passes(text, Origin.LLM, query.chat)
        ):
            return None
        (risk,) = await self._service.threads.run_aside(
            partial(responder.danger.assess_texts, [text])
        )
        return None if risk.is_offensive else Reply(text, Origin.LLM, 1.0)

    async def _learn(self, message: Message, heard: Heard, context: list[Turn]) -> None:
        learner = self._services.learner
        if not message.chat.private:
            await learner.overhear(message, heard.turn, heard.quoted)
        if message.sender and heard.turn and context:
            await learner.answered(message.chat.id, message.sender.actor(), context, heard.turn)

    def _considers(self, call: Call) -> bool:
        settings = call.membership.settings
        return call.message.addressed or settings.answers_only or random.random() < settings.join_in

    async def _facts(self, call: Call, heard: Heard, has_context: bool) -> list[Fact]:
        lasting = [each.fact for each in heard.memories if each.is_kept or has_context]
        if len(lasting) < len(heard.memories):
            await self._store.memories.lapse(call.chat, call.person.id)
        return [Fact(**json.loads(fact)) for fact in lasting]

    async def _skill_reply(
        self, responder: Responder, query: Query, message: Message
    ) -> Reply | None:
        async for text in self._skills.answers(message):
            if responder.gate.passes(text, Origin.SKILL, query.chat):
                return Reply(text, Origin.SKILL, 1.0)
        return None

    async def _log_reply(
        self,
        message: Message,
        turn: Turn | None,
        query: Query,
        reply: Reply,
        ingredients: Ingredients,
        pairs: list[Pair],
    ) -> int:
        is_one_pair = len(reply.pairs) == 1 and reply.origin is not Origin.OFFER
        return await self._store.log.say(
            message.chat.id,
            message.chat.thread,
            turn,
            reply.text,
            ingredients,
            origin=reply.origin,
            confidence=reply.confidence,
            reference=str(reply.pairs[0]) if is_one_pair else "",
            lesson=pairs[0].lesson if is_one_pair and pairs else None,
            matched=reply.matched,
            use=_use(query, reply),
        )

    async def _remember(self, message: Message, query: Query) -> None:
        is_their_own = message.addressed and not (message.forwarded or query.chat.answers_only)
        if query.told and message.sender and is_their_own:
            told = {fact.key: json.dumps(asdict(fact)) for fact in query.told}
            await self._store.memories.remember(
                message.chat.id, message.sender.id, told, MOST_FACTS
            )

    async def _meet(self, call: Call, reply: Reply) -> Response | None:
        """Note the person's language and, at their first private message, ask about learning."""
        message, membership = call.message, call.membership
        if message.sender is None or not message.addressed:
            return None
        ask = message.chat.private and not membership.asked and reply.origin is not Origin.SAFETY
        usual = language_for(membership.language) or call.language
        language = language_of(message.text[:200], usual)
        if ask or language != membership.language:
            asked = membership.asked or ask
            await self._store.people.note(message.chat.id, message.sender.id, language, asked)
        return consent_question(call) if ask else None


def _said(call: Call) -> Said:
    message = call.message
    return Said(
        message.chat.id,
        message.sender.id if message.sender else None,
        message.id,
        message.text,
        message.chat.thread,
        message.quote.id if message.quote else "",
        message.addressed,
        message.forwarded,
        is_logged=message.addressed or call.membership.level > Level.OFF,
    )


def _context(message: Message, heard: Heard) -> list[Turn]:
    """The earlier turns, the person's and the bot's by turns, ending with the bot's."""
    if not (message.addressed and message.sender):
        return []
    exchanges = (two for two in pairwise(heard.recent) if two[1].answers == two[0].id)
    context, quoted = [turn for two in exchanges for turn in two], heard.quoted
    return [quoted] if quoted and quoted.origin and quoted not in context[-1:] else context


def _chat_context(call: Call, held: ChatPairs, heard: Heard, facts: list[Fact]) -> ChatContext:
    message, membership = call.message, call.membership

    def is_rejected(text: str, origin: Origin) -> bool:
        return heard.rejected.holds(text, needs_admin=origin.is_answer and not message.chat.private)

    locale = message.sender.locale if message.sender else ""
    return ChatContext(
        held.lessons,
        held.talk,
        is_rejected,
        language_for(membership.language) or reader_language(membership, locale),
        may_generate=heard.turn is not None,
        answers_only=membership.settings.answers_only,
        facts=facts,
    )


def _is_worth_saying_unasked(reply: Reply, chat: ChatContext) -> bool:
    if reply.origin is Origin.SAFETY:
        return reply.danger is Danger.SELF_HARM and not chat.answers_only
    return reply.origin not in _NOT_WORTH_JOINING_IN and reply.confidence >= _SURE_ENOUGH_TO_JOIN_IN


def _use(query: Query, reply: Reply) -> Use:
    """Small talk in reply to a question counts as a miss: an admin may have an answer for it."""
    miss = None
    if reply.origin is Origin.OFFER:
        miss = MissKind.OFFERED
    elif is_question(query.text) and query.risk.tone < Tone.GUARDED and _dodges(query, reply):
        miss = MissKind.UNANSWERED
    return Use(not miss and reply.origin is not Origin.FALLBACK, query.reading.mood, miss)


def _dodges(query: Query, reply: Reply) -> bool:
    """The starter can answer "how are you?", but has only a shrug for the wifi password."""
    if reply.origin is Origin.STARTER:
        return len(query.reading.words) > _PLEASANTRY and not is_about_the_bot(query.text)
    return reply.origin in _NO_ANSWER


def _personal_pairs(reply: Reply, held: ChatPairs) -> list[Pair]:
    """Those of this chat that the reply shows, and after them the titles of their lessons."""
    pairs = [held.by_id[id_.row] for id_ in reply.pairs if id_.row in held.by_id]
    return pairs + [held.title_of(pair.lesson) for pair in pairs if pair.lesson]


def _ingredients(
    reply: Reply, pairs: list[Pair], responder: Responder, read: list[Turn | None]
) -> Ingredients:
    rows = {id_.row for id_ in reply.pairs if id_.row} | {pair.id for pair in pairs}
    if reply.origin not in (Origin.GENERATED, Origin.SKILL, Origin.LLM):
        return Ingredients(list(rows), is_private=reply.origin is Origin.MEMORY)
    # Only in generate mode does a tuned model write: the shipped one writes the grammar's moves.
    is_tuned = responder.settings.mode == "generate" and reply.origin is Origin.GENERATED
    tuned_model = responder.knowledge.tuned_model if is_tuned else None
    return Ingredients((), [turn.id for turn in read if turn], tuned_model)


def _response(message: Message, reply: Reply, pairs: list[Pair]) -> Response:
    if len(reply.suggestions) > 1:
        labels = (shown_title(each.question)[:_BUTTON_LETTERS] for each in reply.suggestions)
        buttons = (Button(f"{n}. {label}", str(n)) for n, label in enumerate(labels, 1))
        return Response(reply.text, buttons=tuple(buttons))
    text, spans, media = reply.text, tuple[Span, ...](), None
    for pair in pairs[: len(reply.pairs)]:
        if pair.formatting and pair.reply in text:
            formatting, start = Formatting.decode(pair.formatting), text.rindex(pair.reply)
            spans, media = spans + shifted(formatting.spans, start), media or formatting.media
            if formatting.is_media_alone:
                text = text[:start] + text[start + len(pair.reply) :]
    # Naming the question makes a wrong match harmless to those who read along.
    if not message.chat.private and is_question(reply.matched) and not reply.is_verbatim:
        title = shown_title(reply.matched)
        text, spans = f"{title}\n{text}", (Span(0, len(title)), *shifted(spans, len(title) + 1))
    return Response(text, spans, media=media)
