"""One dialog a line, with tabs between its turns, as LCCC's text files have it."""

from collections.abc import Iterator

from nlp.corpus.cleaning import END
from nlp.corpus.input_file import InputFile


def read(file: InputFile) -> Iterator[str]:
    for _, line in file.lines():
        yield from filter(None, line.strip().split("\t"))
        yield END
