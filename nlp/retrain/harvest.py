"""Which shared pairs a retrain takes, and why it leaves the others."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nlp.encoder.bilstm import Encoder
from nlp.knowledge import Models
from nlp.retrain.floods import flooding
from nlp.safety.blocklist import Blocklist
from nlp.safety.danger import DangerReader
from nlp.safety.learnable import objections
from nlp.safety.private import is_private_pair
from nlp.settings import Settings
from nlp.text.cues import has_link_or_handle
from nlp.text.normalize import canonical, normalize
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

    def reasons(self) -> dict[str, int]:
        return dict((+self.left).most_common())


def harvest(
    shared: Sequence[Pair], withheld: dict[str, int], settings: Settings, models: Models
) -> Harvest:
    kept, left = list(shared), Counter(withheld)

    def leave(reason: str, is_unfit: Callable[[Pair], bool]) -> None:
        before = len(kept)
        kept[:] = [pair for pair in kept if not is_unfit(pair)]
        left[reason] = before - len(kept)

    def either(test: Callable[[str], bool]) -> Callable[[Pair], bool]:
        return lambda pair: test(pair.prompt) or test(pair.reply)

    leave("too long", either(lambda text: len(text) > _LONGEST))
    texts = list({text for pair in kept for text in (pair.prompt, pair.reply)})
    blocklist = Blocklist(settings.replies.blocked_words)
    found = objections(texts, blocklist, DangerReader(models.encoder, models.tagger))
    reasons = dict(zip(texts, found, strict=True))
    for reason in sorted(set(found) - {""}):
        leave(reason, either({text for text in texts if reasons[text] == reason}.__contains__))
    leave("with a number, code, link or handle", _is_private)
    leave("complaining about the bot's reply", lambda pair: _is_complaint(pair, models.encoder))
    flood = flooding(kept, models.encoder)
    leave("part of a flood", lambda pair: pair.id in flood)
    first = {(canonical(pair.prompt), canonical(pair.reply)): pair.id for pair in reversed(kept)}
    originals = set(first.values())
    leave("duplicates", lambda pair: pair.id not in originals)
    within = _within_cap(kept, settings.learning.pairs_per_person)
    leave("over the cap for one person", lambda pair: pair.id not in within)
    return Harvest(kept, left)


def _is_private(pair: Pair) -> bool:
    return is_private_pair(pair.prompt, pair.reply) or has_link_or_handle(pair.reply)


def _is_complaint(pair: Pair, encoder: Encoder) -> bool:
    """Sad news is no complaint: a complaint is about the bot or what it said."""
    if pair.kind is not Kind.ANSWER:
        return False
    said = normalize(pair.reply).strip()
    if _ABOUT_THE_REPLY.search(said):
        return True
    return bool(_AT_THE_BOT.search(said)) and encoder.read([said])[0].mood < -0.5


def _within_cap(pairs: Sequence[Pair], cap: int) -> set[int]:
    """What each person taught on purpose comes first, then their newest."""
    counts: Counter[int | None] = Counter()
    within = set()
    for pair in sorted(pairs, key=lambda pair: (pair.kind is not Kind.TAUGHT, -pair.id)):
        counts[pair.by] += 1
        if counts[pair.by] <= cap:
            within.add(pair.id)
    return within
