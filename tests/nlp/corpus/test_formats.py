import csv
import gzip
import io
import json
import lzma
import zipfile
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.corpus.formats import READERS
from nlp.corpus.input_path import InputPath
from nlp.errors import NlpError

FAQ = [("几点开门？", "早上九点"), ("Where is it?", "On the left, by the door")]
FAQ_CSV = '几点开门？,早上九点\nWhere is it?,"On the left, by the door"\n'
FAQ_BARS = "几点开门？|早上九点\nWhere is it?|On the left, by the door\n"
FAQ_TABS = FAQ_BARS.replace("|", "\t")
RECORDS = [{"id": 1, "Answer": answer, "Question": question} for question, answer in FAQ]


def pairs_in(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [
        pair for turns in InputPath(Path(name), **options).dialogs() for pair in pairwise(turns)
    ]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def messages(question, answer):
    roles = {"system": "Be brief", "user": question, "assistant": [{"text": answer}]}
    return {"messages": [{"role": role, "content": text} for role, text in roles.items()]}


def workbook(rows, last_row="", after=""):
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
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{data}{last_row}</sheetData>{after}"
        "</worksheet>",
    }
    return zipped(parts)


def repeated_rows():
    cell = '<table:table-cell table:number-columns-repeated="90" office:value-type="string">'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}<text:p>{"x" * 99}</text:p>'
    table = f'<table:table table:name="a">{row}</table:table-cell></table:table-row></table:table>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": table})


def zipped(parts):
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
    "labels.txt": "Our FAQ\n\n" + "".join(f"Q: {q}\nA: {a}\n" for q, a in FAQ),
    "labels-zh.txt": "".join(f"{n}. 问：{q}\n答：{a}\n\n" for n, (q, a) in enumerate(FAQ, 1)),
    "only-answers.txt": "一、店铺\n"
    + "".join(f"{n}、{q}\n答：{a}\n" for n, (q, a) in enumerate(FAQ, 1)),
    "numbered.txt": "".join(f"{n}\t{q}\t{a}\n" for n, (q, a) in enumerate(FAQ)),
    "credited.tsv": "source\t问题\t答案\tauthor\tdate\n"
    + "".join(f"x\t{q}\t{a}\tal\t1\n" for q, a in FAQ),
    "one-line.txt": "".join(f"Q: {q} A: {a}\n" for q, a in FAQ),
    "bold.md": "# FAQ\n\n" + "".join(f"**Q: {q}**\n\nA: {a}\n\n---\n\n" for q, a in FAQ),
    "pasted.md": "".join(f"##\xa0{q}\n\n{a}\n\n" for q, a in FAQ),
    "headings.md": "# FAQ\nWelcome.\n## Shop\n" + "".join(f"### {q}\n\n{a}\n\n" for q, a in FAQ),
    "maker.qna": "> a comment\n" + "".join(f"# ? {q}\n```markdown\n{a}\n```\n\n" for q, a in FAQ),
    "maker.tsv": "Question\tAnswer\tSource\tMetadata\nGuide\t\tx\t\n" + FAQ_TABS,
    "titled-bars.txt": "Our FAQ|\n|\n" + FAQ_BARS,
    "parts.jsonl": json_lines(messages(*pair) for pair in FAQ).replace('"text"', '"value"'),
    "roles.json": json.dumps([[m for pair in FAQ for m in messages(*pair)["messages"]]]),
    "marked-turns.txt": "".join(f"{q} __eou__ {a} __eou__\n" for q, a in FAQ).replace("?", " ?"),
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


def formatted(value, number_format):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["question", "answer"])
    book.active.append(["how much", value])
    book.active["B2"].number_format = number_format
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.15, "0%", "15%"),
        (123, "00000", "00123"),
        (1234.5, '"¥"#,##0.00', "¥1,234.50"),
        (0.375, "h:mm", "09:00"),
    ],
)
def test_a_number_is_read_as_its_cell_shows_it(value, number_format, shown):
    assert pairs_in("a.xlsx", formatted(value, number_format)) == [("how much", shown)]


def test_a_number_whose_look_cannot_be_told_is_named():
    with pytest.raises(NlpError, match="cell B2"):
        pairs_in("a.xlsx", formatted(0.5, "# ?/?"))


def test_a_faq_keeps_whole_bodies_and_every_phrasing():
    body = "Run this:\n\n```sh\n# as root?\nreboot\n```\n### Then\nwait."
    assert pairs_in("a.md", f"## How?\n{body}\n") == [("How?", body)]
    qna = "# ? one\n- two\n**Filters:**\n- a = b\n```\nyes\n```\n"
    assert (
        pairs_in("a.qna", qna)
        == pairs_in("a.txt", "Q: one\nQ: two\nA: yes")
        == [("one", "yes"), ("two", "yes")]
    )
    maker = "Question\tAnswer\tSource\tMetadata\nhow\t1. Stop.\\n2. Go.\n"
    assert pairs_in("a.tsv", maker) == [("how", "1. Stop.\n2. Go.")]


def test_bars_divide_a_csv_whose_answers_have_commas():
    assert pairs_in("a.csv", "早 | 早,吃了吗\n在吗 | 在,说吧\n")[1] == ("在吗", "在,说吧")


def test_format_overrules_the_look_of_a_chat_log():
    assert len(pairs_in("a.txt", REFUSED["irc.log"][0], format="lines")) == 1


def test_an_arrow_or_a_blank_first_line_in_a_cue_loses_nothing():
    vtt = "WEBVTT\n\n00:01.000 --> 00:02.000\n \nWhere to?\n\n00:02.000 --> 00:03.000\nA --> B\n"
    assert pairs_in("a.vtt", vtt) == [("Where to?", "A --> B")]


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
    "messages.html": ("<!DOCTYPE html>\n<html>", "as JSON, not HTML"),
    "sparse.xlsx": (
        workbook(FAQ, last_row='<row r="1048576"><c r="BZ1048576"><v>1</v></c></row>'),
        "512 MB",
    ),
    "repeated.ods": (repeated_rows(), "512 MB"),
    "whatsapp.txt": ("1/2/25, 8:01 PM - Al: hi\n1/2/25, 8:02 PM - Bo: yo\n", "personal chat log"),
    "qq.txt": ("2025-01-02 8:01:09 甲(1)\n在吗\n\n2025-01-02 8:02:10 乙(2)\n在\n", "chat log"),
    "copied.txt": ("Al, [02.01.2025 08:01]\nhi\n\nBo, [02.01.2025 08:02]\nyo\n", "chat log"),
    "irc.log": ("[08:01] <al> hi\n[08:02] <bo> yo\n", "chat log"),
    "line.txt": ("08:01\tAl\thi\n08:02\tBo\tyo\n", "chat log"),
    "log.csv": ("id,talker,msg,CreateTime\n1,al,hi,1\n2,bo,yo,2\n", "chat log"),
    "log.json": (
        json.dumps([{"author": a, "timestamp": 1, "content": "hi"} for a in "ab"]),
        "chat log",
    ),
    "support.csv": ("timestamp,user_id,message,response\n1,al,hi,yo\n", "chat log"),
    "pasted.txt": ("甲 10:23:45\n在吗\n乙 10:24:01\n在\n甲 10:25:00\n好\n", "chat log"),
    "thousands.csv": ("hi,yo\nbye,see you\nHow much?,It costs 1,000\n", "line 3 has too many"),
    "unlabelled.txt": ("Q: one\nyes\nQ: two\nA: no\n", "lacks its A:"),
    "fields.txt": ("1 +++$+++ hi\n2 +++$+++ yo\n", "+++$+++ on most lines"),
    "commas.txt": ("Open?,At nine.\nParking?,Behind.\n", "--format table"),
    "script.txt": ("Al: hi\nBo: yo\nAl: bye\n", "speaker's name"),
    "unanswered.txt": ("Q: one\nA: yes\nQ: two\n", "line 3 has a question but no answer"),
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


@pytest.mark.slow
@pytest.mark.parametrize("format", READERS)
@given(name=st.sampled_from(list(SAME_FAQ)), at=st.integers(0, 200), noise=st.binary(max_size=3))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(format, name, at, noise):
    content = SAME_FAQ[name] if isinstance(SAME_FAQ[name], bytes) else SAME_FAQ[name].encode()
    with suppress(NlpError):
        found = pairs_in(name, content[:at] + noise + content[at + 2 :], format=format)
        assert all(prompt and reply for prompt, reply in found)
