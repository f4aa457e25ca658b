"""The .conv form: E starts a dialog, and M starts each turn."""

import re
from collections.abc import Iterator

from nlp.corpus.cleaning import END
from nlp.corpus.input_file import InputFile

_SLASHED = re.compile(r"(?:[^/]{1,4}/){2,}[^/]{0,4}")


def read(file: InputFile) -> Iterator[str]:
    # Some of these files have a slash after each word or character.
    slashed = sum(bool(_SLASHED.fullmatch(line[2:].strip())) for line in file.head)
    is_slashed = slashed * 3 > len(file.head)
    for number, line in file.lines():
        mark, *text = line.split(maxsplit=1) or [""]
        if mark == "E":
            yield END
        elif mark == "M":
            turn = "".join(text).strip()
            yield turn.replace("/", "") if is_slashed else turn
        elif mark:
            raise file.error("starts with neither E nor M. Correct or delete it", number)
