"""A chat's lessons as CSV, in the form that an import reads."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence

from bot.formatting import Formatting
from nlp.text.cells import as_text_cell
from storage.values import Lesson


def csv_lines(lessons: Sequence[Lesson]) -> Iterator[bytes]:
    most = max((len(lesson.questions) for lesson in lessons), default=1)
    yield codecs.BOM_UTF8  # without it, Excel guesses the encoding
    yield _line(["question", "answer", "links", *(f"question{n}" for n in range(2, most + 1))])
    for lesson in lessons:
        title, *others = lesson.questions
        links = (span.url for span in Formatting.decode(lesson.formatting).spans if span.url)
        yield _line([title, lesson.answer, " ".join(links), *others])


def _line(cells: Sequence[str]) -> bytes:
    csv.writer(text := io.StringIO()).writerow(map(as_text_cell, cells))
    return text.getvalue().encode(errors="replace")
