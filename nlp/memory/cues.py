"""The patterns in cues.txt."""

import re
from functools import cache
from pathlib import Path

from nlp.text.lists import pattern, sections

_LIST = Path(__file__).with_suffix(".txt")
# Those that have one value at a time come first. A new statement replaces the old one.
SINGLE_TOPICS = ("name", "age", "birthday", "origin", "home", "study", "work")
TOPICS = (*SINGLE_TOPICS, "favourite", "dislike", "like")


def cue(name: str, normal: str) -> re.Match[str] | None:
    """normal is a normalised text."""
    return pattern(_LIST, name).search(normal)


def subject_in(normal: str) -> str:
    """The person or pet that a text names, or an empty string."""
    if not (found := pattern(_LIST, "subjects", "(?<![a-z])", "(?![a-z])").search(normal)):
        return ""
    word = found[0].removesuffix("s") if not found[0].endswith("ss") else found[0]
    return _usual_names().get(word, word)


@cache
def _usual_names() -> dict[str, str]:
    lines = map(str.split, sections(_LIST)["same subject"])
    return {word: names[0] for names in lines for word in names}
