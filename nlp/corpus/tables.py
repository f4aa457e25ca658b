"""Two columns out of CSV, TSV or a workbook, as people save them."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, dropwhile, islice
from math import isnan

from nlp.corpus.columns import Columns
from nlp.corpus.input_file import MAX_LINE, InputFile

Row = tuple[int, list[str]]  # the line it starts on, and its cells
WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_DELIMITERS = "\t;,|｜"  # of two that fit as well, the one that is rarer in prose wins
_HEADER_WITHIN = 20
MAX_CELLS = 20_000_000
_FAR_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')


def two_columns(file: InputFile, columns: Columns) -> Iterator[tuple[int, str, str, bool]]:
    """Each row's line, its two cells, and whether a header said which is which."""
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
        elif any_header:
            file.left_out["sheets with no header"] += bool(start)
            continue
        else:
            body, names = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, start)), []
            if not start:
                continue
            above, places = len(start) - len(body), _places(file, body, columns)
            width = max(places) + 1
        file.left_out["title lines"] += above
        for line, cells in chain(body, rest):
            if any(cells[width:]) and (names or not "".join(cells[width:]).isdigit()):
                raise file.error("has too many cells. Put quotes around text with commas", line)
            first, second = (cells[place] if place < len(cells) else "" for place in places)
            is_rule = first.strip(":").startswith("---") and second.strip(":").startswith("---")
            if cells != names and (first or second) and not is_rule:
                yield line, first, second, bool(names)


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
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error:
        problem = 'has a stray quote. Put the cell in quotes, and write each " inside it as ""'
        raise file.error(problem, line) from None


def _sheets(file: InputFile) -> list[Iterable[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with file.binary() as stream:
        content = io.BytesIO(stream.read())
    sheets: list[Iterable[Row]] = []
    try:
        if zipfile.is_zipfile(content):
            _check_size(file, zipfile.ZipFile(content))
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=file.suffix != ".ods")
            rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            # One answer merged down beside several questions belongs to each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            sheets.append(enumerate(rows, 1))
    except (CalamineError, zipfile.BadZipFile, zlib.error, ValueError, RuntimeError) as error:
        raise file.error(f"cannot be read as a workbook ({error}). Save it as CSV") from None
    return sheets


def _check_size(file: InputFile, book: zipfile.ZipFile) -> None:
    """A sheet is read as one full rectangle, so a far stray cell would take all memory."""
    file.check_unpacked(sum(part.file_size for part in book.filelist))
    for part in book.filelist:
        if corner := _FAR_CORNER.search(book.open(part).read(4096)):
            width = reduce(lambda total, letter: total * 26 + letter - 64, corner[1], 0)
            if width * int(corner[2]) > MAX_CELLS:
                raise file.error(f"has a sheet of over {MAX_CELLS:,} cells. Save it as CSV")


def cell_text(value: object) -> str:
    """A workbook or a JSON writer may give 42 as 42.0."""
    if isinstance(value, float):
        value = None if isnan(value) else int(value) if value.is_integer() else value
    return "" if value is None else str(value).strip()
