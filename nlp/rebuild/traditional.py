"""Small tables with which OpenCC writes Traditional Chinese. Its own take 45 MB of memory.

They hold each character's usual form, and only the words for which that comes out wrong.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import groupby, pairwise, product
from pathlib import Path

import rjieba
from opencc import OpenCC

from nlp.rebuild.words import open_texts
from nlp.rebuild.written import written_texts
from nlp.starter import situations
from nlp.text.segment import has_han

_CHARACTERS = range(0x3400, 0xA000)
_LONGEST = 6  # characters

Table = dict[str, str]


def rebuild_traditional(data: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    phrases, plain = _phrases(data), OpenCC("s2tw")
    spelling = {c: new for c in map(chr, _CHARACTERS) if (new := plain.convert(c)) != c}
    with_pairs = sorted([*phrases, *_likely_pairs(phrases, plain, spelling)], key=len)
    spelling |= _exceptions(with_pairs, plain, spelling)
    taiwan = _exceptions(phrases, OpenCC("s2twp"), spelling)
    for name, table in (("spelling", spelling), ("taiwan_words", taiwan)):
        lines = (f"{old}\t{new}\n" for old, new in sorted(table.items()))
        (target / f"{name}.txt").write_text("".join(lines), "utf-8")
    _write_config(target / "s2tw.json", ["spelling"])
    _write_config(target / "s2twp.json", ["taiwan_words", "spelling"])


def _phrases(data: Path) -> list[str]:
    """Words, and two words that go together, the shortest first."""
    listed = map(str.split, (files("jieba") / "dict.txt").read_text("utf-8").splitlines())
    found = {word for word, *_ in listed}
    own_lines = [reply for situation in situations("zh") for reply in situation.replies]
    for text in filter(has_han, [*open_texts(data), *written_texts(), *own_lines]):
        found.update(map("".join, pairwise(rjieba.cut(text, False))))
    chinese = (phrase for phrase in sorted(found) if all(map(has_han, phrase)))
    return sorted((phrase for phrase in chinese if 1 < len(phrase) <= _LONGEST), key=len)


def _likely_pairs(phrases: Sequence[str], teacher: OpenCC, characters: Table) -> Iterator[str]:
    """Each character that has several forms, before and after each other one."""
    doubtful = {
        character
        for phrase in phrases
        for character, right in zip(phrase, teacher.convert(phrase), strict=True)
        if right != characters.get(character, character)
    }
    for one, other in product(sorted(doubtful), sorted(set("".join(phrases)))):
        yield from (one + other, other + one)


def _exceptions(phrases: Iterable[str], teacher: OpenCC, known: Table) -> Table:
    found: Table = {}
    for _, same_length in groupby(phrases, len):
        table = known | found
        for phrase in same_length:
            if (right := teacher.convert(phrase)) != _converted(phrase, table):
                found[phrase] = right
    return found


def _converted(text: str, table: Table) -> str:
    """By the longest match from the left, as OpenCC does."""
    if not text:
        return ""
    head = next((text[:end] for end in range(len(text), 0, -1) if text[:end] in table), text[0])
    return table.get(head, head) + _converted(text[len(head) :], table)


def _write_config(path: Path, tables: Sequence[str]) -> None:
    dicts = [{"type": "text", "file": f"{table}.txt"} for table in tables]
    group = {"type": "group", "match_policy": "union", "dicts": dicts}
    config = {
        "name": path.stem,
        "segmentation": {"type": "mmseg", "dict": group},
        "conversion_chain": [{"dict": group}],
    }
    path.write_text(json.dumps(config, indent=1) + "\n")
