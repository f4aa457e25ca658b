"""A chat's lessons from a file. It stays in memory, since lessons are personal."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from nlp.answers.titles import is_distinctive
from nlp.corpus.cleaning import clean, clean_dialogs
from nlp.corpus.formats import READERS, TELEGRAM, format_of, table
from nlp.corpus.input_file import InputFile

MOST_QUESTIONS = 20_000


def read_answers(name: str, content: bytes) -> tuple[list[tuple[list[str], str]], Counter[str]]:
    """Each answer's questions and its body, and what was left out."""
    file = InputFile(Path(Path(name).name or "file"), content=content)
    found: list[tuple[list[str], str]] = []
    questions_of: dict[str, list[str]] = {}
    count = 0
    for questions, body in _rows(file):
        if (count := count + len(questions)) > MOST_QUESTIONS:
            raise file.error(f"has over {MOST_QUESTIONS:,} questions. Use myna corpus add for it")
        if body in questions_of and is_distinctive(body):
            questions_of[body] += questions
        else:
            questions_of[body] = questions
            found.append((questions, body))
    if not found:
        raise file.error("has no question with an answer")
    return found, +file.left_out


def _rows(file: InputFile) -> Iterator[tuple[list[str], str]]:
    name = format_of(file)
    if name == "table":
        for questions, body in table.rows(file):
            yield list(map(clean, questions)), clean(body)
        return
    dialogs = clean_dialogs(READERS[name](file), file.left_out) if name != TELEGRAM else [()]
    for dialog in dialogs:
        if len(turns := list(islice(dialog, 3))) != 2:
            raise file.error("holds dialogs. Lessons need a question and an answer in each row")
        yield turns[:1], turns[1]
