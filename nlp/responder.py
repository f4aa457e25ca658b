"""The responder. A message passes its stages in turn, and the first with a reply ends it."""

from collections.abc import Sequence
from dataclasses import replace

from nlp.answers.stage import Answers
from nlp.corpus.published import load_knowledge, read_published
from nlp.errors import NlpError
from nlp.knowledge import Knowledge, Models, load_models
from nlp.memory.stage import Memory
from nlp.query import ChatContext, Query
from nlp.reply import Danger, Reply
from nlp.safety.danger import DangerReader
from nlp.safety.gate import Gate
from nlp.safety.stage import Safety
from nlp.settings import Mode, ReplySettings, Settings
from nlp.talk.scoring import score_replies
from nlp.talk.stage import Talk
from nlp.text.language import language_of
from nlp.text.segment import words
from nlp.text.window import window

_TURNS_READ = 13


class Responder:
    def reply(self, history: Sequence[str], chat: ChatContext | None = None) -> Reply:
        """history holds the person's and the bot's turns by turns, the message to answer last."""
        query = self.read(history, chat)
        # The bot asks its host's skills between these two.
        return self.answer(query) or self.talk(query)

    def answer(self, query: Query) -> Reply | None:
        """Safety, and then what people taught."""
        danger = query.risk.danger
        if danger is None:
            reply = self.answers.reply(query)
            is_unsure = reply and not reply.origin.is_answer and not query.chat.answers_only
            return None if is_unsure and self._is_known_talk(query) else reply
        # An admin may teach first aid, or how to kill a game's boss.
        if danger is not Danger.SELF_HARM and (taught := self.answers.sure_reply(query)):
            return replace(taught, danger=danger)
        return self.safety.reply(query, danger)

    def talk(self, query: Query) -> Reply:
        """Memory, small talk, or else an honest word that there is nothing to say."""
        if reply := self.safety.guarded_reply(query) or self._memory.reply(query):
            return reply
        # "Where is my card?" sounds like a question for memory, but is likelier meant for a FAQ.
        never_told = self._memory.never_told(query)
        return (
            (None if never_told else self.small_talk.reply(query))
            or self.answers.last_resort(query)
            or never_told
            or self.small_talk.fallback(query)
        )

    def read(self, history: Sequence[str], chat: ChatContext | None = None) -> Query:
        """One pass each of the encoder and the tagger: meaning, mood, danger and likely moves."""
        *earlier, text = _checked(history)
        chat, before = chat or ChatContext(), window(earlier[-1]) if earlier else ""
        (reading,) = self.models.encoder.read([text])
        tags = self.models.tagger.tag(reading.words, words(before))
        risk = self.safety.in_context(self.danger.assess(reading, tags), earlier)
        usual = chat.language or (language_of(window(earlier[-2])) if len(earlier) > 1 else None)
        query = Query(text, earlier, reading, tags, risk, language_of(window(text), usual), chat)
        return self._memory.with_facts(query, history)

    def score(self, history: Sequence[str], candidates: Sequence[str]) -> list[float]:
        """How well each candidate follows the history. Higher is better."""
        *_, before, message = "", *_checked(history)
        return score_replies(self.models, self.knowledge.seq2seq, message, before, candidates)

    def _is_known_talk(self, query: Query) -> bool:
        """A mere offer gives way to what is sure."""
        return self.small_talk.knows_word_for_word(query) or self._memory.reply(query) is not None

    def __init__(self, settings: ReplySettings, models: Models, knowledge: Knowledge) -> None:
        self.settings, self.models, self.knowledge = settings, models, knowledge
        self.danger = DangerReader(models.encoder, models.tagger)
        self.gate = Gate(settings.blocked_words, knowledge.dropped or {})
        self.safety = Safety(settings)
        self.answers = Answers(settings, models, knowledge.answers, self.gate)
        self._memory = Memory(models, self.gate, self.danger)
        self.small_talk = Talk(settings, models, knowledge, self.gate)

    @classmethod
    def load(cls, settings: Settings | None = None, mode: Mode | None = None) -> "Responder":
        """The responder of the home folder: its corpus, and its live release if there is one."""
        settings, models = settings or Settings.load(current_folder=False), load_models()
        replies = settings.replies.model_copy(update={"mode": mode or settings.replies.mode})
        return cls(replies, models, load_knowledge(settings, read_published(settings), models))


def _checked(history: Sequence[str]) -> Sequence[str]:
    if isinstance(history, str) or not history:
        raise NlpError('history is a list of turns, newest last, such as ["你好"].')
    return history[-_TURNS_READ:]
