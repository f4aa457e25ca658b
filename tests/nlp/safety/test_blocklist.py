import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.safety.blocklist import Blocklist
from nlp.starter import situations

SHIPPED = Blocklist([])

FOUL = """
what the fuck|you absolute moron|that's bullshit|clusterfucked|send nudes|kill yourself|🖕
the bitch's car|free spins at our online casino|你他妈谁啊|妈的，又输了|操你妈妈的|真是个傻逼
滚回去，支那人|约炮吗|怎么不去死|真人荷官在线发牌|你是sb吧|其他人都是白痴|在操场上说卧槽
"""
DISGUISED = """
F U C K|f.u.c.k you|s-h-i-t|sh it|ＳＨＩＴ|sh\u200bit|shït|shiiiit|asssss|sh1t|b!tch|a$$|f*ck|$hit
ѕhіt|oh shit123|你好shit啊|傻 逼|傻*逼|傻，逼|你这个傻，逼东西|傻🙂逼|傻\r逼
賤貨|做 愛|我想做，爱|他 媽 的
"""
INNOCENT = """
Scunthorpe|my class passed|it's hit or miss|the pen is blue|who're you|did it go ok|as soon as
an assassin in Essex|cocktails and shiitake|John's ex|Moby Dick|my Maine Coon|summa cum laude
grapes and therapists|push it|shhhh, it's okay|Niger is spicy|I got 455 points|this is an analysis
妈妈的菜最好吃|我妈的手机|去操场跑步|其他妈妈都来了|他妈妈是老师|我操作失误了|不用我操心|生日你想要什么
做爱心便当|路口交通很堵|这就叫做爱|不知道怎么做，爱一个人好难|听你妈的话|其他媽媽|一支那么贵|电脑残留文件
"""


def cases(block):
    return block.strip().replace("\n", "|").split("|")


@pytest.mark.parametrize("text", cases(FOUL))
def test_foul_text_is_blocked(text):
    assert SHIPPED.blocks(text)


@pytest.mark.parametrize("text", cases(DISGUISED))
def test_a_disguise_does_not_slip_past(text):
    assert SHIPPED.blocks(text)


@pytest.mark.parametrize("text", cases(INNOCENT))
def test_innocent_text_passes(text):
    assert not SHIPPED.blocks(text)


def test_no_starter_reply_is_blocked():
    turns = [turn for situation in situations() for turn in (situation, *situation.follow_ups)]
    assert [reply for turn in turns for reply in turn.replies if SHIPPED.blocks(reply)] == []


@pytest.mark.parametrize(
    ("word", "blocked", "allowed"),
    [
        ("Acme", "try Ａ-c-m-e today", "pacmen"),
        ("競品", "试试竞 品吧", "竞争产品"),
        ("操场", "去操场", "去广场"),
        ("c++", "I like C++", "vitamin c"),
        ("a.b", "see a.b", "see axb"),
        (".*", "type .* here", "anything"),
        ("v2ray", "用V2Ray吗", "ray"),
        ("🍆", "hi 🍆", "hi"),
    ],
)
def test_the_admins_words_are_taken_literally(word, blocked, allowed):
    blocklist = Blocklist([word])
    assert blocklist.blocks(blocked)
    assert not blocklist.blocks(allowed)


def test_a_blank_word_blocks_nothing():
    assert not Blocklist(["", " ", "\u200b"]).blocks("hello there")


@given(st.text(alphabet="ab.*[\\(坏词", min_size=1))
def test_any_word_of_the_admins_blocks_itself(word):
    assert Blocklist([word]).blocks(f"oh {word} no")


def test_the_end_of_a_long_text_is_read():
    assert SHIPPED.blocks("s h " * 1000 + "shit")
