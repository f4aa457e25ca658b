"""Saying someone's words back to them: "my cat" becomes "your cat"."""

import re

_OTHER_PERSON = {
    **{"i am": "you are", "i was": "you were", "i'm": "you're", "im": "you're", "i've": "you've"},
    **{"i'll": "you'll", "i'd": "you'd", "we're": "you're", "we've": "you've"},
    **{"i": "you", "me": "you", "my": "your", "mine": "yours", "myself": "yourself"},
    **{"we": "you", "our": "your"},
    **{"your": "my", "ur": "my", "yours": "mine", "yourself": "myself", "you": "me", "u": "me"},
    **{"我": "你", "你": "我", "妳": "我", "俺": "你"},
}
_ENGLISH = "|".join(sorted(filter(str.isascii, _OTHER_PERSON), key=len, reverse=True))
_PERSON = re.compile(rf"(?<![a-z'])(?:{_ENGLISH})(?![a-z'])|(?<![自迷])[我你妳俺]", re.I | re.A)


def turned_round(text: str) -> str:
    return _PERSON.sub(lambda word: _OTHER_PERSON[word[0].lower()], text.replace("’", "'"))


def persons_in(text: str) -> list[str]:
    """The words for I, you and others, in order."""
    return re.findall(
        r"[我你他她]们?|\b(?:i|me|my|we|you|your|he|him|she|her|they)\b", text.lower()
    )
