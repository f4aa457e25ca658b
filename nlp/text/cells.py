"""Keeps a spreadsheet from running people's text as a formula."""

import re

_FORMULA = re.compile(r"'*[=+\-@＝＋－＠]")


def as_text_cell(text: str) -> str:
    """An apostrophe before what starts like a formula says that it is text."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
