import json
from pathlib import Path

import pytest

from nlp.corpus.input_path import InputPath
from nlp.corpus.personal import Export
from nlp.errors import NlpError
from nlp.settings import Settings
from storage.values import Level

NAMES = {1: "Ann", 2: "小明", 3: "Cy", 4: "Ann", 5: "Quiz Bot"}


def said(user, text, at=0, **more):
    sender = {"from": NAMES[user], "from_id": f"user{user}"}
    return {"type": "message", "date_unixtime": str(1000 + at), "text": text} | sender | more


def export_of(*messages, kind="private_supergroup", id=77, account=False):
    numbered = [{"id": number} | message for number, message in enumerate(messages, 1)]
    chat = {"messages": numbered, "type": kind, "id": id}
    Path("result.json").write_text(json.dumps({"chats": {"list": [chat]}} if account else chat))
    return Export(InputPath(Path("result.json"), format="lines").export(), Settings.load(), "99")


def pairs_in(export, users=NAMES, share=False):
    return export.pairs({f"telegram:{user}" for user in users}, share)


def texts(*messages, **options):
    return [(pair.prompt, pair.reply) for pair in pairs_in(export_of(*messages), **options)]


def test_lines_are_joined_and_replies_and_gaps_are_followed():
    assert texts(
        said(1, "anyone here"),
        said(1, "", 1, sticker_emoji="👀"),
        said(1, ["for ", {"type": "bold", "text": "lunch"}], 2),
        said(2, "me", 3),
        said(3, "unrelated", 5000),
        said(2, "still on?", 5001, reply_to_message_id=3),
    ) == [("anyone here\nfor lunch", "me"), ("anyone here\nfor lunch", "still on?")]


def test_forum_topics_are_separate_conversations():
    topic = {"type": "service", "action": "topic_created", "date_unixtime": "1"}
    assert texts(
        topic,
        said(1, "in topic", reply_to_message_id=1),
        said(3, "in general"),
        said(2, "answer", reply_to_message_id=1),
    ) == [("in topic", "answer")]


@pytest.mark.parametrize(
    "unfit",
    [
        said(2, "/start"),
        said(2, "I want to kill myself"),
        said(2, "passed on", forwarded_from=None),
        said(2, "a gif", via_bot="@gif"),
        said(5, "question one"),
        said(2, "as the group", from_id="channel77"),
        said(2, "I am this bot", from_id="user99"),
        said(2, "you turnip"),
        said(4, "never agreed"),
    ],
)
def test_what_may_not_be_learned_is_in_no_pair_and_is_not_bridged(unfit, monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__BLOCKED_WORDS", '["turnip"]')
    talk = said(1, "before"), unfit, said(3, "after"), said(1, "last")
    assert texts(*talk, users=[1, 2, 3, 5, 99]) == [("after", "last")]


@pytest.mark.parametrize(
    ("kind", "chat"),
    [("public_supergroup", "-1000000000077"), ("private_group", "-77"), ("personal_chat", "77")],
)
def test_ids_are_those_of_live_chat(kind, chat):
    [pair] = pairs_in(export_of(said(1, "hi"), said(2, "yo"), kind=kind, account=True))
    assert (pair.chat, pair.prompt_by) == (f"telegram:{chat}", "telegram:1")


def test_an_old_exports_ids_lose_their_peer_kind():
    talk = said(1, "hi", from_id=(1 << 32) + 1), said(2, "yo", from_id=2)
    [pair] = pairs_in(export_of(*talk, kind="private_group", id=(2 << 32) + 77))
    assert (pair.chat, pair.prompt_by) == ("telegram:-77", "telegram:1")


def test_private_details_stay_in_their_chat_even_when_shared():
    export = export_of(said(1, "hi"), said(2, "how to reach you"), said(1, "ann@example.org"))
    assert [pair.level for pair in pairs_in(export, share=True)] == [Level.SHARE, Level.HERE]


def test_a_name_must_mean_exactly_one_person():
    export = export_of(said(1, "a"), said(4, "b"), said(3, "c"))
    assert export.people_named(["cy", "4"]) == {"telegram:3", "telegram:4"}
    with pytest.raises(NlpError, match="--speaker 1 or 4"):
        export.people_named(["Ann"])
    with pytest.raises(NlpError, match="Nobody"):
        export.people_named(["Zed"])


def test_words_that_could_never_be_forgotten_are_refused():
    with pytest.raises(NlpError, match="lacks the ids"):
        pairs_in(export_of(said(1, "hi", from_id=None), said(2, "yo")))


def test_a_forum_whose_topic_began_before_the_export_still_gives_pairs():
    talk = (said(1 + n % 2, f"line {n}", n, reply_to_message_id=900) for n in range(4))
    assert len(texts(*talk)) == 3


@pytest.mark.parametrize(("kind", "id_"), [("personal_chat", 777000), ("verification_codes", 5)])
def test_login_codes_are_never_read(kind, id_):
    assert not export_of(said(1, "code 48213"), said(2, "thanks"), kind=kind, id=id_).speakers


def test_what_telegram_desktop_writes_wrongly_is_read():
    chat = {"id": 7, "messages": [said(1, "几点ONE\\x41"), said(2, "九点TWO见", file="PATH")]}
    content = json.dumps(chat, ensure_ascii=False, indent=1).encode().replace(b"ONE", rb"\x01")
    content = content.replace(b"TWO", b"\\u2028\x80\xa8").replace(b'"PATH"', b"stickers/a b.webp")
    Path("result.json").write_bytes(content)
    (pair,) = pairs_in(Export(InputPath(Path("result.json")).export(), Settings.load(), "99"))
    assert (pair.prompt, pair.reply) == ("几点\\x41", "九点\n见")


def test_an_export_as_web_pages_is_told_to_be_json():
    Path("messages.html").write_text("<!DOCTYPE html><html></html>")
    with pytest.raises(NlpError, match="as JSON"):
        InputPath(Path()).export()
