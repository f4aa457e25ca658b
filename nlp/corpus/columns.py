"""What people call the columns of a table, or the keys of a record."""

import re
from collections.abc import Iterable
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

    def __str__(self) -> str:
        return f"{self.first.split()[0]} and {self.second.split()[0]}"

    def find(self, header: Iterable[str]) -> tuple[int, int] | None:
        names = [_plain(name) for name in header]
        first, second = (
            next((names.index(name) for name in known.split() if name in names), None)
            for known in (self.first, self.second)
        )
        return None if first is None or second is None else (first, second)


QUESTION_AND_ANSWER = Columns(
    "question prompt instruction query q ask input user human post request message source src "
    "context text 问题 问 提问 问句 问法 标准问 标准问题 常见问题 用户问题 问题描述 问题内容 "
    "输入 用户 关键词",
    "answer reply replie response a output completion assistant bot target tgt 答案 回答 答 回复 "
    "答复 解答 答句 回覆 答覆 标准答案 标准回答 回复内容 答案内容 输出 机器人",
)
