"""One utterance a line. A blank line ends a dialog."""

from collections.abc import Iterator

from nlp.corpus.input_file import InputFile


def read(file: InputFile) -> Iterator[str]:
    return (line.strip() for _, line in file.lines())
