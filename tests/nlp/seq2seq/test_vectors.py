import json

import numpy as np
import pytest
import torch
from torch import cosine_similarity

from bot.cli.talk import _with_cosines
from nlp.encoder.bilstm import load_encoder
from nlp.errors import NlpError
from nlp.evaluation import surprise
from nlp.seq2seq import nearest
from nlp.seq2seq.cut import CutExchanges
from nlp.seq2seq.examples import Examples
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.finish import finish
from nlp.seq2seq.model import SHIPPED_SEQ2SEQ, Seq2Seq
from nlp.seq2seq.network import Seq2SeqNetwork, Shape
from nlp.seq2seq.search import likeliest
from nlp.seq2seq.words import vectors_from_file, word2vec
from nlp.text.segment import words
from nlp.text.vocabulary import Vocabulary
from nlp.training.loop import Plan, train

pytestmark = pytest.mark.slow

KeyedVectors = pytest.importorskip("gensim.models").KeyedVectors  # none on Python 3.14
CORPUS = [Exchange("今天下雨了", "记得带伞"), Exchange("good night", "sleep well")]
CUT = CutExchanges(CORPUS)
VOCABULARY = Vocabulary.build(CUT.counts(), 200)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    torch.manual_seed(0)
    encoder, folder = load_encoder(), tmp_path_factory.mktemp("vectors")
    network = Seq2SeqNetwork(Shape(len(VOCABULARY), encoder.width, 24, 48, 48, "vectors"))
    table = word2vec(CUT, VOCABULARY, 24, 60, folder / "word2vec")
    network.embedding.weight.copy_(table)
    examples = Examples(CUT, VOCABULARY, encoder)
    train(network, lambda step: examples.loss(network, step), Plan("By heart", 120, 0.01))
    assert torch.equal(network.embedding.weight, table)
    finish(network, VOCABULARY, encoder, CORPUS, folder, {})
    return Seq2Seq(folder, encoder)


def test_the_vectors_output_writes_the_nearest_words_and_gives_their_cosines(model):
    for exchange in CORPUS:
        found = json.loads(_with_cosines(model, exchange.prompt, as_json=True))["words"]
        assert [each["word"] for each in found] == words(exchange.reply)
        assert all(each["cosine"] > 0.9 for each in found)


def test_a_reply_is_cut_where_the_cosine_is_under_the_threshold(model, monkeypatch):
    monkeypatch.setattr(nearest, "THRESHOLD", 1.1)
    assert likeliest(model.step, model.read(["good", "night"])) == ()


def test_the_vectors_output_finds_the_true_reply_likelier(model):
    true, other = (surprise(model, [Exchange("good night", e.reply)]) for e in CORPUS[::-1])
    assert true.perplexity < other.perplexity


def test_a_softmax_model_says_that_it_has_no_cosines():
    with pytest.raises(NlpError, match="--output vectors"):
        _with_cosines(Seq2Seq(SHIPPED_SEQ2SEQ, load_encoder()), "hello", as_json=False)


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "vectors.bin.gz"])
def test_a_word2vec_file_keeps_like_words_near(tmp_path, name):
    saved = KeyedVectors(2)
    vectors = [[1, 0.1], [1, 0], [-1, 1], [-1, -1]]
    saved.add_vectors(["記得", "Sleep", "well", "night"], np.array(vectors, np.float32))
    saved.save_word2vec_format(str(tmp_path / name), binary="bin" in name)
    table = vectors_from_file(tmp_path / name, VOCABULARY)
    first, like, unlike = (table[VOCABULARY.ids[word]] for word in ("记得", "sleep", "well"))
    assert cosine_similarity(first, like, 0) > 0.9 > 0 > cosine_similarity(first, unlike, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a whole word2vec file"),
        ("sleep 0.1 0.2\n", "not a whole word2vec file"),
        ("3 2\nsleep 0.1 0.2\n", "not a whole word2vec file"),
        ("1 2\nsleep nan 1\n", "not numbers"),
        ("1 2\nbonjour 0.1 0.2\n", "none of the corpus's words"),
    ],
)
def test_an_unfit_vectors_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "vectors.txt").write_text(content)
    with pytest.raises(NlpError, match=cause):
        vectors_from_file(tmp_path / "vectors.txt", VOCABULARY)


@pytest.mark.parametrize(("known", "new"), [(100, 2_000), (2_500, 14_000)])
def test_a_grown_network_keeps_what_it_knew_and_can_say_the_new_words(known, new):
    torch.manual_seed(0)
    network = Seq2SeqNetwork(Shape(known, 4, 8, 8, 8))
    grown, features = network.grown(torch.randn(new, 8)), torch.randn(1, 8)
    before, after = (each.softmax.everything(features)[0] for each in (network, grown))
    assert (len(after), after.sum().item()) == (known + new, pytest.approx(1))
    assert after.min() > 0
    torch.testing.assert_close(before[:100] / before[0], after[:100] / after[0])
