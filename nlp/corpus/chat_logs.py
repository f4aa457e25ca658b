"""Telling another app's chat log from a corpus. What marks one is times and speakers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from nlp.corpus.input_file import InputFile
from nlp.errors import NlpError

_TIME = r"(?<![\d:])\d{1,2}[:.]\d\d(?!\d)"
_DATE = (
    r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}|[a-z]{3,9}\.? \d{1,2},? \d{4}|\d{1,2} [a-z]{3,9} \d{4}"
)
_CLOCK = rf"{_TIME}(?::\d\d)?(?: ?[ap]m)?"
_STAMPED = re.compile(
    rf".{{0,60}}?(?:{_DATE})\D{{1,10}}{_TIME}"  # WhatsApp, QQ, WeChat, a copy from Telegram
    rf"|.{{0,60}}?{_CLOCK}\W{{1,3}}(?:{_DATE})"  # a copy from WhatsApp Web
    rf"|[\[(]?{_CLOCK}[\])]?\s+(?:<[^<>]+>|[^\t:：]{{1,30}}[\t:：])"  # IRC, LINE
    rf"|\[[^\]]{{1,30}}\] \[\D{{0,4}}{_CLOCK}\]"  # KakaoTalk
    rf"|.{{1,40}}(?: — \D{{0,14}}|  \[?| \(){_CLOCK}\W*$",  # a copy from Discord or Slack
    re.I,
)
_STAMPED_SHARE = 0.15  # of the lines; a message may have several
# A name and a time on a line of their own. Talk has such lines too, but not under one name.
_NAME_AND_TIME = re.compile(rf"(\D.{{0,30}}?):? (?:\d\d?[-/]\d\d? )?{_CLOCK}$", re.I)
_WHEN = re.compile(
    r"\b(?:(?:date|create|send)?time(?:stamp)?|date|ts|created|sent)\b|时间|時間|日期"
)
_SPEAKER = (
    r"\b(?:sender|talker|speaker|nick(?:name)?|from|user(?:name|id)?)\b|发送|發送|发言|昵称|用户"
)
_WHO = re.compile(rf"{_SPEAKER}|\b(?:author|name|contact|who)\b|联系人")


def has_stamped_lines(lines: Sequence[str]) -> bool:
    lines = [line.strip()[:200] for line in lines]
    names = Counter(found[1] for found in map(_NAME_AND_TIME.match, lines) if found)
    stamped = sum(map(bool, map(_STAMPED.match, lines))) + sum(n for n in names.values() if n > 1)
    return stamped >= max(2, _STAMPED_SHARE * len(lines))


def names_time_and_speaker(names: Iterable[str], has_answers: bool = False) -> bool:
    """Of a table's columns, or a record's keys. A FAQ may well have an author and a date."""
    spaced = " ".join(_spaced(name) for name in names if len(name) <= 24)
    return bool(_WHEN.search(spaced) and re.search(_SPEAKER if has_answers else _WHO, spaced))


@lru_cache(1024)
def _spaced(name: str) -> str:
    """CreateTime and create_time both become "create time"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def refusal(file: InputFile) -> NlpError:
    return file.error(
        "looks like a personal chat log, with times and speakers. Added as a corpus, it would be "
        "stored unencrypted and repeated to anyone. Only a Telegram export can be added with "
        "people's consent. If it is nobody's own talk, give --format"
    )
