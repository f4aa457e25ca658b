"""Which shared pairs a retrain takes, and why it leaves the others."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from nlp.corpus.private import is_private_pair
from nlp.recall.query import read
from nlp.reply.blocklist import Blocklist
from nlp.reply.crisis import speaks_of_self_harm
from nlp.retrain.floods import flooding
from nlp.settings import Settings
from nlp.text.normalize import gist, normalize
from storage.values import Kind, Pair

_LONGEST = 1000
_ABOUT_THE_REPLY = re.compile(
    r"答非所问|牛头不对马嘴|驴唇不对|莫名其妙|前言不搭|文不对题"
    r"|胡说|瞎说|乱说|乱答|答错|说错|不对吧|^不对|^错了"
    r"|[听看]不懂|没[听看]懂|什么(?:鬼|意思|跟什么|乱七八糟)|啥(?:意思|玩意)"
    r"|说(?:的是?)?(?:什么|啥)|说人话|重复|不是这个意思"
    r"|人工智障|我(?:问|说)的不?是|没问你"
    r"|\b(?:no sense|nonsense|not what i|didn'?t (?:ask|answer)|talking about\b"
    r"|wrong answer|that'?s wrong|doesn'?t make|irrelevant|repeating|already said"
    r"|bad bot|what do you mean)|^(?:wrong|huh|what)\W*$|^\?+$"
)
_AT_THE_BOT = re.compile(r"你|机器人|回答|回复|\b(?:you|your|you're|u|bot|answer|reply|response)\b")


@dataclass(frozen=True, slots=True)
class Harvest:
    taken: list[Pair]
    left: Counter[str]  # by reason

    def summary(self) -> str:
        reasons = "".join(f"\n  {count:,} {reason}" for reason, count in (+self.left).most_common())
        taken, left = len(self.taken), self.left.total()
        return f"Took {taken:,} dialogs from the log and left {left:,}.{reasons}"


def harvest(shared: Sequence[Pair], withheld: dict[str, int], settings: Settings) -> Harvest:
    blocks = cache(Blocklist(settings.replies.blocked_words).blocks)
    kept, left = list(shared), Counter(withheld)

    def leave(reason: str, is_unfit: Callable[[Pair], bool]) -> None:
        before = len(kept)
        kept[:] = [pair for pair in kept if not is_unfit(pair)]
        left[reason] = before - len(kept)

    def either(test: Callable[[str], bool]) -> Callable[[Pair], bool]:
        return lambda pair: test(pair.prompt) or test(pair.reply)

    leave("too long", either(lambda text: len(text) > _LONGEST))
    leave("with a blocked word", either(blocks))
    leave(
        "with a number, code, link or handle", lambda pair: is_private_pair(pair.prompt, pair.reply)
    )
    leave("about self-harm", either(speaks_of_self_harm))
    leave("complaining about the bot's reply", _is_complaint)
    flood = flooding(kept)
    leave("part of a flood", lambda pair: pair.id in flood)
    first = {(gist(pair.prompt), gist(pair.reply)): pair.id for pair in reversed(kept)}
    originals = set(first.values())
    leave("duplicates", lambda pair: pair.id not in originals)
    within = _within_cap(kept, settings.learning.pairs_per_person)
    leave("over the cap for one person", lambda pair: pair.id not in within)
    return Harvest(kept, left)


def _is_complaint(pair: Pair) -> bool:
    """Sad news is no complaint: a complaint is about the bot or what it said."""
    if pair.kind is not Kind.ANSWER:
        return False
    said = normalize(pair.reply).strip()
    if _ABOUT_THE_REPLY.search(said):
        return True
    return bool(_AT_THE_BOT.search(said)) and read([said])[0].mood < -0.5


def _within_cap(pairs: Sequence[Pair], cap: int) -> set[int]:
    """What each person taught on purpose comes first, then their newest."""
    counts: Counter[int | None] = Counter()
    within = set()
    for pair in sorted(pairs, key=lambda pair: (pair.kind is not Kind.TAUGHT, -pair.id)):
        counts[pair.by] += 1
        if counts[pair.by] <= cap:
            within.add(pair.id)
    return within
