from pathlib import Path

import pytest

from nlp import Responder
from nlp.answers.stage import SURE
from nlp.corpus import sources

FAQ = {
    "How do I turn on notifications?": "Open Settings and tap the bell.",
    "How much is shipping to Canada?": "Twelve dollars by post.",
    "How do I cancel my order?": "Press Cancel on the order page.",
    "Where is my invoice?": "Invoices are under Billing.",
    "几点开门？": "每天早上九点开门。",
    "怎么开启IPv6": "在上网设置里打开开关。",
    "AX3000T怎么刷机": "先下载对应的固件，再上传。",
    "光猫怎么改桥接": "登录光猫后台修改连接模式。",
}


@pytest.fixture
def say(home, indexed):
    sources.add(home, Path("faq"), list(FAQ.items()))
    responder = Responder.load()
    return lambda *history: responder.reply(history)


@pytest.mark.parametrize(
    ("asked", "title"),
    [
        ("how do i cancle my ordr", "How do I cancel my order?"),
        ("I'd like to cancel an order", "How do I cancel my order?"),
        ("怎么取消订单", "How do I cancel my order?"),
        ("ipv6 怎么 enable", "怎么开启IPv6"),
        (
            "Hi all, long time reader. I bought a lamp last week and it is lovely, but my boss "
            "wants the paperwork. Where can I find my invoice?",
            "Where is my invoice?",
        ),
    ],
)
def test_a_rewording_gets_the_answer_outright(say, asked, title):
    reply = say(asked)
    assert (reply.text, reply.matched, reply.suggestions) == (FAQ[title], title, [])


@pytest.mark.parametrize(
    "asked",
    [
        *("How do I turn off notifications?", "How much is shipping to Mexico?", "几点关门？"),
        *("怎么关闭IPv6", "AX9000怎么刷机", "How do I not cancel my order?"),
    ],
)
def test_a_near_miss_is_only_offered(say, asked):
    reply = say(asked)
    assert (reply.source, reply.matched) == ("fallback", "")
    assert reply.suggestions[0].question in reply.text


def test_two_questions_get_two_answers(say):
    reply = say("How do I cancel my order? And where is my invoice?")
    assert reply.text == "Press Cancel on the order page.\n\nInvoices are under Billing."


def test_a_question_on_a_taught_subject_gets_no_small_talk(say):
    assert say("光猫桥接后怎么拨号").pairs


@pytest.mark.parametrize("remark", ["my cat is asleep on my lap", "今天天气真好", "good morning"])
def test_small_talk_gets_no_answer_or_offer(say, remark):
    reply = say(remark)
    assert (reply.matched, reply.suggestions) == ("", [])


def test_min_confidence_zero_always_answers(say, monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__MIN_CONFIDENCE", "0")
    reply = Responder.load().reply(["How much is shipping to Mexico?"])
    assert reply.text == "Twelve dollars by post."
    assert reply.confidence < SURE


def test_long_questions_that_differ_only_in_the_middle_are_two(home, indexed):
    before, after = "I have read all the pages of the manual twice over. " * 4, " Thank you." * 20
    sources.add(home, Path("faq"), [(f"{before}{each}{after}", each) for each in ("red", "blue")])
    assert Responder.load().reply([f"{before}blue{after}"]).text == "blue"


def test_a_question_with_my_in_it_gets_an_offer_and_not_a_blank_from_memory(home, indexed):
    sources.add(home, Path("faq"), [("How can I change my name?", "Under Profile.")])
    assert "Under Profile." in Responder.load().reply(["Which page edits my name?"]).text


def test_a_title_with_a_blocked_word_is_not_shown(home, indexed, monkeypatch):
    monkeypatch.setenv("MYNA_REPLIES__BLOCKED_WORDS", "darn")
    sources.add(home, Path("faq"), [("Where is my darn invoice?", "Under Billing.")])
    reply = Responder.load().reply(["where can I find my invoice?"])
    assert (reply.text, reply.matched) == ("Under Billing.", "…")
