from collections import Counter

import numpy as np
import pytest
import torch

from nlp.encoder.bilstm import LABELS, Encoder
from nlp.encoder.bilstm_network import SentimentNetwork, Shape
from nlp.models.arrays import padded
from nlp.text.segment import words
from nlp.text.vocabulary import Vocabulary
from nlp.training.loop import Plan, train

ROWS = [[7, 8, 9, 10, 11], [12, 13], [14]]


def run(network, rows):
    ids, lengths = map(torch.from_numpy, padded(rows))
    return network(network.embedding(ids), lengths)


@pytest.fixture
def network():
    torch.manual_seed(0)
    return SentimentNetwork(Shape(200, width=16, hidden=12)).eval()


def test_the_smallest_network_learns_six_sentences():
    good = ["i love mengjun", "i like peipei", "she likes damao", "wangda is good"]
    texts = [words(text) for text in [*good, "she hates wangda", "mengjun is bad"]]
    vocabulary = Vocabulary.build(Counter(word for text in texts for word in text), 200)
    rows, labels = list(map(vocabulary.encode, texts)), torch.tensor([1, 1, 1, 1, 0, 0])
    torch.manual_seed(0)
    network = SentimentNetwork(Shape(len(vocabulary), labels=2, width=2, hidden=5))

    def loss(_step=0):
        return torch.nn.functional.cross_entropy(run(network, rows)[0], labels)

    train(network, loss, Plan("Six sentences", 200, 0.05))
    assert loss() < 0.001


def test_padding_changes_nothing(network):
    logits, weights, vectors = run(network, ROWS)
    alone = run(network, ROWS[1:2])
    torch.testing.assert_close((logits[1:2], weights[1:2, :2], vectors[1:2]), alone)
    assert weights[1, 2:].sum() == 0


def test_the_exported_network_agrees_with_torch_and_gives_it_back(network, tmp_path):
    network.save(tmp_path, Vocabulary(list(map(str, range(200)))), LABELS)
    encoder = Encoder(tmp_path)
    served = encoder.run(ROWS)
    for each in (network, SentimentNetwork.load(encoder.folder)):
        logits, weights, vectors = (value.detach() for value in run(each, ROWS))
        np.testing.assert_allclose(served.probabilities, logits.softmax(dim=1), atol=0.005)
        np.testing.assert_allclose(served.weights[0], weights[0], atol=0.005)
        np.testing.assert_allclose(served.vectors, vectors, atol=0.02)
