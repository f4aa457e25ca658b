"""What the bot takes from talk as it happens. Storage checks everyone's consent."""

from collections import OrderedDict
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.chat_pairs import is_plain_talk
from bot.events import Message
from bot.lessons import Lessons, NewLesson
from bot.model_service import ModelService
from nlp.errors import NlpError
from nlp.reply import Origin
from nlp.safety.learnable import objections
from nlp.text.cues import is_question
from storage.errors import ErasedMeanwhile, LessonRefused
from storage.store import Store
from storage.values import Actor, Kind, Level, Turn

_PROMPT_ANSWER_SECONDS = 120
_THREADS_KEPT = 2_000
_NOT_TO_KEEP = (Origin.SAFETY, Origin.OFFER, Origin.FALLBACK, Origin.SKILL, Origin.FILE)


class Learner:
    def __init__(self, store: Store, service: ModelService, lessons: Lessons) -> None:
        self._store, self._service, self._lessons = store, service, lessons
        # The last message of each group, if it was a logged question.
        self._open_questions: OrderedDict[tuple[int, str], int] = OrderedDict()

    async def overhear(self, message: Message, turn: Turn | None, quoted: Turn | None) -> None:
        """Pair a group message with the one that it replies to, or the question just before it."""
        place = (self._store.database.chat(message.chat.id), message.chat.thread)
        question = self._open_questions.pop(place, None)
        if turn is None or turn.level < Level.HERE or message.sender is None:
            return
        if question and not message.quote and not message.addressed:
            asked = await self._store.log.get(question)
            quoted = asked if asked and turn.at - asked.at < _PROMPT_ANSWER_SECONDS else None
        if quoted and quoted.origin is None and quoted.person != turn.person:
            await self._learn(message.chat.id, Kind.EXCHANGE, quoted, turn, message.sender.actor())
        if not message.addressed and is_question(turn.text):
            self._open_questions[place] = turn.id
            if len(self._open_questions) > _THREADS_KEPT:
                self._open_questions.popitem(last=False)

    async def answered(self, chat: str, actor: Actor, context: list[Turn], turn: Turn) -> None:
        """A person's answer to the bot. What follows talk of danger is theirs alone."""
        is_after_danger = any(earlier.origin == Origin.SAFETY for earlier in context)
        if turn.level is Level.SHARE and not is_after_danger and context[-1].origin != Origin.OFFER:
            await self._learn(chat, Kind.ANSWER, context[-1], turn, actor)

    async def approve(self, chat: str, actor: Actor, reply: Turn) -> bool:
        """Whether anything was learned. Only an admin's approval adds a phrasing to a lesson."""
        prompt = await self.prompt_of(reply)
        if not prompt or prompt.level < Level.HERE or reply.origin in _NOT_TO_KEEP:
            return False
        if reply.origin != Origin.LESSON:
            return await self._learn(chat, Kind.GOOD, prompt, reply, actor)
        # At full confidence it was asked word for word, or chosen from an offer by its number.
        if not (actor.is_admin and reply.lesson and reply.confidence < 1):
            return actor.is_admin and reply.confidence == 1
        with suppress(NlpError, LessonRefused, ErasedMeanwhile):
            await self._lessons.teach(chat, actor, [NewLesson([prompt], None, lesson=reply.lesson)])
            return True
        return False

    async def disapprove(self, chat: str, actor: Actor, reply: Turn) -> bool:
        """True if the reply is switched off for that message, and False if it is only reported."""
        if reply.answers and reply.origin != Origin.SAFETY:
            await self._store.usage.dislike(reply.answers)
        if Origin(reply.origin or "").is_answer and not actor.is_admin:
            title = reply.matched or reply.text
            await self._store.complaints.report(
                chat, actor.id, reply.lesson, reply.reference, title
            )
            return False
        if reply.origin == Origin.OFFER or (reply.matched and not reply.reference):
            return False  # several answers, of which nothing says which is the wrong one
        prompt = await self.prompt_of(reply)
        await self._store.complaints.reject(
            chat, actor, prompt.text if prompt else None, reply.text
        )
        return True

    async def prompt_of(self, reply: Turn) -> Turn | None:
        return await self._store.log.get(reply.answers) if reply.answers else None

    async def _learn(self, chat: str, kind: Kind, prompt: Turn, reply: Turn, actor: Actor) -> bool:
        if min(prompt.level, reply.level) < Level.HERE or not is_plain_talk(reply.text):
            return False
        responder, texts = self._service.responder, [prompt.text, reply.text]
        blocklist = responder.gate.blocklist
        check = partial(objections, texts, blocklist, responder.danger)
        if any(await self._service.threads.run_aside(check)):
            return False
        with suppress(ErasedMeanwhile):
            if change := await self._store.pairs.learn(chat, kind, prompt.id, reply.id, actor):
                # An answer to the bot is for other chats, after a retrain.
                recalled = change.added if kind is not Kind.ANSWER else ()
                await self._service.chats.apply(chat, replace(change, added=recalled))
                return True
        return False
