"""The one check that a reply passes, whichever stage it comes from."""

from collections.abc import Mapping, Sequence

from nlp.query import ChatContext
from nlp.reply import Origin, PairId
from nlp.safety.blocklist import Blocklist
from nlp.text.normalize import canonical


class Gate:
    def __init__(self, blocked_words: Sequence[str], dropped: Mapping[str, str]) -> None:
        self.blocklist = Blocklist(blocked_words)
        self._dropped_pairs = set(map(PairId.parse, dropped))
        # The seq2seq may know a dropped reply by heart.
        self._dropped_replies = set(map(canonical, dropped.values()))

    def passes(
        self, text: str, origin: Origin, chat: ChatContext, pair: PairId | None = None
    ) -> bool:
        if pair in self._dropped_pairs or (chat.is_rejected and chat.is_rejected(text, origin)):
            return False
        if origin is Origin.GENERATED and canonical(text) in self._dropped_replies:
            return False
        return not self.blocklist.blocks(text)
