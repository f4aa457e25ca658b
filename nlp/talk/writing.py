"""Small talk that is made for the message: a move of the grammar, or the seq2seq's own words."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from nlp.index.ranker import Evidence
from nlp.query import Query, Tone
from nlp.reply import Origin
from nlp.seq2seq.copying import copied_phrases
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.search import beam_search, sample
from nlp.starter import NAME_SLOT, NAME_WORD
from nlp.talk.candidate import Candidate
from nlp.talk.grammar import LONGEST_PHRASE, Move, as_typed, moves
from nlp.text.cues import has_command, has_link_or_handle, is_question
from nlp.text.language import is_chinese, written_out
from nlp.text.segment import spans, words
from nlp.text.window import window

_MOVES_TRIED = 3  # of each kind, with a phrase and without
_WORTH_WRITING = 0.08  # the chance of a move; a rarer one hardly ever wins
_UNWRITTEN = -6.0  # the log-probability that stands for a phrase which only the tagger marked
_FLOOR = 0.003  # keeps the logarithm of a tiny chance from outweighing all else
_FREE_DRAFTS = 6
_LONG_NUMBER = re.compile(r"\d{3}")  # a made-up one is worse than no reply


def generic_lines(query: Query, of_message: Evidence) -> Iterator[Candidate]:
    """What an attentive listener could say."""
    for move in _likeliest_moves(query, has_slot=False):
        origin = Origin.FALLBACK if move.gives_up else Origin.GENERIC
        lines, evidence = move.lines(query.language[:2]), _of_move(move, query, of_message)
        yield Candidate(lines, origin, "generic", evidence, move.gentle, move.pair_ids, move.name)


def specific_drafts(seq2seq: Seq2Seq, query: Query, of_message: Evidence) -> Iterator[Candidate]:
    """The seq2seq writes each likely move, and copies its phrase from the message."""
    message, tags, vocabulary = query.reading, query.tags, seq2seq.vocabulary
    likeliest = _likeliest_moves(query, has_slot=True)
    if not (likeliest := [move for move in likeliest if tags.moves[move.name] >= _WORTH_WRITING]):
        return
    openings = [
        [vocabulary.ids[move.token], *vocabulary.encode(move.around_slot(query.language[:2])[0])]
        for move in likeliest
    ]
    written = copied_phrases(seq2seq, message.words, message.vector, openings)
    text = window(query.text)
    places = spans(text, message.words)
    for move, phrases in zip(likeliest, written, strict=True):
        # The seq2seq stumbles over rare names, so the phrase that the tagger marks competes too.
        phrases.setdefault(tags.likeliest_phrase(move.name), _UNWRITTEN)
        of_move, (starts, ends) = _of_move(move, query, of_message), tags.edge_chances(move.name)
        for (first, last), log_probability in phrases.items():
            typed = as_typed(text, places[first][0], places[last][1])
            if 0 <= last - first < LONGEST_PHRASE and _may_be_said_back(typed):
                evidence = of_move | _of_phrase(message.words, first, last)
                evidence["written"] = max(log_probability, _UNWRITTEN)
                evidence["unwritten"] = float(log_probability == _UNWRITTEN)
                evidence["phrase"] = math.log(starts[first] * ends[last] + _FLOOR)
                evidence["phrase asks"] = float(is_question(typed))
                line, name = move.filled(query.language, typed), f"{move.name}={typed}"
                yield Candidate(
                    [line], Origin.GENERATED, "written", evidence, move.gentle, {}, name
                )


def _likeliest_moves(query: Query, has_slot: bool) -> list[Move]:
    only_gentle = query.risk.tone is not Tone.FREE
    ranked = map(moves().__getitem__, query.tags.moves)
    usable = (m for m in ranked if m.has_slot == has_slot and (m.gentle or not only_gentle))
    return list(islice(usable, _MOVES_TRIED))


def _may_be_said_back(phrase: str) -> bool:
    return not (has_link_or_handle(phrase) or has_command(phrase) or "\n" in phrase)


def _of_move(move: Move, query: Query, of_message: Evidence) -> dict[str, float]:
    chance = query.tags.moves[move.name]
    own = {f"{move.name}: {name}": value for name, value in of_message.items()}
    likelihood = {"chance": chance, "log chance": math.log(chance + _FLOOR)}
    return {**of_message, **own, **likelihood, move.name: 1.0}


def _of_phrase(message: Sequence[str], first: int, last: int) -> dict[str, float]:
    """The words at its edges tell a phrase that was cut in the wrong place."""
    length, padded = last - first + 1, ["", *message, ""]
    return {
        "phrase length": math.log(length),
        "phrase share": length / len(message),
        f"phrase after {padded[first]}": 1.0,
        f"phrase starts {padded[first + 1]}": 1.0,
        f"phrase ends {padded[last + 1]}": 1.0,
        f"phrase before {padded[last + 2]}": 1.0,
    }


def free_drafts(seq2seq: Seq2Seq, query: Query) -> Iterator[Candidate]:
    """What the seq2seq writes in the manner of the dialogs that it was trained on."""
    message = query.reading
    state = seq2seq.read(message.words, words(window(query.before)), message.vector)
    written = beam_search(seq2seq.step, state, _FREE_DRAFTS)
    for draft in written + sample(seq2seq.step, state, _FREE_DRAFTS, query.chance()):
        text = written_out(seq2seq.vocabulary.decode(draft.tokens))
        is_factual = _LONG_NUMBER.search(text) or has_link_or_handle(text) or has_command(text)
        if is_chinese(text) in (query.language != "en", None) and not is_factual:
            fluency = float(seq2seq.standard("fluency", np.array(draft.fluency)))
            text = re.sub(NAME_WORD, NAME_SLOT, text, flags=re.I)
            yield Candidate([text], Origin.GENERATED, "free", {"fluency": fluency}, False)
