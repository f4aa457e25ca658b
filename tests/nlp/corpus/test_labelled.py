from pathlib import Path

import pytest

from nlp.corpus.labelled import read_labelled
from nlp.errors import NlpError

ROWS = [("很好", "1"), ("so bad", "0"), ("love it", "1"), ("太差了", "0")]


def read(name, content, encoding="utf-8"):
    Path(name).write_text(content, encoding)
    return read_labelled(Path(name))


@pytest.mark.parametrize(
    ("name", "header", "row", "encoding"),
    [
        ("a.csv", "text,label\n", "{0},{1}\n", "utf-8-sig"),
        ("a.csv", "情感;编号;评论\n", "{1}.0;7;{0}\n", "gbk"),
        ("a.tsv", "", "{1}\t{0}\n", "utf-16"),
        ("a.csv", "words,verdict\n", "{0},{1}\n", "utf-8"),
        ("a.jsonl", "", '{{"Label": {1}, "sentence": "{0}"}}\n', "utf-8"),
        ("a.json", "", '{{"label": {1}.0, "text": "{0}"}}\n', "utf-8"),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(name, header, row, encoding):
    assert read(name, header + "".join(row.format(*cells) for cells in ROWS), encoding) == ROWS


def test_spellings_of_a_label_are_one_label():
    rows = read("a.csv", "text,label\na,VERY GOOD\nb,very good\nc,very good\nd,verygood \n")
    assert {label for _, label in rows} == {"very good"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "text,label\nhi,\n"), ("a.jsonl", '\n{"text": "hi", "label": NaN}')],
)
def test_a_missing_label_names_its_line(name, content):
    with pytest.raises(NlpError, match="line 2 has a text but no label"):
        read(name, content)
