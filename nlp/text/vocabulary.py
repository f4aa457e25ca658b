"""Token ids: a frequent word is one token, and a rare one falls back to pieces and characters."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count

from nlp.text.segment import has_han

# A seq2seq's reply opens with a token for its task: writing replies, or scoring those of others.
PAD, UNKNOWN, END, TURN, WRITING, SCORING = range(6)
SPECIALS = ("<pad>", "<unk>", "<end>", "<turn>", "<own>", "<other>")
JOINED = "##"  # marks a piece that continues a spaced word
_LONGEST_PIECE = 20
_STRETCHED = re.compile(r"([a-z])\1\1+")
_ENDINGS = "s 's es ed ing er ers est ly y ness ment ful less able al ish ion ation ity ous ive"
_ALWAYS = [
    *"abcdefghijklmnopqrstuvwxyz0123456789",
    *(JOINED + piece for piece in [*"abcdefghijklmnopqrstuvwxyz0123456789'", *_ENDINGS.split()]),
]


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = list(tokens)
        self.ids = dict(zip(self.tokens, count()))
        joined = (len(token) - len(JOINED) for token in self.tokens if token[:2] == JOINED)
        self._longest_joined = min(_LONGEST_PIECE, max(joined, default=1))
        self.pieces = lru_cache(maxsize=2048)(self._pieces)

    @classmethod
    def build(cls, counts: Counter[str], size: int) -> "Vocabulary":
        return cls([*SPECIALS, *_ALWAYS]).grown(counts, size - len(SPECIALS) - len(_ALWAYS))

    def grown(self, counts: Counter[str], most: int) -> "Vocabulary":
        """This vocabulary, with its ids kept, plus the most useful missing words and characters."""
        missing: Counter[str] = Counter()
        for word, uses in counts.items():
            if word in self.ids:
                continue
            if len(word) <= _LONGEST_PIECE:
                missing[word] += uses
            if len(word) > 1:
                for position, character in enumerate(word):
                    missing[_marker(word, position) + character] += uses
        new = (token for token, _ in missing.most_common() if token not in self.ids)
        return Vocabulary([*self.tokens, *list(new)[:most]])

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, words: Iterable[str]) -> list[int]:
        found, id_of = [], self.ids.get
        for word in words:
            if whole := id_of(word):
                found.append(whole)
            else:
                found += self.pieces(word)
        return found

    def can_read(self, words: Iterable[str]) -> bool:
        """False for a script of which a third or more is unknown."""
        letters = self.encode(word for word in words if word.isalpha())
        return letters.count(UNKNOWN) * 3 <= len(letters) or len(letters) < 2

    def decode(self, ids: Iterable[int]) -> list[str]:
        words: list[str] = []
        for token in (self.tokens[index] for index in ids):
            if token.startswith(JOINED) and words:
                words[-1] += token.removeprefix(JOINED)
            else:
                words.append(token.removeprefix(JOINED))
        return words

    def _pieces(self, word: str) -> tuple[int, ...]:
        forms = [word]
        if _STRETCHED.search(word):
            forms += [_STRETCHED.sub(r"\1\1", word), _STRETCHED.sub(r"\1", word)]
        for form in forms:
            if form in self.ids:
                return (self.ids[form],)
        found, start, marker, id_of = [], 0, "", self.ids.get
        while start < len(word):
            end = min(len(word), start + (self._longest_joined if marker else _LONGEST_PIECE))
            while not (piece := id_of(marker + word[start:end])) and end > start + 1:
                end -= 1
            found.append(piece or UNKNOWN)
            start, marker = end, marker or _marker(word, end)
        return tuple(found)


def _marker(word: str, position: int) -> str:
    return JOINED if position and not has_han(word[0]) else ""
