import pytest
from hypothesis import given
from hypothesis import strategies as st
from telegram import User

from bot.commands import Commands
from bot.names import Names
from bot.telegram.event import Event
from bot.telegram.updates import Reader
from nlp.settings import ReplySettings
from tests.fake_telegram import ALICE, BOB, GROUP, ME, FakeTelegram, chat_of

READER = Reader(User(**ME), Names(ReplySettings()), Commands(without={"mood"}))
STAND_IN = {"id": 1087968824, "is_bot": True, "first_name": "Group"}
FORWARD = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "X"}}
message = FakeTelegram().message


def read(*arguments, chat=GROUP, **fields):
    return READER.read({"message": message(*arguments, chat=chat, **fields)})


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("@myna_test_bot how are you", "how are you"),
        ("😀 你好@MYNA_test_bot", "😀 你好"),
        ("Myna, how are you?", "how are you?"),
        ("hey myna what's up", "hey what's up"),
        ("good night Myna!", "good night!"),
        ("what do you make of all this, Myna?", "what do you make of all this?"),
        ("八哥，你好", "你好"),
        ("谢谢八哥", "谢谢"),
        ("八哥", "八哥"),
        ("/help", "/help"),
        ("／help", "/help"),
        ("/HELP@Myna_Test_Bot me", "/help me"),
        ("/teach bye | so long, Myna", "/teach bye | so long, Myna"),
    ],
)
def test_a_call_in_a_group_arrives_without_the_name(said, meant):
    event = read(said)
    assert (event.addressed, event.text) == (True, meant)


@pytest.mark.parametrize(
    "said",
    [
        "nice day",
        "I once had a pet myna",
        "mynah birds talk",
        "Myna's replies are odd",
        "我家以前养过一只八哥",
        "@myna_test_bot2 hello",
        "write to me@myna_test_bot",
    ],
)
def test_talk_that_only_resembles_a_call_is_not_addressed(said):
    assert not read(said).addressed


@pytest.mark.parametrize("said", ["/help@other_bot", "/weather", "/mood"])
def test_commands_of_other_bots_and_those_left_out_pass(said):
    assert read(said) is None


def test_edits_channel_posts_other_bots_and_notices_pass():
    assert READER.read({"edited_message": message("hi")}) is None
    assert READER.read({"channel_post": message("hi")}) is None
    assert read("Myna, hi", **{"from": STAND_IN}) is None
    assert read(chat=ALICE, pinned_message=message("hi")) is None
    assert read(sticker={}) is None


@pytest.mark.parametrize("kind", ["sticker", "location", "contact", "dice"])
def test_what_is_no_text_reaches_the_bot_as_an_empty_message(kind):
    assert read(chat=ALICE, **{kind: {}}).text == ""


def test_anonymous_admins_and_channels_are_nobody():
    admin = read("/help", sender_chat=chat_of(GROUP), **{"from": STAND_IN})
    channel = read("/help", sender_chat={"id": -1009, "type": "channel"}, **{"from": STAND_IN})
    assert (admin.user, admin.anonymous_admin) == (None, True)
    assert (channel.user, channel.anonymous_admin) == (None, False)


def test_a_plain_message_in_a_topic_that_the_bot_made_is_no_reply():
    creation = message(forum_topic_created={"name": "Cats"}) | {"from": ME}
    event = read("hi", reply_to_message=creation, is_topic_message=True, message_thread_id=5)
    assert (event.addressed, event.quote, event.thread) == (False, None, 5)


def test_a_reply_thread_outside_a_forum_is_no_topic():
    event = read("hi", reply_to_message=message("hello") | {"from": ME}, message_thread_id=5)
    assert (event.addressed, event.quote.from_myna, event.thread) == (True, True, None)


def test_quoted_words_are_kept_for_commands_alone():
    theirs = message("my secret", BOB)
    assert "secret" not in read("Myna, look", reply_to_message=theirs).model_dump_json()
    assert read("/teach yes", reply_to_message=theirs).quote.text == "my secret"


def test_a_forward_neither_calls_nor_commands():
    assert not read("Myna, hi", **FORWARD).addressed
    assert read("/help", chat=ALICE, **FORWARD) is None
    assert read("hi", chat=ALICE, via_bot=STAND_IN).forwarded


@given(st.text() | st.text("/@ ,Myna八哥_testbohlp\n"))
def test_any_text_survives_the_inbox(text):
    event = read(text, chat=ALICE)
    assert event is None or Event.model_validate_json(event.model_dump_json()) == event
