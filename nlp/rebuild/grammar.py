"""The seq2seq's second stage: it learns to write the grammar's moves, copying their phrases."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from torch import Tensor

from nlp.encoder.bilstm import Encoder
from nlp.encoder.transformers import Tagger
from nlp.progress import track
from nlp.rebuild.seq2seq import scoring_exchanges
from nlp.rebuild.talk_labels import Message, Tagged, known_messages, tagged_messages
from nlp.seq2seq.examples import Examples
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.finish import finish
from nlp.seq2seq.model import Seq2Seq
from nlp.seq2seq.network import Seq2SeqNetwork
from nlp.seq2seq.starter import spare_exchanges, starter_exchanges
from nlp.seq2seq.words import known_vectors
from nlp.talk.grammar import LONGEST_PHRASE, moves
from nlp.text.language import is_chinese
from nlp.text.segment import words
from nlp.text.vocabulary import Vocabulary
from nlp.training.loop import Plan, train

_NEW_WORDS = 4_000  # it cannot copy a character that it has no token for
_READ_BY_TAGGER = 45_000  # messages of each language
_LONGEST = {True: 40, False: 130}  # characters, in Chinese and not
_LIKELY_MOVE, _LIKELY_PHRASE = 0.15, 0.5
_LABELLED_REPEATS = 2


def teach_grammar(
    data: Path, first: Seq2Seq, encoder: Encoder, tagger: Tagger, target: Path, steps: int = 6_000
) -> None:
    every = tagged_messages(data)
    labelled = [each for each in every if each.specific and not each.message.held_out]
    guessed = list(_guessed(data, tagger, {each.message.text for each in every}))
    counts = Counter(word for each in labelled + guessed for word in words(each.message.text))
    for line in (text for move in moves().values() for text in move.en + move.zh):
        counts.update(dict.fromkeys(words(line), 100))
    tokens = [move.token for move in moves().values() if move.has_slot]
    vocabulary = Vocabulary([*first.vocabulary.grown(counts, _NEW_WORDS).tokens, *tokens])
    network = Seq2SeqNetwork.load(first.folder, dropout=0.1)
    new_tokens = vocabulary.tokens[len(first.vocabulary) :]
    network = network.grown(known_vectors(new_tokens, encoder, network.shape.width, tokens))
    written = [_exchange(each, vocabulary) for each in labelled * _LABELLED_REPEATS + guessed]
    grammar, starter, scored = (
        Examples(exchanges, vocabulary, encoder)
        for exchanges in (written, starter_exchanges(), scoring_exchanges(data))
    )
    # What it could do before is rehearsed meanwhile.
    turns = [grammar, scored, grammar, starter, grammar, scored]

    def loss_at(step: int) -> Tensor:
        examples = turns[step % len(turns)]
        its_step = step // len(turns) * turns.count(examples) + turns[: step % len(turns)].count(
            examples
        )
        return examples.loss(network, its_step, noise=0.6 if examples is starter else 0.2)

    train(network, loss_at, Plan("Teaching the grammar", steps, 1.5e-3, word_rate=2, decay=0.03))
    finish(network, vocabulary, encoder, spare_exchanges(), target, {"corpus": ""})


def _exchange(tagged: Tagged, vocabulary: Vocabulary) -> Exchange:
    assert tagged.specific and tagged.phrase
    move, message, (first, last) = moves()[tagged.specific], tagged.message, tagged.phrase
    opening, closing = move.around_slot("zh" if is_chinese(message.text) else "en")
    # With spaces, the phrase is cut into the same words as in the message.
    reply = " ".join([*opening, *words(message.text)[first : last + 1], *closing])
    return Exchange(message.text, reply, task=vocabulary.ids[move.token])


def _guessed(data: Path, tagger: Tagger, labelled: set[str]) -> Iterator[Tagged]:
    """The tagger labels several times as many messages as it was taught on."""
    by_language: dict[bool, list[Message]] = {True: [], False: []}
    for message in {each.text: each for each in known_messages(data)}.values():
        chinese = bool(is_chinese(message.text))
        if message.text not in labelled and 3 < len(message.text) <= _LONGEST[chinese]:
            by_language[chinese].append(message)
    chance = random.Random(0)
    chosen = [m for each in by_language.values() for m in chance.sample(each, _READ_BY_TAGGER)]
    for message in track("Tagging", chosen, len(chosen)):
        yield from _likely_moves(tagger, message, words(message.text))


def _likely_moves(tagger: Tagger, message: Message, its_words: Sequence[str]) -> Iterator[Tagged]:
    tags = tagger.tag(its_words, words(message.before))
    for name, chance in tags.moves.items():
        if chance >= _LIKELY_MOVE and moves()[name].has_slot:
            first, last = phrase = tags.likeliest_phrase(name)
            is_short, (starts, ends) = 0 <= last - first < LONGEST_PHRASE, tags.edge_chances(name)
            if is_short and starts[first] * ends[last] >= _LIKELY_PHRASE:
                yield Tagged(message, [], name, phrase)
