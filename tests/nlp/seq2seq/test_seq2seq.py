import random
from collections import Counter

import numpy as np
import pytest
import torch

from nlp.encoder.bilstm import load_encoder
from nlp.models.arrays import padded
from nlp.models.folder import ModelFolder
from nlp.seq2seq.examples import Examples
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.finish import finish
from nlp.seq2seq.model import KIND, Seq2Seq, reply_ids, source_ids
from nlp.seq2seq.network import Seq2SeqNetwork, Shape
from nlp.seq2seq.search import beam_search, sample
from nlp.text.language import written_out
from nlp.text.segment import words
from nlp.text.vocabulary import END, UNKNOWN, WRITING, Vocabulary
from nlp.training.loop import Plan, train

pytestmark = pytest.mark.slow

CORPUS = [
    Exchange("你好", "你好呀，很高兴见到你"),
    Exchange("今天下雨了", "记得带伞"),
    Exchange("good night", "Sleep well!"),
    Exchange("为什么", "因为路滑", before="走慢一点"),
    Exchange("为什么", "因为天冷", before="多穿衣服"),
]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    counts = Counter(
        w for e in CORPUS for text in (e.prompt, e.reply, e.before) for w in words(text)
    )
    # Enough other words to put the corpus's own in a cluster of the adaptive softmax.
    filler = Vocabulary.build(Counter(f"w{number}" for number in range(2100)), 2100)
    vocabulary, encoder = filler.grown(counts, 100), load_encoder()
    torch.manual_seed(0)
    network = Seq2SeqNetwork(Shape(len(vocabulary), encoder.width, 32, 96, 128))
    examples = Examples(CORPUS, vocabulary, encoder)
    train(network, lambda step: examples.loss(network, step), Plan("By heart", 300, 0.004))
    folder = tmp_path_factory.mktemp("seq2seq")
    finish(network, vocabulary, encoder, CORPUS, folder, {})
    return network, Seq2Seq(folder, encoder)


def in_torch(network, model, exchanges):
    vocabulary = model.vocabulary
    source, _ = padded(
        [source_ids(vocabulary, words(e.prompt), words(e.before)) for e in exchanges]
    )
    reply, _ = padded([reply_ids(vocabulary, words(e.reply), WRITING) for e in exchanges])
    meaning = np.stack(
        [model.encoder.run_on_words([words(e.prompt)]).vectors[0] for e in exchanges]
    )
    with torch.no_grad():
        each = network(*map(torch.from_numpy, (source, meaning, reply))).numpy()
    return (each * (reply[:, 1:] != 0)).sum(axis=1)


def test_a_small_corpus_is_learned_by_heart_with_its_context(trained):
    _, model = trained
    for exchange in CORPUS:
        state = model.read(words(exchange.prompt), words(exchange.before))
        best = max(beam_search(model.step, state, 3), key=lambda draft: draft.log_probability)
        assert written_out(model.vocabulary.decode(best.tokens)) == exchange.reply


def test_padding_changes_nothing(trained):
    alone = [in_torch(*trained, [exchange])[0] for exchange in CORPUS]
    np.testing.assert_allclose(in_torch(*trained, CORPUS), alone, atol=1e-4)


def test_the_exported_network_agrees_with_torch_and_gives_it_back(trained):
    network, model = trained
    exchanges = [Exchange("今天下雨了", exchange.reply) for exchange in CORPUS]
    state = model.read(words("今天下雨了"))
    served = model.likelihood(state, [words(e.reply) for e in exchanges], WRITING).log_probability
    restored = Seq2SeqNetwork.load(ModelFolder(model.folder.path, KIND)).eval()
    for each in (network, restored):
        np.testing.assert_allclose(served, in_torch(each, model, exchanges), rtol=0.05, atol=0.05)


def test_writing_and_scoring_give_one_likelihood(trained):
    _, model = trained
    state = model.read(words("good night"))
    draft = beam_search(model.step, state, 1)[0]
    scored = model.likelihood(state, [model.vocabulary.decode(draft.tokens)], WRITING)
    assert scored.log_probability[0] == pytest.approx(draft.log_probability, abs=0.05)


def stuck_step(tokens, state):
    """A model that likes the unknown token best, then saying two words for ever."""
    choices = np.tile([UNKNOWN, 10, 11, END], (len(tokens), 1))
    return choices, np.tile(np.log([0.5, 0.3, 0.19, 0.01]), (len(tokens), 1)), state


@pytest.mark.parametrize(
    "search", [lambda *a: beam_search(*a, 3), lambda *a: sample(*a, 8, random.Random(0))]
)
def test_no_draft_has_the_unknown_token_or_says_three_tokens_twice(search):
    drafts = search(stuck_step, {"hidden": np.zeros((1, 1)), "cell": np.zeros((1, 1))})
    assert drafts
    for tokens in (draft.tokens for draft in drafts):
        triples = list(zip(tokens, tokens[1:], tokens[2:], strict=False))
        assert set(tokens) <= {10, 11}
        assert tokens
        assert len(triples) == len(set(triples))
