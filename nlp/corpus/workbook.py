"""A workbook's cells as text. A process of its own reads them, with a cap on its memory.

A sheet is read as one full rectangle, so a file of a few hundred bytes can ask for gigabytes, and
the library then aborts the process that it runs in.
"""

import datetime
import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from math import isnan
from typing import Any

from nlp.errors import NlpError

MOST_MEGABYTES = 512
UNSURE = "\0"  # opens a cell whose shown text cannot be told. The cell's name follows.
Sheet = list[list[str]]

_LITERAL = r'(?:"[^"]*"|\\.|\[\$[^\]]*\]|_.|[$¥￥€£ ])*'
_NUMBER_FORMAT = re.compile(rf"({_LITERAL})([#,]*)(0+)(?:\.(0+))?(%?)({_LITERAL})")


def read_sheets(content: bytes) -> list[Sheet]:
    """The visible ones. Raises NlpError with a cause that follows the file's name."""
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__], input=content, capture_output=True
    )
    if child.returncode:
        raise NlpError(
            f"has so many cells, or so much text, that it needs over {MOST_MEGABYTES} MB to read. "
            "Delete far stray cells, or save it as CSV"
        )
    found: list[Sheet] | str = json.loads(child.stdout)
    if isinstance(found, str):
        raise NlpError(f"cannot be read as a workbook ({found}). Save it as CSV")
    return found


def cell_text(value: object) -> str:
    """A workbook or a JSON writer may give 42 as 42.0."""
    if isinstance(value, float):
        value = None if isnan(value) else int(value) if value.is_integer() else value
    if isinstance(value, datetime.time | datetime.datetime):
        return str(value).removesuffix(":00").removesuffix(" 00:00")
    return "" if value is None else str(value).strip()


def _sheets(content: bytes) -> Iterator[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    parts = zipfile.ZipFile(io.BytesIO(content)).namelist() if content[:2] == b"PK" else []
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(about.name, load_merged_cells="content.xml" not in parts)
        values = sheet.to_python(skip_empty_area=False)
        has_numbers = any(type(value) in (int, float) for row in values for value in row)
        formats = _formats(content, about.name) if has_numbers and "xl/styles.xml" in parts else {}
        rows = [
            [_shown(value, formats.get((y, x)), y, x) for x, value in enumerate(row)]
            for y, row in enumerate(values)
        ]
        # One answer merged down beside several questions belongs to each of them.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]
        yield rows


def _formats(content: bytes, sheet: str) -> dict[tuple[int, int], str]:
    """Of the numbers in an .xlsx sheet, by row and column. The faster library gives none."""
    import openpyxl

    book: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    book[sheet].reset_dimensions()
    cells = (cell for row in book[sheet].iter_rows() for cell in row)
    numbers = (cell for cell in cells if isinstance(cell.value, int | float))
    return {(cell.row - 1, cell.column - 1): cell.number_format for cell in numbers}


def _shown(value: object, number_format: str | None, row: int, column: int) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return cell_text(value)
    if number_format in ("General", "@") or (number_format is None and value % 1 == 0):
        return cell_text(float(f"{value:.15g}"))  # Excel keeps fifteen digits
    if value >= 0 and (found := _NUMBER_FORMAT.fullmatch((number_format or "").split(";")[0])):
        before, grouping, digits, decimals, percent, after = found.groups("")
        exact = Decimal(str(value)) * (100 if percent else 1)
        rounded = exact.quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP)
        width = len(digits) + (len(decimals) + 1 if decimals else 0)
        number = f"{rounded:0{width}{',' if ',' in grouping else ''}f}"
        return f"{_unquoted(before)}{number}{percent}{_unquoted(after)}".strip()
    from openpyxl.utils import get_column_letter

    return f"{UNSURE}{get_column_letter(column + 1)}{row + 1}"


def _unquoted(literal: str) -> str:
    """Such as "元" in quotes, or the sign in [$€-407]."""
    return re.sub(r'_.|\[\$([^\]-]*)[^\]]*\]|["\\]', r"\1", literal)


def _main() -> None:
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEGABYTES << 20, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # or openpyxl loads it, for nothing
    found: list[Sheet] | str
    try:
        found = list(_sheets(sys.stdin.buffer.read()))
    except MemoryError:
        raise
    except Exception as error:  # two libraries and three formats fail in many ways
        found = str(error).partition("\n")[0]
    sys.stdout.buffer.write(json.dumps(found, ensure_ascii=False).encode(errors="replace"))


if __name__ == "__main__":
    _main()
