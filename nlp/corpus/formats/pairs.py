"""question|answer lines. The first bar divides them, so an answer may hold more."""

from collections.abc import Iterator

from nlp.corpus.columns import QUESTION_AND_ANSWER
from nlp.corpus.formats.table import whole_pair
from nlp.corpus.input_file import InputFile


def read(file: InputFile) -> Iterator[str]:
    usual, other = sorted("|｜", key=lambda bar: -sum(bar in line for line in file.head))
    started = swapped = False
    for number, line in file.lines():
        question, bar, answer = map(str.strip, line.partition(usual if usual in line else other))
        answer = answer.rstrip("|｜")
        if not (question or answer) or line.startswith("sep="):
            continue
        if question[:1] == question[-1:] == answer[:1] == answer[-1:] == '"':  # a spreadsheet's
            question, answer = (text[1:-1].replace('""', '"') for text in (question, answer))
        if not bar or not (started or answer):
            if started and not question.startswith("#"):
                raise file.error("has no | between question and answer. Add one", number)
            file.left_out["titles and comments"] += 1
            continue
        header = None if started else QUESTION_AND_ANSWER.find([question, answer])
        started = True
        if header:
            swapped = header == (1, 0)
        elif swapped:
            yield from whole_pair(file, number, answer, question)
        else:
            yield from whole_pair(file, number, question, answer)
