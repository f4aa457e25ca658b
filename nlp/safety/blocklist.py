"""Words that the bot never says or learns."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nlp.text.lists import pattern, sections
from nlp.text.normalize import normalize

_LIST = Path(__file__).with_suffix(".txt")
# A blocked word must cover whole pieces: "class" is one piece, and each Chinese character is one.
_PIECES = re.compile(r"[a-z]+|\d+|[^\W_]")
_LEET = re.compile(r"(?<=[a-z])(?:[013457$@!]{1,2}(?=[a-z])|[03$]{1,2})|[5$@](?=[a-z$]{2})")
_LEET_LETTERS = str.maketrans("013457$@!", "oieastsai")
_LOOKALIKES = str.maketrans("аеіорсѕухкαιορυ", "aeiopcsyxkaiopu")
_STRETCHED = re.compile(r"([a-z])\1{2,}")


class Blocklist:
    """The shipped list, which has exceptions, and the admin's words, which have none."""

    def __init__(self, extra_words: Sequence[str]) -> None:
        listed = sections(_LIST)
        words = [word.strip() for line in listed["words"] for word in line.split(",")]
        self._shipped = _Words(words, listed["inside any word"])
        extra = [word for word in (normalize(word).strip() for word in extra_words) if word]
        # Without its symbols, "c++" would block every "c".
        plain = {word for word in extra if word[0].isalnum() and word[-1].isalnum()}
        self._extra = _Words(plain, [word for word in extra if word not in plain])

    def blocks(self, text: str) -> bool:
        normal = normalize(text)
        if self._extra.occur_in(normal):
            return True
        if not self._shipped.occur_in(normal):
            return False
        # The stand-in is a letter, so that the text on its two sides cannot join into a word.
        return self._shipped.occur_in(pattern(_LIST, "innocent").sub("〇", normal))


class _Words:
    """Finds words whatever stands between their letters, and fragments exactly as written."""

    def __init__(self, words: Iterable[str], fragments: Sequence[str]) -> None:
        self._words = {"".join(_PIECES.findall(word)) for word in words}
        self._starts = {word[: end + 1] for word in self._words for end in range(len(word))}
        self._fragments = fragments

    def occur_in(self, text: str) -> bool:
        return bool(self._words or self._fragments) and any(map(self._spelled_in, _readings(text)))

    def _spelled_in(self, text: str) -> bool:
        begun: list[str] = []
        for piece in _PIECES.findall(text):
            if begun or piece in self._starts:
                begun = [start + piece for start in ("", *begun) if start + piece in self._starts]
                if not self._words.isdisjoint(begun):
                    return True
        return any(fragment in text for fragment in self._fragments)


def _readings(text: str) -> set[str]:
    """The text as typed, and with disguises such as "sh1t" and "shiiit" undone."""
    plain = _LEET.sub(lambda leet: leet[0].translate(_LEET_LETTERS), text.translate(_LOOKALIKES))
    return {text, _STRETCHED.sub(r"\1", plain), _STRETCHED.sub(r"\1\1", plain)}
