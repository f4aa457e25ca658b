"""A user's labelled texts, from a table or from JSON."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from nlp.corpus.cleaning import clean, one_line
from nlp.corpus.columns import Columns
from nlp.corpus.formats import is_json
from nlp.corpus.input_file import InputFile
from nlp.corpus.tables import two_columns
from nlp.corpus.trees import json_pieces
from nlp.corpus.workbook import cell_text
from nlp.text.normalize import normalize

_COLUMNS = Columns(
    "text sentence review comment content tweet message texta reviewtext body utterance "
    "文本 句子 评论 内容 评论内容 评价内容 正文 消息 评价",
    "label sentiment polarity emotion class clas mood target category score rating "
    "标签 情感 情绪 情感倾向 情感标签 极性 类别 分类 评分",
)
Row = tuple[int, str, str]  # a line, its text and its label


def read_labelled(path: Path) -> list[tuple[str, str]]:
    """Each text with its label. Labels that differ in case or spaces take the usual spelling."""
    file = InputFile(path)
    found = []
    for line, text, label in _of_json(file) if is_json(file) else _of_table(file):
        text, label = clean(text), one_line(label)
        if not (text and label):
            has = "a text but no label" if text else "a label but no text"
            raise file.error(f"has {has}. Fill it in, or delete the line", line)
        if label.removeprefix("-").removesuffix(".0").isdecimal():
            label = label.removesuffix(".0")
        found.append((text, label))
    if not found:
        raise file.error(f"has no rows. Give it the columns {_COLUMNS}")
    counts = Counter(label for _, label in found)
    by_use = sorted(counts, key=lambda label: (counts[label], label == _plain(label)))
    usual = {_plain(label): label for label in by_use}
    return [(text, usual[_plain(label)]) for text, label in found]


def _plain(label: str) -> str:
    return normalize(label).replace(" ", "").rstrip(".。")


def _of_table(file: InputFile) -> list[Row]:
    table = list(two_columns(file, _COLUMNS))
    rows = [(row.line, row.first, row.second) for row in table]
    return rows if any(row.header for row in table) else _unnamed(rows)


def _unnamed(rows: list[Row]) -> list[Row]:
    """With no known header, labels are the column that repeats more, or else the shorter one."""
    first, second = (
        (len(set(cells)), sum(map(len, cells)))
        for cells in ([row[1] for row in rows], [row[2] for row in rows])
    )
    if first < second:
        rows = [(line, text, label) for line, label, text in rows]
    counts = Counter(label.casefold() for *_, label in rows)
    # A first row whose label no other row has, while theirs repeat, is a header in other words.
    is_header = len(counts) > 2 and counts[rows[0][2].casefold()] == 1
    return rows[1:] if is_header and sorted(counts.values())[1] > 1 else rows


def _of_json(file: InputFile) -> Iterator[Row]:
    for line, record in json_pieces(file, lambda keys, _: keys[-1] is None and len(keys) <= 2):
        if isinstance(record, dict) and (places := _COLUMNS.find(record)):
            fields = [list(record.values())[place] for place in places]
        elif record == [] or (isinstance(record, dict) and [] in record.values()):
            continue  # the root, after its records
        else:
            fields = record if isinstance(record, list) else []
        if len(fields) != 2 or any(isinstance(field, list | dict) for field in fields):
            raise file.error(f"does not give one {_COLUMNS}. Add them as keys", line)
        text, label = (float(f) if isinstance(f, Decimal) else f for f in fields)
        yield line, cell_text(text), cell_text(label)
