"""Questions and answers in CSV, TSV or a workbook."""

from collections.abc import Iterator

from nlp.corpus.cleaning import END
from nlp.corpus.columns import QUESTION_AND_ANSWER
from nlp.corpus.input_file import InputFile
from nlp.corpus.tables import two_columns


def read(file: InputFile) -> Iterator[str]:
    for line, question, answer, _ in two_columns(file, QUESTION_AND_ANSWER):
        yield from whole_pair(file, line, question, answer)


def whole_pair(file: InputFile, line: int, question: str, answer: str) -> tuple[str, str, str]:
    if not (question and answer):
        has = "a question but no answer" if question else "an answer but no question"
        raise file.error(f"has {has}. Fill it in, or delete the line", line)
    return question, answer, END
