import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.safety.private import holds_private_detail


@pytest.mark.parametrize(
    "text",
    [
        *("call 13812345678", "+1 (415) 555-0132", "138 0000 2000", "１３８１２３４５６７８"),
        *("幺三八一二三四五六七八", "1 3 8 1 2 3 4 5 6 7 8", "four eight two one", "四八二一"),
        *("11010519491231002X", "4111 1111 1111 1111", "123-45-6789", "it's 4821", "2020 1999"),
        *("door code 4821", "door code 2024", "my pin is 666", "the wifi password is sunshine"),
        *("密码是小猫爱吃鱼", "密碼 666666", "验证码 1314", "use xk7q9z", "hunter2", "门禁2000"),
        *("amy@example.com", "amy at example dot com", "https://example.test", "example.org"),
        *("t.me/somegroup", "去example.cn看", "ask @amy", "加我微信 amylee", "vx:amylee"),
        *("QQ号是12345", "my insta is amylee", "I live at 12 Oak Hill", "221B Baker Street"),
        *("find me on insta, annleeart", "look me up on linkedin, Ann Lee", "i go by annlee there"),
        *(
            "台北市大安區忠孝東路四段二十號五樓",
            "屋企喺沙田第三座廿二樓",
            "加我賴 annlee",
            "我微博叫小安不安",
        ),
        *("我住幸福路88号", "阳光小区3栋2单元", "地址是朝阳区望京", "车牌京A12345"),
    ],
)
def test_a_private_detail_is_noticed(text):
    assert holds_private_detail(text)


@pytest.mark.parametrize(
    "text",
    [
        *("I have 2 cats and 13 fish", "see you at 10:30", "back in 2019", "on 2024-05-20", ""),
        *("up at 7am, ran 10km", "my 21st birthday", "it cost $1299", "I forgot my password"),
        *("one or two more", "I love my ps5", "I write code", "ok. me too", "2 days on the road"),
        *("666", "666666", "23333", "520快乐", "5201314", "二零二四年", "三三两两", "七七八八"),
        *("我今年25岁", "走了12345步", "月薪8000", "我忘记密码了", "你有微信吗", "坐2号线"),
    ],
)
def test_ordinary_chat_passes(text):
    assert not holds_private_detail(text)


@given(st.integers(13_000_000_000, 19_999_999_999), st.sampled_from(["", " ", "-", ".", "，"]))
def test_a_phone_number_is_noticed_however_it_is_split(number, gap):
    digits = str(number)
    assert holds_private_detail(f"找我{gap.join([digits[:3], digits[3:7], digits[7:]])}哦")
    assert holds_private_detail(gap.join(digits))
