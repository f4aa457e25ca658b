import csv
import gzip
import io
import json
import lzma
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.corpus.formats import READERS
from nlp.corpus.origin import Origin
from nlp.errors import NlpError

FAQ = [("几点开门？", "早上九点"), ("Where is it?", "On the left, by the door")]
FAQ_CSV = '几点开门？,早上九点\nWhere is it?,"On the left, by the door"\n'
FAQ_BARS = "几点开门？|早上九点\nWhere is it?|On the left, by the door\n"
FAQ_TABS = FAQ_BARS.replace("|", "\t")
RECORDS = [{"id": 1, "Answer": answer, "Question": question} for question, answer in FAQ]


def pairs_in(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [pair for turns in Origin(Path(name), **options).dialogs() for pair in pairwise(turns)]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def messages(question, answer):
    roles = {"system": "Be brief", "user": question, "assistant": [{"text": answer}]}
    return {"messages": [{"role": role, "content": text} for role, text in roles.items()]}


def workbook(rows, before="", after=""):
    def cell(column, row, value):
        place = f"{'ABC'[column]}{row}"
        if isinstance(value, int):
            return f'<c r="{place}"><v>{value}</v></c>'
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'

    data = "".join(
        f'<row r="{n}">{"".join(cell(i, n, v) for i, v in enumerate(row))}</row>'
        for n, row in enumerate(rows, 1)
    )
    relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="w" Type="{relation}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{relation}"><sheets>'
        '<sheet name="FAQ" sheetId="1" r:id="s"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships><Relationship Id="s" '
        f'Type="{relation}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/worksheets/sheet1.xml": f"<worksheet>{before}<sheetData>{data}</sheetData>{after}"
        "</worksheet>",
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


SAME_FAQ = {
    "bars.txt": FAQ_BARS,
    "wide-bars.txt": "店里的问题｜\n\n问题｜回答\n" + FAQ_BARS.replace("|", " ｜ "),
    "markdown.txt": "|question|answer|\n|---|---|\n" + "".join(f"|{q}|{a}|\n" for q, a in FAQ),
    "gbk.txt": FAQ_BARS.encode("gbk"),
    "utf16.txt": FAQ_TABS.replace("\n", "\r\n").encode("utf-16"),
    "packed.txt.gz": gzip.compress(FAQ_BARS.encode()),
    "packed.csv.xz": lzma.compress(FAQ_CSV.encode()),
    "blank-lines.txt": "\n\n".join("\n".join(pair) for pair in FAQ),
    "bare.csv": FAQ_CSV,
    "titled.csv": ("Our FAQ,\n,\n問題,回答（必填）\n" + FAQ_CSV + ",\n").encode("utf-8-sig"),
    "fenced.csv": f"```csv\n{FAQ_CSV}```\n",
    "semicolons.csv": FAQ_BARS.replace("|", ";"),
    "numbered.tsv": "".join(f"{n}\t{q}\t{a}\n" for n, (q, a) in enumerate(FAQ)),
    "reordered.tsv": "Answers\tTopic\tQuestions\n" + "".join(f"{a}\tx\t{q}\n" for q, a in FAQ),
    "book.xlsx": workbook([["Our FAQ"], ["question", "answer"], *FAQ]),
    "lists.json": json.dumps(FAQ, indent=1),
    "splits.json": json.dumps({"tags": ["a", "b"], "train": FAQ[:1], "valid": FAQ[1:]}),
    "records.json": json.dumps({"data": RECORDS}),
    "really-lines.json": json_lines({"turns": pair} for pair in FAQ),
    "records.jsonl": json_lines(RECORDS),
    "messages.jsonl": json_lines(messages(*pair) for pair in FAQ),
    "messages.json": json.dumps([messages(*pair) for pair in FAQ]),
    "no-extension": json_lines(FAQ),
    "bot.yml": "categories:\n- a\n- b\nconversations:\n"
    + "".join(f"- - {q}\n  - {a}\n" for q, a in FAQ),
    "film.conv": "".join(f"E\nM {q}\nM {a}\n" for q, a in FAQ),
}


@pytest.mark.parametrize("name", SAME_FAQ)
def test_every_way_of_saving_gives_the_same_pairs(name):
    assert pairs_in(name, SAME_FAQ[name]) == FAQ


def test_traditional_text_in_big5_stays_traditional():
    assert pairs_in("a.txt", "怎麼退款|請找客服\n".encode("big5")) == [("怎麼退款", "請找客服")]


def test_chinese_after_a_long_english_start_is_decoded():
    content = "hello|there\n" * 7000 + FAQ_BARS
    assert pairs_in("a.txt", content.encode("gbk"))[-2:] == FAQ


@pytest.mark.parametrize(
    ("content", "pair"),
    [
        ("你 吃饭 了 吗 ？|我 在 用 New York 的 菜谱", ("你吃饭了吗？", "我在用New York的菜谱")),
        ("今天下雨了 记得带伞|好的谢谢你 我知道了", ("今天下雨了 记得带伞", "好的谢谢你 我知道了")),
        ("好 " * 30 + "|o k 1 6", ("好" * 30, "ok16")),
    ],
)
def test_only_a_segmenters_spaces_are_taken_out(content, pair):
    assert pairs_in("a.txt", content) == [pair]


def test_tabs_divide_a_dialog_of_any_length():
    assert pairs_in("a.txt", "a1\ta2\ta3\nb1\tb2\n") == [("a1", "a2"), ("a2", "a3"), ("b1", "b2")]


def test_a_quote_in_a_scripts_tsv_is_just_a_quote():
    assert pairs_in("a.tsv", '"Hi" he said\tok\n"why\tso\n')[1] == ('"why', "so")


def test_yaml_words_are_not_turned_into_values():
    assert pairs_in("a.yml", "conversations:\n- - no\n  - 1.10\n") == [("no", "1.10")]


def test_a_merged_answer_serves_each_question_and_numbers_stay_whole():
    merged = '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>'
    book = workbook([["问题", "答案"], ["how many", 42], ["count"]], after=merged)
    assert pairs_in("a.xlsx", book) == [("how many", "42"), ("count", "42")]


def test_a_turn_too_long_to_send_does_not_join_its_neighbours():
    assert pairs_in("a.txt", f"one\ntwo\n{'x' * 5000}\nthree\nfour") == [
        ("one", "two"),
        ("three", "four"),
    ]


def test_subtitles_keep_speech_in_one_language_and_break_at_pauses():
    cues = [
        (1, "本字幕由某某字幕组制作"),
        (2, "<i>你去哪儿</i>\nWhere to?"),
        (3, "-回家  -[叹气]好吧\n- Home. - Fine."),
        (4, "♪ 啦啦啦 ♪"),
        (30, "早上好\nMorning."),
        (31, "早\nHi."),
    ]
    srt = "".join(f"{s}\n00:00:{s:02},000 --> 00:00:{s:02},900\n{text}\n\n" for s, text in cues)
    assert pairs_in("a.srt", srt) == [("你去哪儿", "回家"), ("回家", "好吧"), ("早上好", "早")]


def test_styled_subtitles_lose_songs_layers_and_the_japanese_track():
    cues = [(1, "OP", "飞向天空"), (2, "cn", r"{\b1}真热啊"), (2, "cn", "真热啊")]
    cues += [(2, "b", "暑いね"), (3, "b", "本当"), (4, "b", "うん"), (3, "cn", "是啊")]
    events = (f"Dialogue: 0,0:00:0{s}.00,0:00:0{s}.90,{st},,0,0,0,,{t}\n" for s, st, t in cues)
    assert pairs_in("a.ass", "[Script Info]\n[Events]\n" + "".join(events)) == [("真热啊", "是啊")]


def test_webvtt_notes_and_cue_names_are_not_speech():
    vtt = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Al>Tea &amp; cake?\n\nNOTE check\n\n"
    vtt += "second\n00:02.000 --> 00:03.000\nPlease\n"
    assert pairs_in("a.vtt", vtt) == [("Tea & cake?", "Please")]


REFUSED = {
    "gap.csv": ('q,a\n"two\nlines",ok\nwhy,\n', "line 4 has a question but no answer"),
    "comma.csv": ("q,a\nhi,well, hello\n", "line 2 has too many cells"),
    "quote.csv": ('q,a\nhi,"open\nwhy,so\n', "line 2 has a stray quote"),
    "wide.csv": ("hi,hello,greeting\n", "3 columns and no header"),
    "bar.txt": (FAQ_BARS + "lonely\n", "line 3 has no |"),
    "unsure.txt": ("one\ntwo|three\nfour\n", "--format"),
    "cut.jsonl": ('["a","b"]\n["c",\n', "line 2 is not valid JSON"),
    "cut.json": ('[\n["a","b"],\n["c" "d"]]', "line 3 is not valid JSON"),
    "odd.jsonl": ('["a","b"]\n{"x":1}\n', "line 2 is no dialog"),
    "deep.json": ("[" * 100_000, "nested"),
    "deep.jsonl": ("[" * 100_000 + "]" * 100_000, "nested"),
    "deep.yml": ("[" * 1000, "nested"),
    "long.json": ('["' + "x" * 3_000_000, "over 1,000,000"),
    "long.txt": ("x" * 1_000_001, "line 1 is over"),
    "alias.yml": ("a: &a [x, y]\nconversations: [*a, *a]\n", "line 2 has an alias"),
    "colon.yml": ("conversations:\n- - hi\n  - note: this\n", "line 2 has a turn that is not"),
    "mark.conv": ("E\nM hi\nX ho\n", "line 3 starts with neither"),
    "time.srt": ("1\n00:00:01,000 --> soon\nhi\n", "line 2 has a time"),
    "cut.txt.gz": (gzip.compress(FAQ_BARS.encode())[:-12], "cannot be unpacked"),
    "byte.txt": (("你好|好啊\n" * 9000).encode() + b"\xff|x\n", "line 9001 is not utf-8"),
    "fake.xlsx": ("hello", "cannot be read as a workbook"),
    "far.xlsx": (workbook(FAQ, before='<dimension ref="A1:XFD1048576"/>'), "cells"),
    "messages.html": ("<!DOCTYPE html>\n<html>", "as JSON, not HTML"),
    "empty.srt": ("", "gives no pairs"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_broken_file_gets_one_line_that_names_the_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(NlpError) as refusal:
        pairs_in(name, content)
    assert cause in str(refusal.value)
    assert str(refusal.value).startswith(name) and "\n" not in str(refusal.value)


def test_a_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr("nlp.corpus.input_file.MAX_UNPACKED", 1 << 20)
    with pytest.raises(NlpError, match="unpacks to over 1 MB"):
        pairs_in("a.txt.gz", gzip.compress(b"\n" * (2 << 20)))


def test_format_and_encoding_can_be_chosen():
    content = "да|нет\nну|ок\n".encode("cp1251")
    assert pairs_in("a.txt", content, format="lines", encoding="cp1251") == [("да|нет", "ну|ок")]
    with pytest.raises(NlpError, match="not an encoding"):
        pairs_in("a.txt", content, encoding="nonsense")


texts = st.text('好麼é😀ab,;|"\t\n ', max_size=12).map(lambda text: f"x{text}x".replace(" ", " y"))


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(rows, delimiter):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([("question", "answer"), *rows])
    assert pairs_in("a.csv", content.getvalue().encode("utf-8-sig")) == rows


@pytest.mark.parametrize("format", READERS)
@given(name=st.sampled_from(list(SAME_FAQ)), at=st.integers(0, 200), noise=st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(format, name, at, noise):
    content = SAME_FAQ[name] if isinstance(SAME_FAQ[name], bytes) else SAME_FAQ[name].encode()
    with suppress(NlpError):
        found = pairs_in(name, content[:at] + noise + content[at + 2 :], format=format)
        assert all(prompt and reply for prompt, reply in found)
