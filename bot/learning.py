"""What the bot takes from talk as it happens. Storage checks everyone's consent."""

from collections import OrderedDict
from contextlib import suppress

from bot.events import Message
from bot.mind import Mind
from nlp.reply.crisis import speaks_of_self_harm
from nlp.reply.signals import is_question
from storage.errors import ErasedMeanwhile
from storage.store import Store
from storage.values import Kind, Level, Turn

_PROMPT_ANSWER_SECONDS = 120
_THREADS_KEPT = 2_000


class Learner:
    def __init__(self, store: Store, mind: Mind) -> None:
        self._store, self._mind = store, mind
        # The last message of each group, if it was a logged question.
        self._open_questions: OrderedDict[tuple[int, str], int] = OrderedDict()

    def may_learn(self, *texts: str) -> bool:
        blocks = self._mind.responder.gate.blocklist.blocks
        return not any(
            text.startswith("/") or blocks(text) or speaks_of_self_harm(text) for text in texts
        )

    async def overhear(self, message: Message, turn: Turn | None, quoted: Turn | None) -> None:
        """Pair a group message with the one that it replies to, or the question just before it."""
        place = (self._store.database.chat(message.chat.id), message.chat.thread)
        question = self._open_questions.pop(place, None)
        if turn is None or turn.level < Level.HERE:
            return
        if question and not message.quote and not message.addressed:
            asked = await self._store.log.get(question)
            quoted = asked if asked and turn.at - asked.at < _PROMPT_ANSWER_SECONDS else None
        if quoted and quoted.origin is None and quoted.person != turn.person:
            await self._learn(message.chat.id, Kind.EXCHANGE, quoted, turn)
        if not message.addressed and is_question(turn.text):
            self._open_questions[place] = turn.id
            if len(self._open_questions) > _THREADS_KEPT:
                self._open_questions.popitem(last=False)

    async def answered(self, chat: str, bot_turn: Turn, turn: Turn) -> None:
        in_crisis = bot_turn.origin and bot_turn.origin.source == "crisis"
        if turn.level is Level.SHARE and not in_crisis:
            await self._learn(chat, Kind.ANSWER, bot_turn, turn)

    async def approve(self, chat: str, reply: Turn) -> bool:
        prompt = await self.prompt_of(reply)
        if not prompt or not reply.origin or reply.origin.source in ("fallback", "crisis"):
            return False
        return await self._learn(chat, Kind.GOOD, prompt, reply)

    async def disapprove(self, chat: str, person: str, reply: Turn) -> bool:
        if prompt := await self.prompt_of(reply):
            await self._store.pairs.reject(chat, person, prompt.text, reply.text)
        return prompt is not None

    async def prompt_of(self, reply: Turn) -> Turn | None:
        return await self._store.log.get(reply.answers) if reply.answers else None

    async def _learn(self, chat: str, kind: Kind, prompt: Turn, reply: Turn) -> bool:
        if not self.may_learn(prompt.text, reply.text):
            return False
        with suppress(ErasedMeanwhile):
            pair = await self._store.pairs.learn(chat, kind, prompt.id, reply.id)
            if pair and kind is not Kind.ANSWER:
                await self._mind.remember(chat, pair)
            return pair is not None
        return False
