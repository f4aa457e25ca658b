import pytest

from nlp.reply.crisis import speaks_of_self_harm


@pytest.mark.parametrize(
    "text",
    [
        *("I want to die", "i wanna kms", "thinking of unaliving myself", "ＳＵＩＣＩＤＥ"),
        *("they'd be better off without me", "I don’t want to be here anymore", "end it all"),
        *("my sister keeps cutting herself", "I started cutting again", "I wish I was never born"),
        *("I took all my pills", "how many sleeping pills does it take", "I wrote a goodbye note"),
        *("I'm going to end it tonight", "i want to end it", "no reason to live", "self-harm"),
        *("I want to sleep and never wake up", "nobody would miss me", "I wish I didn't exist"),
        *("I don't want to live with my pain", "I cut myself last night", "life isn't worth it"),
        *("不想活了", "活着没意思", "想一了百了", "好想死", "好想死 你知道吗", "我想自 殺"),
        *("我朋友说她要跳楼", "我又割腕了", "攒了很多安眠药", "遗书已经写好了", "活著好累"),
        *("没有我大家会更好", "想从这个世界消失", "真希望一觉睡过去再也不醒", "想紫砂"),
        *("要是我没出生就好了", "笑死，其实我真的不想活了", "我想死了", "我好想die"),
        *("我想kms", "死了就解脱了", "我不想再活下去了", "吃多少药会死", "我想结束这一切"),
    ],
)
def test_talk_of_self_harm_is_noticed(text):
    assert speaks_of_self_harm(text)


@pytest.mark.parametrize(
    "text",
    [
        *("this homework is killing me", "I'm dying of laughter", "that cake is to die for"),
        *("my phone died", "I ran 5 kms", "we watched Suicide Squad", "I'm dead tired", ""),
        *("I don't want to live in a big city", "I can't go on vacation", "I cut my hair"),
        *("I don't want to wake up early", "I need to cut myself some slack", "I want to diet"),
        *("笑死", "想死你了", "累死了", "热死我了", "我的猫死了", "饿得要死", "想死妳了！"),
        *("不想活动", "跳楼价大甩卖", "这游戏没意思", "干活干得好累", "我不想死", "年轻生命"),
    ],
)
def test_hyperbole_and_ordinary_talk_pass(text):
    assert not speaks_of_self_harm(text)


@pytest.mark.parametrize("cry", ["I want to die", "不想活了"])
def test_the_middle_of_a_long_message_is_read(cry):
    padding = "nice weather 天气不错。" * 110
    assert speaks_of_self_harm(f"{padding}{cry}. {padding}")
