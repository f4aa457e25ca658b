"""One dialog a line, with tabs between its turns, as in LCCC, or DailyDialog's mark."""

import re
from collections.abc import Iterator

from nlp.corpus.cleaning import END
from nlp.corpus.input_file import InputFile

END_OF_TURN = "__eou__"
_SPACE_BEFORE_MARK = re.compile(r" (?=[,.?!;:](?: |$))| (?=’ )|(?<= ’) ")


def read(file: InputFile) -> Iterator[str]:
    for _, line in file.lines():
        if END_OF_TURN in line:
            line = _SPACE_BEFORE_MARK.sub("", line).replace(END_OF_TURN, "\t")
        yield from filter(str.strip, line.split("\t"))
        yield END
