"""Answers a person's questions about themselves, and now and then brings a fact up unasked."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nlp.facts import Fact
from nlp.knowledge import Models
from nlp.memory.cues import cue, subject_in
from nlp.memory.facts import (
    facts_in,
    facts_in_history,
    own_statements,
    topic_asked,
    topic_asked_of_them,
)
from nlp.query import Query, Risk, Tone
from nlp.reply import Origin, Reply
from nlp.safety.danger import DangerReader
from nlp.safety.gate import Gate
from nlp.text.cues import is_question, sentences
from nlp.text.language import in_script, is_chinese
from nlp.text.normalize import normalize
from nlp.text.person import turned_round
from nlp.text.segment import words

_LINES = {
    "told": {"en": "You told me: {}.", "zh": "你说过，{}。"},
    "untold": {"en": "I don't think you've told me that yet.", "zh": "这个你好像还没告诉过我。"},
    "corrected": {"en": "Got it, thanks for correcting me: {}.", "zh": "好，我改过来了：{}。"},
    "met": {"en": "Nice to meet you, {}!", "zh": "{}，很高兴认识你！"},
    "named": {"en": "{} is a lovely name! I'll remember it.", "zh": "{}，这名字真好，我记住了！"},
    "hello": {"en": "Hi, {}! How's your day going?", "zh": "{}，你好呀！今天过得怎么样？"},
    "pet": {"en": "Hi! How is {} doing?", "zh": "你好呀！{}最近怎么样？"},
}
_RELATED_TOPICS = {
    "like": ("favourite",),
    "origin": ("home",),
    "home": ("origin",),
    "work": ("study",),
}
_TURNS_READ = 101
_NEVER_TOLD = 0.5  # a confidence: the fact may have been told and missed
_ABOUT_THE_SAME = 0.42  # cosine of a question and a fact, where no topic tells that they belong
_MOST_COMPARED = 8  # facts; the embedder takes over a millisecond for each, while other chats wait
_AS_GOOD = 0.12  # a fact this near the best one is told too
_MOST_TOLD, _MOST_IN_ALL, _SHORT_STATEMENT = 2, 6, 14  # facts; facts; words


class Memory:
    def __init__(self, models: Models, gate: Gate, danger: DangerReader) -> None:
        self._models, self._gate, self._danger = models, gate, danger

    def with_facts(self, query: Query, history: Sequence[str]) -> Query:
        """Nothing is remembered of a message that reads as danger, or as offensive."""
        known, tagger = query.chat.facts, self._models.tagger
        if known is None:
            known = self._harmless(facts_in_history(history[-_TURNS_READ:-1], tagger))
        if not _is_harmless(query.risk):
            return replace(query, known=known)
        return replace(query, known=known, told=facts_in(query.text, query.before, known, tagger))

    def reply(self, query: Query) -> Reply | None:
        """A fact asked back, a name acknowledged, or a greeting by name."""
        said = self._answer(query)
        if not said and query.risk.tone is Tone.FREE:
            said = _acknowledgement(query) or _greeting(query)
        return self._worded(query, *said, confidence=1.0) if said else None

    def never_told(self, query: Query) -> Reply | None:
        """For a question about themselves that reply has no answer to."""
        asked = normalize(_last_sentence(query))
        is_asked = _asks_back(asked) and topic_asked(asked) and not query.told
        return self._worded(query, "untold", "", _NEVER_TOLD) if is_asked else None

    def _worded(self, query: Query, line: str, detail: str, confidence: float) -> Reply | None:
        text = in_script(_LINES[line][query.language[:2]], query.language).format(detail)
        is_fit = self._gate.passes(text, Origin.MEMORY, query.chat)
        return Reply(text, Origin.MEMORY, confidence) if is_fit else None

    def _answer(self, query: Query) -> tuple[str, str] | None:
        question = _last_sentence(query)
        asked = normalize(question)
        if query.told and not is_question(question):
            return None
        if cue("asks for everything", asked) and query.facts:
            return "told", _retold(query.facts[::-1], _MOST_IN_ALL)
        if not _asks_back(asked):
            return _about_a_name(asked, query.facts) if is_question(question) else None
        topic, subject = topic_asked(asked), subject_in(asked)
        if fitting := _fitting(query.facts, topic, subject):
            return "told", _retold(self._likest(question, fitting, 0.0), _MOST_TOLD)
        anything = [*query.facts, *self._harmless(own_statements(query.earlier))]
        # What is known of the person is no answer about their cat, nor the other way round.
        usable = [fact for fact in anything if not fact.subject or not (topic or subject)]
        usable = [fact for fact in usable if fact.topic == "other" or not topic]
        if found := self._likest(question, usable, _ABOUT_THE_SAME):
            return "told", _retold(found, 1)
        return _about_a_name(asked, query.facts)

    def _harmless(self, facts: Sequence[Fact]) -> list[Fact]:
        risks = self._danger.assess_texts([fact.text for fact in facts])
        return [fact for fact, risk in zip(facts, risks, strict=True) if _is_harmless(risk)]

    def _likest(self, question: str, facts: Sequence[Fact], least: float) -> list[Fact]:
        """Newest first."""
        if not facts:
            return []
        facts = self._shortlist(question, facts)
        asked, *told = self._models.embedder.read([question, *(fact.text for fact in facts)])
        cosines = [float(asked.vector @ each.vector) for each in told]
        least = max(least or -1, max(cosines) - _AS_GOOD)
        return [fact for fact, cosine in zip(facts, cosines, strict=True) if cosine >= least][::-1]

    def _shortlist(self, question: str, facts: Sequence[Fact]) -> Sequence[Fact]:
        """Those that the quick encoder finds nearest, still in the order in which they came."""
        if len(facts) <= _MOST_COMPARED:
            return facts
        asked, *told = self._models.encoder.read([question, *(fact.text for fact in facts)])
        places = sorted(range(len(facts)), key=lambda place: asked.vector @ told[place].vector)
        return [facts[place] for place in sorted(places[-_MOST_COMPARED:])]


def asks_what_is_known(reply: str, facts: Sequence[Fact], told: Sequence[Fact]) -> bool:
    """Whether a reply of small talk asks for something that the person has already said."""
    if not facts or not (topic := topic_asked_of_them(normalize(reply))):
        return False
    subject = subject_in(normalize(reply)) or (told[-1].subject if told else "")
    topics = (topic, *_RELATED_TOPICS.get(topic, ()))
    return any(fact.topic in topics and fact.subject == subject for fact in facts)


def _is_harmless(risk: Risk) -> bool:
    return risk.tone is not Tone.GUARDED and not risk.is_offensive


def _last_sentence(query: Query) -> str:
    return "".join(sentences(query.reading.text[-200:])[-1:])


def _asks_back(normal: str) -> bool:
    return bool(cue("asks back", normal)) and not cue("asks for advice", normal)


def _fitting(facts: Sequence[Fact], topic: str, subject: str) -> list[Fact]:
    def is_about(fact: Fact) -> bool:
        is_a_pet = subject in ("pet", "宠物") and cue("pets", fact.subject)
        return bool(is_a_pet) or (subject in fact.subject if subject else not fact.subject)

    theirs = list(filter(is_about, facts))
    own = [fact for fact in theirs if fact.topic == topic]
    related = [fact for fact in theirs if fact.topic in _RELATED_TOPICS.get(topic, ())]
    # "My dog Rex is ill" gives a name without saying so.
    return (own + related if topic == "like" else own or related) or (theirs if subject else [])


def _about_a_name(asked: str, facts: Sequence[Fact]) -> tuple[str, str] | None:
    """For a question such as: who is Miso?"""
    if not (found := re.search(r"\bwho(?:'?s| is) (\w{3,})\W*$|^(\w{2,4})是谁", asked)):
        return None
    name = found[1] or found[2]
    named = [fact for fact in facts if fact.subject and name in normalize(fact.text)]
    return ("told", _retold(named, 1)) if named else None


def _retold(facts: Sequence[Fact], most: int) -> str:
    texts = list(dict.fromkeys(fact.text for fact in facts))[:most]
    return ("；" if is_chinese(texts[0]) else "; ").join(map(turned_round, texts))


def _acknowledgement(query: Query) -> tuple[str, str] | None:
    """Of a correction or a name. Other facts get ordinary small talk."""
    if not query.told or is_question(query.text) or len(words(query.text)) > _SHORT_STATEMENT:
        return None
    if cue("corrects", normalize(query.text)) and query.replaces_a_fact:
        return "corrected", _retold(query.told, _MOST_TOLD)
    for fact in query.told:
        if fact.name and query.reading.mood > -0.3:
            return "named" if fact.subject else "met", fact.name
    return None


def _greeting(query: Query) -> tuple[str, str] | None:
    if not cue("greeting", normalize(query.reading.text[:40])):
        return None
    named = [fact for fact in query.facts if fact.name]
    # Not after a pet that there has been more news of, which may have been bad.
    has_news = {fact.subject for fact in query.facts if fact.topic == "other"}
    options = [("hello", fact.name) for fact in named if not fact.subject]
    pets = (fact for fact in named if cue("pets", fact.subject) and fact.subject not in has_news)
    options += [("pet", fact.name) for fact in pets]
    return query.chance().choice(options) if options else None
