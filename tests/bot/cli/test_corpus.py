import asyncio
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.corpus import Format, app
from nlp import starter
from nlp.corpus import sources
from nlp.corpus.database import store_of
from nlp.corpus.formats import READERS, TELEGRAM
from nlp.errors import NlpError
from nlp.reply import PairId
from nlp.settings import Settings


def myna(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def exported():
    return [json.loads(line)["turns"] for line in myna("export").splitlines()]


def telegram_export(name="chat/result.json"):
    talk = [(1, "Ann", "seen the quokka"), (2, "Bo", "under the wisteria")]
    messages = [
        {"type": "message", "date_unixtime": "9", "from": who, "from_id": f"user{n}", "text": text}
        for n, who, text in talk
    ]
    return write(name, json.dumps({"type": "private_group", "id": 7, "messages": messages}))


def test_the_format_option_offers_every_reader():
    assert set(Format) == {*READERS, TELEGRAM}


def test_a_file_is_added_listed_exported_and_removed_without_a_database(home):
    assert "Added faq.txt: 1 pair" in myna("add", write("faq.txt", "Hi|Hello!"))
    assert "Nothing to add" in myna("add", "faq.txt")
    assert "Replaced" in myna("add", write("faq.txt", "Hi|Hey!\nBye|See you"))
    assert myna("list").startswith("faq.txt\t2 pairs")
    assert exported() == [["Hi", "Hey!"], ["Bye", "See you"]]
    myna("remove", "faq.txt")
    assert (myna("list"), exported(), list(home.glob("cache/index/*/"))) == ("", [], [])
    assert not (home / "myna.db").exists()


def test_a_folder_is_one_source_and_all_or_nothing():
    write("talk/1.txt", "one\ntwo")
    write("talk/2.csv", "three,four")
    write("talk/cover.jpg", "")
    assert "files of other kinds: 1" in myna("add", "talk")
    write("talk/1.txt", "changed\ntwo")
    telegram_export("talk/old.json")
    with pytest.raises(NlpError, match="personal"):
        myna("add", "talk")
    assert exported() == [["one", "two"], ["three", "four"]]


def test_two_sources_of_one_name_are_told_apart_by_path():
    myna("add", write("a/faq.txt", "x|1"), write("b/faq.txt", "y|2"))
    with pytest.raises(NlpError, match="Several"):
        myna("remove", "faq.txt")
    myna("remove", "a/faq.txt")
    assert exported() == [["y", "2"]]


def test_a_pair_found_in_either_script_stays_dropped_when_added_again():
    myna("add", write("faq.txt", "怎麼開發票|找櫃檯\nHi|Hey"))
    myna("drop", myna("search", "开发票").split("\t")[0])
    myna("remove", "faq.txt")
    myna("add", "faq.txt")
    assert exported() == [["Hi", "Hey"]]


def test_a_starter_reply_can_be_found_and_dropped(home):
    situation = starter.situations()[0]
    reply = situation.replies[0]
    id_ = str(PairId.of_text(situation.key, reply))
    assert id_ in myna("search", reply)
    myna("drop", id_)
    assert id_ not in myna("search", reply)
    assert sources.dropped(home) == {id_: reply}


@pytest.mark.parametrize("id_", ["p1", "pizza", "0123456789"])
def test_an_unknown_id_is_refused(id_):
    with pytest.raises(NlpError, match="No pair has the id"):
        myna("drop", id_)


def test_an_export_lists_its_speakers_until_some_are_named(home):
    result = CliRunner().invoke(app, ["add", telegram_export()])
    assert "Ann" in result.stderr and "--speaker" in str(result.exception)
    assert not home.exists()


def test_an_export_is_encrypted_and_kept_out_of_the_shared_corpus(home):
    telegram_export()
    assert "1 pair" in myna("add", "chat", "--speaker", "Ann", "--speaker", "Bo")
    assert "Nothing to add" in myna("add", "chat/result.json", "--all-speakers")
    assert "personal" in myna("list")
    assert myna("search", "quokka") == myna("export") == ""
    assert not any(b"quokka" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    myna("remove", "chat")
    assert myna("list") == ""


def test_a_shared_export_joins_the_corpus_with_its_release():
    myna("add", telegram_export(), "--all-speakers", "--share")
    assert exported() == []

    async def publish():
        async with store_of(Settings.load()) as store:
            await store.releases.publish("base", None, [1])

    asyncio.run(publish())
    assert exported() == [["seen the quokka", "under the wisteria"]]
    myna("drop", myna("search", "Quokka").split("\t")[0])
    assert exported() == []


def test_consent_options_are_refused_for_a_file_that_everyone_would_hear():
    with pytest.raises(NlpError, match="for Telegram exports"):
        myna("add", write("chat.txt", "a\nb"), "--speaker", "Ann")


def test_separate_pairs_are_answers_and_longer_talk_is_dialog_unless_told_otherwise():
    assert "They are answers" in myna("add", write("faq.txt", "Hi|Hello!"))
    assert "They are dialog" in myna("add", write("talk.txt", "one\ntwo\nthree"))
    assert "They are dialog" in myna("add", "faq.txt", "--as", "dialog")
    assert [line.split("\t")[-1] for line in myna("list").splitlines()] == ["dialog", "dialog"]
