"""Gathers what could be said: recalled answers and the seq2seq's drafts."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nlp.corpus.sources import pair_id
from nlp.recall.match import Match, matches
from nlp.recall.query import Query, read
from nlp.recall.shelf import Home, Shelf
from nlp.reply.context import is_about_the_bot, meant_question
from nlp.reply.ranker import Ranker, probability
from nlp.seq2seq.model import Seq2Seq, State
from nlp.seq2seq.search import beam_search, sample
from nlp.starter import NAME_SLOT, NAME_WORD
from nlp.text.language import is_chinese, written_out

# What people gave this bot comes before what it shipped with. All of these are in log-odds.
_HEAD_START = {
    Home.TAUGHT: 4.0,
    Home.CORPUS: 3.0,
    Home.CHAT: 2.0,
    Home.SHARED: 2.0,
    Home.STARTER: 0,
}
_IN_CONTEXT = 3.5
_SURE = 3.0  # beyond this, one match is no better than another in another home
_NEAR_ENOUGH = 0.85  # in small talk, the reply of a neighbouring situation often does as well
_WORD_FOR_WORD = 50.0
# Beside recall only an unusually fluent draft counts, so the search stops at one that could not
# be that even at this many tokens.
_LONG_DRAFT = 18
# A made-up number or address is worse than no reply.
_FACTUAL = re.compile(r"\d{3}|@|://|www|\. ?(?:com|org|net|cn)\b")


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    confidence: float
    rank: float
    match: Match | None = None  # None for a draft
    fluency: float = 0.0

    @property
    def pair(self) -> str:
        """The id by which an admin can drop it."""
        if self.match is None:
            return ""
        entry = self.match.entry
        if self.match.home in (Home.CORPUS, Home.STARTER):
            return pair_id(entry.key or entry.prompt, self.text)
        return entry.key


def recalled(
    shelves: Sequence[Shelf],
    message: Query,
    history: Sequence[str],
    before: Sequence[str],
    ranker: Ranker,
) -> Iterator[list[Candidate]]:
    """The replies of each matching answer, best answer first."""
    scored = []
    for shelf in shelves:
        for match in matches(shelf, message, before, ranker.wording):
            odds = ranker.match_odds(match)
            scored.append((*_standing(match, odds, match.in_context), match))
    if meant := meant_question(history):
        (question,) = read([meant])
        for shelf in shelves:
            # Behind an answer to the very words, and the starter behind what people gave.
            most = _SURE + _IN_CONTEXT - (1.5 if shelf.home is Home.STARTER else 0.5)
            for match in matches(shelf, question, (), ranker.wording):
                if is_about_the_bot(match.entry.prompt):
                    odds = ranker.match_odds(match)
                    rank, confidence = _standing(match, min(odds, _SURE - 0.5), odds > 0)
                    scored.append((min(rank, most), confidence, match))
    for rank, confidence, match in sorted(scored, key=lambda row: -row[0]):
        yield [Candidate(reply, confidence, rank, match) for reply in match.entry.replies]


def _standing(match: Match, odds: float, in_context: bool) -> tuple[float, float]:
    """A match's rank and confidence."""
    head_start = _HEAD_START[match.home]
    if match.exact and match.home is not Home.STARTER:
        return _WORD_FOR_WORD * head_start + _IN_CONTEXT * in_context, 1.0
    if match.exact:
        return _SURE + 1 + _IN_CONTEXT * in_context, 1.0
    if in_context:
        odds += 1
    # A doubtful match gets little of its head start.
    chance = probability(odds)
    lift = head_start * min(1.0, 5 * chance) + _IN_CONTEXT * in_context * min(1.0, 2.5 * chance)
    confidence = probability(odds + _NEAR_ENOUGH) if match.home is Home.STARTER else chance
    return min(odds, _SURE + (odds - _SURE) / 10) + lift, confidence


def drafts(
    seq2seq: Seq2Seq, state: State, chinese: bool, chance: random.Random, thorough: bool
) -> list[Candidate]:
    """What the seq2seq writes, in the message's language. Their confidence is still to be set."""
    if thorough:
        written = beam_search(seq2seq.step, state, 6) + sample(seq2seq.step, state, 6, chance)
    else:
        usual, spread = seq2seq.folder.settings["usual"]["fluency"]
        written = beam_search(seq2seq.step, state, 2, (usual + 0.8 * spread) * _LONG_DRAFT)
    found = {}
    for draft in written:
        text = written_out(seq2seq.vocabulary.decode(draft.tokens))
        if is_chinese(text) in (chinese, None) and not _FACTUAL.search(text):
            fluency = float(seq2seq.standard("fluency", np.array(draft.fluency)))
            text = re.sub(NAME_WORD, NAME_SLOT, text, flags=re.I)
            found[text] = Candidate(text, 0.0, 0.0, fluency=fluency)
    return list(found.values())
