"""What people call the columns of a table, or the keys of a record."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from nlp.text.normalize import normalize

_DECORATION = re.compile(r"\(.*?\)|[\W_]")


@lru_cache(1024)
def _plain(name: str) -> str:
    return _DECORATION.sub("", normalize(name[:80])).removesuffix("s")


@dataclass(frozen=True, slots=True)
class Columns:
    """The names of two columns, separated by spaces, the best first."""

    first: str
    second: str
    more_firsts: str = ""  # the names of further columns like the first
    is_talk: bool = False  # whether the bot would say what they hold

    def __str__(self) -> str:
        return f"{self.first.split()[0]} and {self.second.split()[0]}"

    def find(self, header: Iterable[str]) -> tuple[int, int] | None:
        names = [_plain(name).removesuffix("1") for name in header]
        first, second = (
            next((names.index(name) for name in known.split() if name in names), None)
            for known in (self.first, self.second)
        )
        return None if first is None or second is None else (first, second)

    def find_more_firsts(self, header: Sequence[str], first: int) -> list[int]:
        """Such as question2 beside question."""
        names = [_plain(name).rstrip("0123456789") for name in header]
        known = {names[first], *self.more_firsts.split()} if self.more_firsts else set()
        return [place for place, name in enumerate(names) if name in known and place != first]


QUESTION_AND_ANSWER = Columns(
    "question prompt instruction query q ask input 问题 问 提问 问句 问法 标准问 标准问题 常见问题 "
    "用户问题 问题描述 问题内容 输入 post request message text 关键词 "
    "user human source src context 用户",
    "answer reply replie response a output completion assistant bot target tgt 答案 回答 答 回复 "
    "答复 解答 答句 回覆 答覆 标准答案 标准回答 回复内容 答案内容 输出 机器人",
    "similarquestion alternativequestion alternatequestion phrasing paraphrase variant "
    "相似问 相似问题 相似问法 扩展问 扩展问题 其他问法 同义问",
    is_talk=True,
)
