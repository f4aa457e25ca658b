"""Two columns out of CSV, TSV or a workbook, as people save them."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from nlp.corpus import chat_logs
from nlp.corpus.columns import Columns
from nlp.corpus.input_file import MAX_LINE, InputFile
from nlp.corpus.workbook import UNSURE, read_sheets
from nlp.errors import NlpError

Row = tuple[int, list[str]]  # the line it starts on, and its cells
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_DELIMITERS = "\t|｜;,"  # of two that fit as well, the one that is rarer in prose wins
_HEADER_WITHIN = 20


class Cells(NamedTuple):
    line: int
    first: str
    second: str
    more_firsts: list[str]
    header: list[str]  # empty if there is none


def two_columns(file: InputFile, columns: Columns) -> Iterator[Cells]:
    tables = _sheets(file) if file.suffix in WORKBOOKS else [_delimited(file, columns)]
    started = []
    for table in tables:
        rows = (row for row in table if any(row[1]))
        started.append((list(islice(rows, 200)), rows))
    any_header = any(_header(start, columns) for start, _ in started)
    for start, rest in started:
        if header := _header(start, columns):
            above, places = header
            body, names = start[above + 1 :], start[above][1]
            width = len(names)
            beside = (name for place, name in enumerate(names) if place not in places)
            if (
                columns.is_talk
                and not file.chosen_format
                and chat_logs.names_time_and_speaker(beside, True)
            ):
                raise chat_logs.refusal(file)
        elif any_header:
            file.left_out["sheets with no header"] += bool(start)
            continue
        else:
            body, names = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, start)), []
            if not start:
                continue
            if columns.is_talk and not file.chosen_format and _is_chat_log(start):
                raise chat_logs.refusal(file)
            above, places = len(start) - len(body), _places(file, body, columns)
            width = max(places) + 1
        file.left_out["title lines"] += above
        more = columns.find_more_firsts(names, places[0]) if names else []
        for line, cells in chain(body, rest):
            if any(cells[width:]):
                raise file.error("has too many cells. Put quotes around text with commas", line)
            first, second = (cells[place] if place < len(cells) else "" for place in places)
            is_rule = first.strip(":").startswith("---") and second.strip(":").startswith("---")
            if cells != names and (first or second) and not is_rule:
                others = [cells[place] for place in more if place < len(cells)]
                if unsure := next((c for c in (first, second, *others) if c[:1] == UNSURE), None):
                    problem = "whose look cannot be told. Format it as text, and type it again"
                    raise file.error(f"has a number in cell {unsure[1:]} {problem}")
                yield Cells(line, first, second, others, names)


def _is_chat_log(start: list[Row]) -> bool:
    """Of a table with no header for the columns wanted."""
    rows = [cells for _, cells in start]
    is_named = any(
        len(c) > 2 and chat_logs.names_time_and_speaker(c) for c in rows[:_HEADER_WITHIN]
    )
    return is_named or (
        len(rows[-1]) > 2 and chat_logs.has_stamped_lines(list(map(" ".join, rows)))
    )


def header_width(file: InputFile, columns: Columns, delimiter: str) -> int:
    """How many cells the header has when so divided, or 0 if there is none."""
    rows = _head(file, delimiter)
    header = _header(list(enumerate(rows)), columns)
    return len(rows[header[0]]) if header else 0


def _header(start: list[Row], columns: Columns) -> tuple[int, tuple[int, int]] | None:
    for index, (_, cells) in enumerate(start[:_HEADER_WITHIN]):
        if places := columns.find(cells):
            return index, places
    return None


def _places(file: InputFile, body: list[Row], columns: Columns) -> tuple[int, int]:
    """With no header, the two columns that are in use, not counting row numbers."""
    filled = Counter(place for _, cells in body for place, cell in enumerate(cells) if cell)
    used = sorted(place for place, count in filled.items() if count * 2 > len(body))
    if len(used) == 3 and all("".join(cells[used[0] :][:1]).isdigit() for _, cells in body):
        del used[0]
    if len(used) != 2:
        count = f"{len(used)} columns and no header" if len(used) > 2 else "only one column"
        raise file.error(f"has {count}. Add a first row that names the columns {columns}")
    return used[0], used[1]


def _head(file: InputFile, delimiter: str) -> list[list[str]]:
    csv.field_size_limit(MAX_LINE)
    lines = (line[:4096] for line in file.head)
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


def _delimited(file: InputFile, columns: Columns) -> Iterator[Row]:
    def evenness(delimiter: str) -> int:
        widths = Counter(len(cells) for cells in _head(file, delimiter) if len(cells) > 1)
        return max(widths.values(), default=0)

    named = (d for d in _DELIMITERS + "，；" if header_width(file, columns, d))
    delimiter = next(named, None) or max(_DELIMITERS, key=evenness)
    quoted = True
    if delimiter == "\t":
        # Spreadsheets quote TSV, and scripts do not: there a quote is just a quote.
        try:
            deque(csv.reader((text for _, text in file.lines()), delimiter="\t", strict=True), 0)
        except csv.Error:
            quoted = False
    reader = csv.reader(
        (text for _, text in file.lines()),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip().lstrip(UNSURE) for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        problem = 'has a stray quote. Put the cell in quotes, and write each " inside it as ""'
        raise file.error(problem, line) from None


def _sheets(file: InputFile) -> list[Iterable[Row]]:
    with file.binary() as stream:
        content = stream.read()
    try:
        return [enumerate(rows, 1) for rows in read_sheets(content)]
    except NlpError as error:
        raise file.error(str(error)) from None
