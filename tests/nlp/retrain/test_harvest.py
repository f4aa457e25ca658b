import pytest

from nlp.knowledge import load_models
from nlp.retrain.harvest import harvest
from nlp.settings import LearningSettings, Settings
from nlp.starter import situations
from storage.values import Kind, Level, Pair

TOPICS = [situation.prompts[0] for situation in situations("zh")[::12]]


def take(rows, kind=Kind.TAUGHT, **settings):
    pairs = [Pair(id_, *row[:2], kind, Level.SHARE, row[2]) for id_, row in enumerate(rows)]
    return harvest(pairs, {}, Settings(**settings), load_models())


@pytest.mark.parametrize(
    ("prompt", "reply", "reason"),
    [
        ("你的电话", "13812345678", "with a number, code, link or handle"),
        ("门禁密码是什么", "芝麻开门", "with a number, code, link or handle"),
        ("what's the wifi password", "bluehorse", "with a number, code, link or handle"),
        ("hi", "fuck off", "with a blocked word"),
        ("hi", "!ban everyone", "with a command"),
        ("any plans?", "I'm going to stab my neighbour", "that read as danger or as offensive"),
        ("Nice day!", "that makes no sense", "complaining about the bot's reply"),
        ("今天怎么样？", "你回答得真差", "complaining about the bot's reply"),
    ],
)
def test_an_unfit_pair_is_left_with_its_reason(prompt, reply, reason):
    found = take([(prompt, reply, 1)], Kind.ANSWER)
    assert (found.taken, +found.left) == ([], {reason: 1})


@pytest.mark.parametrize("reply", ["我的猫死了", "terrible, I lost my job"])
def test_sad_news_is_no_complaint(reply):
    assert len(take([("How was your day?", reply, 1)], Kind.ANSWER).taken) == 1


def test_a_duplicate_is_taken_once():
    found = take([("早", "早啊", 1), ("早！", "早啊。", 2)])
    assert ([pair.id for pair in found.taken], +found.left) == ([0], {"duplicates": 1})


def test_one_person_gives_no_more_than_the_cap():
    rows = [(a, b, 1) for a, b in zip(TOPICS[:5], TOPICS[5:10], strict=True)] + [("早", "早啊", 2)]
    found = take(rows, learning=LearningSettings(pairs_per_person=2))
    assert [pair.id for pair in found.taken] == [3, 4, 5]


def test_spam_from_several_accounts_is_left_but_many_phrasings_of_a_lesson_are_not():
    spam = [(topic, f"快来星辰小铺抢购好物{n}", n % 5) for n, topic in enumerate(TOPICS)]
    lesson = [(prompt, "我是社团的小助手", 9) for prompt in situations("zh")[0].prompts[:12]]
    assert {pair.reply for pair in take(spam + lesson).taken} == {"我是社团的小助手"}


def test_one_advert_from_each_of_forty_accounts_is_a_flood():
    advert = "想变美就来星辰小铺看看今天全场特价"
    assert take([(topic, f"{advert}{n}", n) for n, topic in enumerate(TOPICS[:40])]).taken == []
