"""One module a format. Each read(file) gives turns in order, with END between dialogs."""

import re
from collections.abc import Callable, Iterator

from nlp.corpus import chat_logs
from nlp.corpus.columns import QUESTION_AND_ANSWER
from nlp.corpus.formats import (
    conv,
    faq,
    json,
    lines,
    pairs,
    subtitles,
    table,
    telegram,
    turns,
    yaml,
)
from nlp.corpus.input_file import InputFile
from nlp.corpus.tables import WORKBOOKS, header_width
from nlp.corpus.trees import JSON_LINES

READERS: dict[str, Callable[[InputFile], Iterator[str]]] = {
    "pairs": pairs.read,
    "lines": lines.read,
    "turns": turns.read,
    "table": table.read,
    "faq": faq.read,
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
    ".qna": "faq",
}
_BY_OPENING = {
    "json": re.compile(r'\s*(\{\s*"|\[\s*[\[{"])'),
    "subtitles": re.compile(r"\s*(WEBVTT|\[Script Info\]|\d+\s+[\d:,.]+ *-->)"),
    "faq": re.compile(r"#+ ?\? "),
    "conv": re.compile(r"E\s*\nM "),
    "yaml": re.compile(r"(categories|conversations):\s*\n\s*- "),
}
_NUMBERED_ROW = re.compile(r"\d+ ?([\t|])[^\t|]+\1[^\t|]+")
_MARKUP = re.compile(r"\s*<(!doctype|html|\?xml)", re.IGNORECASE)
_EXPORT_KEYS = re.compile(
    r'"(personal_information|date_unixtime|from_id|actor_id)"\s*:|"chats"\s*:\s*\{'
)


def format_of(file: InputFile) -> str:
    """A Telegram export is one whatever was chosen: no option may store it in the clear."""
    if file.suffix in WORKBOOKS:
        return "table"
    if _EXPORT_KEYS.search(file.first_bytes.decode("latin-1")):
        file.repair = telegram.repaired
    head = "".join(file.head)
    if is_json(file) and _EXPORT_KEYS.search(head):
        return TELEGRAM
    if not file.chosen_format and _MARKUP.match(head):
        raise file.error("is a web page or XML. Export a Telegram chat as JSON, not HTML")
    known = file.chosen_format or BY_SUFFIX.get(file.suffix) or _opens_as(file)
    return known or _plain_format(file)


def is_read_in_a_folder(file: InputFile) -> bool:
    """Markdown only if it is a FAQ, since a folder's README is none."""
    if file.suffix == ".md":
        return faq.has_labels(file) or faq.has_question_headings(file)
    return True


def is_json(file: InputFile) -> bool:
    by_name = BY_SUFFIX.get(file.suffix)
    return by_name == "json" or (file.suffix not in WORKBOOKS and _opens_as(file) == "json")


def _opens_as(file: InputFile) -> str | None:
    head = "".join(file.head)
    return next((name for name, opening in _BY_OPENING.items() if opening.match(head)), None)


def _plain_format(file: InputFile) -> str:
    head = [line.strip() for line in file.head if not line.startswith("#")]
    widths = {mark: header_width(file, QUESTION_AND_ANSWER, mark) for mark in "\t,;|"}
    if (widths.pop("|") > 2 or any(widths.values())) and not faq.has_question_headings(file):
        return "table"
    if chat_logs.has_stamped_lines([line for line in head if not faq.is_labelled(line)]):
        raise chat_logs.refusal(file)
    if faq.has_labels(file):
        return "faq"
    if any(turns.END_OF_TURN in line for line in head):
        return "turns"
    barred = sum("|" in line or "｜" in line for line in head)
    tabbed = [line.count("\t") for line in head if "\t" in line]
    most = max(barred, len(tabbed))
    is_markdown = faq.has_question_headings(file) or (
        file.suffix == ".md" and faq.has_headings(file)
    )
    if is_markdown and most * 2 <= len(head):
        return "faq"
    if most * 4 <= len(head):
        if problem := lines.what_is_not_talk(file):
            raise file.error(f"{problem}. To take each line as it stands, give --format lines")
        return "lines"
    if most * 2 < len(head):
        raise file.error("has a | or a tab on some lines only. Give --format pairs or lines")
    if all(map(_NUMBERED_ROW.fullmatch, head)):
        return "table"
    if barred > len(tabbed):
        return "pairs"
    return "turns" if max(tabbed) > 1 else "table"
