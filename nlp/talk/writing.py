"""Small talk that is made for the message: a move of the grammar, or the seq2seq's own words."""

import math
import re
from collections.abc import Iterator

import numpy as np

from nlp.encoder.transformers import Tags
from nlp.query import Query
from nlp.reply import Origin, PairId
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.search import beam_search, sample
from nlp.starter import NAME_SLOT, NAME_WORD
from nlp.talk.candidate import Candidate
from nlp.talk.grammar import LONGEST_PHRASE, Move, as_typed, find_phrase, moves
from nlp.talk.setting import setting_of
from nlp.text.cues import has_command, has_link_or_handle, is_question
from nlp.text.language import is_chinese, written_out
from nlp.text.segment import words
from nlp.text.window import window

_GENERIC_MOVES, _SPECIFIC_MOVES, _BEAMS = 3, 3, 3
_WORTH_WRITING = 0.08  # the chance of a move; a rarer one is not worth a beam search
_UNWRITTEN = -6.0  # a log-probability
_FREE_DRAFTS = 6
_LONG_NUMBER = re.compile(r"\d{3}")  # a made-up one is worse than no reply


def generic_lines(query: Query, tags: Tags, only_gentle: bool) -> Iterator[Candidate]:
    """What an attentive listener could say."""
    usable = (m for m in moves().values() if not m.has_slot and (m.gentle or not only_gentle))
    setting = setting_of(query, tags)
    for move in sorted(usable, key=lambda move: -tags.moves[move.name])[:_GENERIC_MOVES]:
        lines = move.lines(query.language[:2])
        pairs = {line: PairId.of_text(move.name, line) for line in lines}
        origin = Origin.FALLBACK if move.gives_up else Origin.GENERIC
        evidence = _of_move(move, tags, setting)
        yield Candidate(lines, origin, "generic", evidence, move.gentle, pairs, move.name)


def specific_drafts(
    seq2seq: Seq2Seq, query: Query, tags: Tags, only_gentle: bool
) -> Iterator[Candidate]:
    """The seq2seq writes each likely move, and copies its phrase from the message."""
    usable = (m for m in moves().values() if m.has_slot and (m.gentle or not only_gentle))
    likeliest = sorted(usable, key=lambda move: -tags.moves[move.name])[:_SPECIFIC_MOVES]
    if not (likeliest := [move for move in likeliest if tags.moves[move.name] >= _WORTH_WRITING]):
        return
    message, setting = query.reading, setting_of(query, tags)
    state = seq2seq.read(message.words, (), message.vector)
    for move in likeliest:
        opening, closing = ("".join(part) for part in move.around_slot(query.language[:2]))
        token = seq2seq.vocabulary.ids[move.token]
        phrases: dict[tuple[int, int], float] = {}
        for draft in beam_search(seq2seq.step, state, _BEAMS, token):
            written = "".join(seq2seq.vocabulary.decode(draft.tokens))
            phrase = written.removeprefix(opening).removesuffix(closing)
            # A draft that leaves the grammar, or brings words of its own, is not trusted.
            if opening + phrase + closing == written and (at := find_phrase(message.words, phrase)):
                phrases.setdefault(at, draft.log_probability)
        # The seq2seq stumbles over rare names, so the phrase that the tagger marks competes too.
        first, last = marked = tags.likeliest_phrase(move.name)
        if 0 <= last - first < LONGEST_PHRASE:
            phrases.setdefault(marked, _UNWRITTEN)
        for at, log_probability in phrases.items():
            yield _specific_candidate(move, query, tags, setting, at, log_probability)


def _specific_candidate(
    move: Move,
    query: Query,
    tags: Tags,
    setting: dict[str, float],
    phrase: tuple[int, int],
    log_probability: float,
) -> Candidate:
    first, last = phrase
    typed = as_typed(window(query.text), query.reading.words, first, last)
    evidence = _of_move(move, tags, setting) | {
        "written": max(log_probability, _UNWRITTEN),
        "unwritten": float(log_probability == _UNWRITTEN),
        "phrase": math.log(tags.phrase_chance(move.name, first, last) + 0.003),
        "phrase length": math.log(last - first + 1),
        "phrase share": (last - first + 1) / len(query.reading.words),
        "phrase asks": float(is_question(typed)),
    }
    # The words at its edges tell a phrase that was cut in the wrong place.
    padded = ["", *query.reading.words, ""]
    edges = {"after": first, "starts": first + 1, "ends": last + 1, "before": last + 2}
    evidence |= {f"phrase {edge} {padded[place]}": 1.0 for edge, place in edges.items()}
    text = move.filled(query.language, typed)
    is_safe = not (has_link_or_handle(typed) or has_command(typed) or "\n" in typed)
    name = f"{move.name}={typed}"
    return Candidate([text] * is_safe, Origin.GENERATED, "written", evidence, move.gentle, {}, name)


def _of_move(move: Move, tags: Tags, setting: dict[str, float]) -> dict[str, float]:
    chance = tags.moves[move.name]
    own = {f"{move.name}: {name}": value for name, value in setting.items()}
    return setting | own | {"chance": chance, "log chance": math.log(chance + 0.003), move.name: 1}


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
