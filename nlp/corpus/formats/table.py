"""Questions and answers in CSV, TSV or a workbook."""

from collections.abc import Iterator

from nlp.corpus.cleaning import END
from nlp.corpus.columns import QUESTION_AND_ANSWER
from nlp.corpus.input_file import InputFile
from nlp.corpus.tables import two_columns
from nlp.text.cells import as_typed

_QNA_MAKERS = {"Source", "Metadata"}  # its exports write a line break as \\n


def read(file: InputFile) -> Iterator[str]:
    for questions, answer in rows(file):
        for question in questions:
            yield from (question, answer, END)


def rows(file: InputFile) -> Iterator[tuple[list[str], str]]:
    """Each row's phrasings, and its answer."""
    for row in two_columns(file, QUESTION_AND_ANSWER):
        if _QNA_MAKERS.issubset(row.header):
            if not row.second:
                file.left_out["headings with no answer"] += 1
                continue
            row = row._replace(second=row.second.replace("\\r", "").replace("\\n", "\n"))
        whole_pair(file, row.line, row.first, row.second)
        others = (line.strip() for cell in row.more_firsts for line in cell.splitlines())
        yield list(map(as_typed, [row.first, *filter(None, others)])), as_typed(row.second)


def whole_pair(file: InputFile, line: int, question: str, answer: str) -> tuple[str, str, str]:
    if not (question and answer):
        has = "a question but no answer" if question else "an answer but no question"
        raise file.error(f"has {has}. Fill it in, or delete the line", line)
    return question, answer, END
