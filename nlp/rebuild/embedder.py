"""Trains the embedder to agree with two teachers, and to tell near questions apart."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize as unit

from nlp.encoder.bilstm import Encoder
from nlp.encoder.transformer_network import EmbedderNetwork
from nlp.encoder.transformers import WIDTH, sentence_ids
from nlp.models.arrays import padded
from nlp.rebuild import corpora, pretrained, teacher
from nlp.rebuild.targets import principal_axes
from nlp.rebuild.written import near_questions, question_groups, starter_groups
from nlp.text.normalize import normalize
from nlp.text.segment import words
from nlp.training.batches import Batches
from nlp.training.loop import Plan, train

_FAMILIES_A_STEP, _GROUPS_A_STEP, _PHRASINGS = 6, 16, 4
_SHARPNESS = 14  # of the softmax over cosines
_CONTRAST = 0.12  # its weight beside agreeing with the teachers


def rebuild_embedder(
    data: Path, cache: Path, encoder: Encoder, target: Path, steps: int = 560
) -> None:
    families = [[list(map(normalize, intent)) for intent in family] for family in near_questions()]
    groups = [list(map(normalize, g.trained[:8])) for g in question_groups() + starter_groups()]
    groups = [group for group in groups if len(group) >= _PHRASINGS]
    texts = [text for family in [*families, groups] for intent in family for text in intent]
    texts = list(dict.fromkeys(texts + corpora.chat_sentences(data)[::4]))
    row_of = {text: row for row, text in enumerate(texts)}
    vocabulary, table = pretrained.word_table(encoder.vocabulary.tokens)
    ids = [sentence_ids(vocabulary, words(text)) for text in texts]
    network = EmbedderNetwork(table)
    wanted = _start(network, texts, cache)
    batches = Batches([len(row) for row in ids], tokens=1200)

    def read(rows: Sequence[int]) -> tuple[Tensor, Tensor]:
        """The vectors, and their mean distance from the teachers'."""
        tokens, lengths = map(torch.from_numpy, padded([ids[row] for row in rows]))
        vectors = network(network.embedding(tokens), lengths)
        return vectors, 1 - (vectors * wanted[rows]).sum(dim=1).mean()

    def loss_at(step: int) -> Tensor:
        chance = random.Random(step)
        if step % 4:
            intents = [i for family in chance.sample(families, _FAMILIES_A_STEP) for i in family]
        else:
            intents = chance.sample(groups, _GROUPS_A_STEP)
        chosen = [text for intent in intents for text in chance.sample(intent, _PHRASINGS)]
        vectors, distance = read([row_of[text] for text in chosen])
        _, other_distance = read(batches.rows(step).tolist())
        return _CONTRAST * _contrastive_loss(vectors) + distance / 4 + other_distance

    train(network, loss_at, Plan("Training the embedder", steps, 1.2e-4))
    network.save(target, vocabulary)


@torch.no_grad()
def _start(network: EmbedderNetwork, texts: Sequence[str], cache: Path) -> Tensor:
    """Load the pretrained weights, aim the head at the teachers' vectors, and give those."""

    def first_state(ids: Tensor) -> Tensor:
        state: Tensor = teacher.pretrained(pretrained.NAME)(ids).last_hidden_state[:, 0]
        return state

    small = teacher.cached_outputs(texts, cache / "small", first_state, pretrained.NAME)
    large = teacher.teacher_vectors(texts, cache)[:, : teacher.WIDTH]
    own, other = (torch.from_numpy(vectors).float() for vectors in (small, large))
    both = torch.cat([unit(vectors - vectors.mean(dim=0)) for vectors in (own, other)], dim=1)
    wanted = unit(both @ principal_axes(both, WIDTH))
    centred = own - own.mean(dim=0)
    gram = centred.T @ centred
    ridge = torch.eye(WIDTH) * gram.trace() / WIDTH / 20
    weight = torch.linalg.solve(gram + ridge, centred.T @ wanted).T
    weight /= weight.std() * WIDTH**0.5  # the usual size, which the learning rate suits
    pretrained.load_pretrained(network.body)
    network.meaning.load_state_dict({"weight": weight, "bias": -weight @ own.mean(dim=0)})
    return wanted


def _contrastive_loss(vectors: Tensor) -> Tensor:
    """Each run of _PHRASINGS rows is one intent, and should be nearer itself than any other."""
    intents = torch.arange(len(vectors)) // _PHRASINGS
    same, itself = intents[:, None] == intents, torch.eye(len(vectors), dtype=torch.bool)
    logits = (vectors @ vectors.T).float() * _SHARPNESS
    others = logits.masked_fill(same, -1e4).logsumexp(dim=1, keepdim=True)
    return torch.nn.functional.softplus(others - logits)[same & ~itself].mean()
