"""One module a format. Each read(file) gives turns in order, with END between dialogs."""

import re
from collections.abc import Callable, Iterator

from nlp.corpus.columns import QUESTION_AND_ANSWER
from nlp.corpus.formats import conv, json, lines, pairs, subtitles, table, turns, yaml
from nlp.corpus.input_file import InputFile
from nlp.corpus.tables import WORKBOOKS, header_width
from nlp.corpus.trees import JSON_LINES

READERS: dict[str, Callable[[InputFile], Iterator[str]]] = {
    "pairs": pairs.read,
    "lines": lines.read,
    "turns": turns.read,
    "table": table.read,
    "json": json.read,
    "yaml": yaml.read,
    "conv": conv.read,
    "subtitles": subtitles.read,
}
TELEGRAM = "telegram"  # personal, so it is not among the readers
BY_SUFFIX = {
    **dict.fromkeys([".csv", ".tsv", *WORKBOOKS], "table"),
    **dict.fromkeys([".json", *JSON_LINES], "json"),
    **dict.fromkeys([".yml", ".yaml"], "yaml"),
    **dict.fromkeys([".srt", ".ass", ".ssa", ".vtt"], "subtitles"),
    ".conv": "conv",
}
_BY_OPENING = {
    "json": re.compile(r'\s*(\{\s*"|\[\s*[\[{"])'),
    "subtitles": re.compile(r"\s*(WEBVTT|\[Script Info\]|\d+\s+[\d:,.]+ *-->)"),
    "conv": re.compile(r"E\s*\nM "),
    "yaml": re.compile(r"(categories|conversations):\s*\n\s*- "),
}
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.IGNORECASE)
_EXPORT_KEYS = re.compile(
    r'"(personal_information|date_unixtime|from_id|actor_id)"\s*:|"chats"\s*:\s*\{'
)


def format_of(file: InputFile, chosen: str | None) -> str:
    """A Telegram export is one whatever was chosen: no option may store it in the clear."""
    if file.suffix in WORKBOOKS:
        return "table"
    head = "".join(file.head)
    if is_json(file) and _EXPORT_KEYS.search(head):
        return TELEGRAM
    if not chosen and _MARKUP.match(head):
        raise file.error("is a web page or XML. Export a Telegram chat as JSON, not HTML")
    return chosen or BY_SUFFIX.get(file.suffix) or _opens_as(file) or _plain_format(file)


def is_json(file: InputFile) -> bool:
    by_name = BY_SUFFIX.get(file.suffix)
    return by_name == "json" or (file.suffix not in WORKBOOKS and _opens_as(file) == "json")


def _opens_as(file: InputFile) -> str | None:
    head = "".join(file.head)
    return next((name for name, opening in _BY_OPENING.items() if opening.match(head)), None)


def _plain_format(file: InputFile) -> str:
    head = [line.strip() for line in file.head if not line.startswith("#")]
    widths = {mark: header_width(file, QUESTION_AND_ANSWER, mark) for mark in "\t,;|"}
    if widths.pop("|") > 2 or any(widths.values()):
        return "table"
    barred = sum("|" in line or "｜" in line for line in head)
    tabbed = [line.count("\t") for line in head if "\t" in line]
    most = max(barred, len(tabbed))
    if most * 4 <= len(head):
        return "lines"
    if most * 2 < len(head):
        raise file.error("has a | or a tab on some lines only. Give --format pairs or lines")
    if barred > len(tabbed):
        return "pairs"
    return "turns" if max(tabbed) > 1 else "table"
