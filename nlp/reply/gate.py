"""The one check that every candidate passes, whatever its source."""

from collections.abc import Mapping, Sequence

from nlp.reply.blocklist import Blocklist
from nlp.reply.candidates import Candidate
from nlp.text.normalize import gist


class Gate:
    def __init__(self, blocked_words: Sequence[str], dropped: Mapping[str, str]) -> None:
        self.blocklist = Blocklist(blocked_words)
        self._dropped_pairs = set(dropped)
        # The seq2seq may know a dropped reply by heart.
        self._dropped_replies = set(map(gist, dropped.values()))

    def passes(self, candidate: Candidate) -> bool:
        if candidate.match:
            is_dropped = bool(self._dropped_pairs) and candidate.pair in self._dropped_pairs
        else:
            is_dropped = gist(candidate.text) in self._dropped_replies
        return not is_dropped and not self.blocklist.blocks(candidate.text)
