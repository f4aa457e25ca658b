"""The responder, as its users see it."""

from collections.abc import Sequence

from nlp.errors import NlpError
from nlp.recall.query import read, window
from nlp.reply.choice import Choice, Setting
from nlp.reply.crisis import speaks_of_self_harm
from nlp.reply.gate import Gate
from nlp.reply.knowledge import Knowledge, Published
from nlp.reply.ranker import shipped_ranker
from nlp.reply.stock import CRISIS
from nlp.reply.values import Reply
from nlp.settings import Mode, ReplySettings, Settings
from nlp.text.language import in_script, language_of
from nlp.text.segment import words

_TURNS_READ = 13
_SCORED_AT_ONCE = 64


class Responder:
    def __init__(self, settings: ReplySettings, knowledge: Knowledge) -> None:
        self.settings, self.knowledge = settings, knowledge
        self.ranker = shipped_ranker()
        self.gate = Gate(settings.blocked_words, knowledge.dropped)

    @classmethod
    def load(cls, settings: Settings | None = None, mode: Mode | None = None) -> "Responder":
        """The responder of the home folder: its corpus, and its live release if there is one."""
        settings = settings or Settings.load(current_folder=False)
        replies = settings.replies.model_copy(update={"mode": mode or settings.replies.mode})
        return cls(replies, Knowledge(settings, Published.read(settings)))

    def reply(self, history: Sequence[str], setting: Setting | None = None) -> Reply:
        """history holds the person's and the bot's turns by turns, the message to answer last."""
        choice = self._choice(history, setting)
        if speaks_of_self_harm(history[-1]):
            language, own = choice.language, self.settings.crisis_reply
            if language != "en":
                own = self.settings.crisis_reply_zh or own
            return Reply(
                own or in_script(CRISIS[language[:2]], language), "fallback", 1.0, crisis=True
            )
        return choice.best()

    def _choice(self, history: Sequence[str], setting: Setting | None) -> Choice:
        turns, setting = _windows(history), setting or Setting()
        usual = setting.language or (language_of(turns[-3]) if len(turns) > 2 else None)
        language = language_of(turns[-1], usual)
        return Choice(
            turns, language, setting, self.settings, self.knowledge, self.ranker, self.gate
        )

    def score(self, history: Sequence[str], candidates: Sequence[str]) -> list[float]:
        """How well each candidate follows the history. Higher is better."""
        *_, before, last = "", *_windows(history)
        message, *replies = read([last, *map(window, candidates)])
        seq2seq = self.knowledge.seq2seq
        state = seq2seq.read(message.words, words(before), message.vector)
        return [
            self.ranker.fit(message, signals)
            for start in range(0, len(replies), _SCORED_AT_ONCE)
            for signals in self.ranker.signals(
                seq2seq, state, message, replies[start : start + _SCORED_AT_ONCE]
            )
        ]


def _windows(history: Sequence[str]) -> list[str]:
    if isinstance(history, str) or not history:
        raise NlpError('history is a list of turns, newest last, such as ["你好"].')
    return [window(turn) for turn in history[-_TURNS_READ:]]
