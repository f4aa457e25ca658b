"""Finds facts in what a person says."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nlp.encoder.transformers import Tagger
from nlp.facts import Fact, with_told
from nlp.memory.cues import SINGLE_TOPICS, TOPICS, cue, subject_in
from nlp.text.cues import has_command, has_link_or_handle, is_question, sentences
from nlp.text.normalize import canonical, normalize, origins
from nlp.text.segment import words

_LONGEST, _READ, _SHORT_ANSWER = 160, 600, 4  # characters of a fact and of a message; words
_NEW_CLAUSE = re.compile(
    r"(?:,? and|,? but|,? so|(?<=.{24}),) (?=(?:i|i'm|im|i've|my|we|our)\b)"
    r"|[，,；] ?(?=[我俺今老现目])",
    re.I,
)
_LEAD_IN = re.compile(
    r"^(?:(?:(?:hi|hey|hello)(?: there)?|hiya|oh|well|so|no|nope|yes|yeah|and"
    r"|also|actually|sorry|wait|oops|btw|lol|haha|anyway|ok|okay|thanks)\b[\s,!.]*"
    r"|(?:你好|不?[对對是]|其[实實]|算了|好的?|[谢謝]{2}|嗯+|哦+|哈+)[呀啊了]?[，,~～ ]+"
    r"|[对對]了(?=我))+",
    re.I,
)
_AN_INTRODUCTION = 0.015  # the tagger's chance of a name, which "I'm sad" does not reach


def facts_in_history(earlier: Sequence[str], tagger: Tagger) -> list[Fact]:
    """earlier holds the person's and the bot's turns by turns, the bot's last."""
    known: list[Fact] = []
    for place in range(len(earlier) % 2, len(earlier), 2):
        before = earlier[place - 1] if place else ""
        known = with_told(known, facts_in(earlier[place], before, known, tagger))
    return known


def facts_in(text: str, before: str, known: Sequence[Fact], tagger: Tagger) -> list[Fact]:
    """before is the bot's turn, which a short message may be answering."""
    found: list[Fact] = []
    last_subject = known[-1].subject if known else ""
    for clause in _statements(text):
        found += _of_clause(clause, last_subject, tagger)
        last_subject = found[-1].subject if found else last_subject
    return found or _of_short_answer(text, before, last_subject)


def _statements(text: str) -> Iterator[str]:
    for sentence in sentences(text[:_READ]):
        for clause in _NEW_CLAUSE.split(sentence):
            clause = _LEAD_IN.sub("", _without_question(clause)).strip(" .。!！~,，")
            is_plain = not (has_link_or_handle(clause) or has_command(clause))
            if (
                2 < len(clause) <= _LONGEST
                and is_plain
                and not cue("is no fact", normalize(clause))
            ):
                yield clause


def _without_question(clause: str) -> str:
    """Keeps "I live in Leeds" of "I live in Leeds, and you?"."""
    while clause and is_question(clause):
        clause = clause[: max(0, *map(clause.rfind, ",，"))]
    return clause


def _of_clause(clause: str, last_subject: str, tagger: Tagger) -> list[Fact]:
    normal = normalize(clause)
    subject = subject_in(normal) if cue("is theirs", normal) else ""
    if subject and (liking := cue("like", normal) or cue("dislike", normal)):
        # In "I love dogs" the dog is what is liked, and not who likes.
        subject = subject_in(normal[: liking.start()])
    is_of_self = cue("speaks of self", normal)
    if not subject and not is_of_self and cue("about the last subject", normal):
        subject = last_subject
    topics = [topic for topic in TOPICS if cue(topic, normal)] if subject or is_of_self else []
    if not subject and cue("names something else", normal):
        topics = [topic for topic in topics if topic != "name"]
    elif not subject and not topics and _introduces(normal, tagger):
        topics = ["name"]
    if not topics and (subject or re.search(r"\bmy \w+(?: \w+)?(?: is|'s) |我的.{1,6}是", normal)):
        topics = ["other"]
    return [_fact(topic, subject, clause) for topic in topics]


def own_statements(earlier: Sequence[str]) -> list[Fact]:
    """All that the person has stated in this conversation, for a question that no fact answers."""
    said = (turn[:_READ].strip(" .。!！") for turn in earlier[-2::-2][::-1])
    plain = (text for text in said if any(_statements(text)) and len(text) <= _LONGEST)
    return [
        Fact("other", "", text, text)
        for text in plain
        if not (is_question(text) or has_link_or_handle(text) or has_command(text))
    ]


def _introduces(normal: str, tagger: Tagger) -> bool:
    if not (found := cue("given name", normal)) or found[0].endswith(("的", "了")):
        return False
    return tagger.tag(words(normal)).moves["name"] >= _AN_INTRODUCTION


def _of_short_answer(text: str, before: str, last_subject: str) -> list[Fact]:
    """Such as a bare name, after the bot has asked for one."""
    if not is_question(before := before[-_READ:]):
        return []
    asked = normalize("".join(sentences(before)[-1:]))
    answer = _LEAD_IN.sub("", text).strip(" .。!！~")
    if (
        len(text) > _LONGEST
        or not (asked and 0 < len(words(answer)) <= _SHORT_ANSWER)
        or is_question(text)
    ):
        return []
    if has_link_or_handle(answer) or has_command(answer):
        return []
    topic = topic_asked_of_them(asked)
    if topic not in ("name", "origin", "home", "work") or cue("corrects", normalize(text)):
        return []
    is_of_them = re.search(r"\b(?:your name|call you|are you|do you)\b|你(?!的?[猫狗])", asked)
    subject = subject_in(asked) or ("" if is_of_them else last_subject)
    fact = _fact(topic, subject, answer)
    if topic == "name" and not fact.name:
        fact = replace(fact, name=answer)
    return [fact] if subject or is_of_them else []


def _fact(topic: str, subject: str, text: str) -> Fact:
    detail, name = "" if topic in SINGLE_TOPICS else canonical(text), ""
    if topic == "name" and (found := cue("given name", normalize(text))) and found.lastindex:
        places, (start, end) = origins(text), found.span(found.lastindex)
        name = text[places[start] : places[end - 1] + 1]
    return Fact(topic, subject, text, f"{topic} {subject} {detail}", name[:1].upper() + name[1:])


def topic_asked(normal: str) -> str:
    """Of a question, or an empty string."""
    topics = (topic for topic in TOPICS if topic != "favourite")
    return next((topic for topic in topics if cue(f"{topic} asked", normal)), "")


def topic_asked_of_them(normal: str) -> str:
    """Of a question that the bot puts."""
    return next((topic for topic in SINGLE_TOPICS if cue(f"{topic} asked of them", normal)), "")
