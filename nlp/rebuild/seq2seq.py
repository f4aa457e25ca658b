"""The seq2seq's first stage.

From the open corpora it learns only to score replies. It learns to write from the starter alone,
and so has none of their names or facts to blurt out.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from nlp.encoder.bilstm import Encoder
from nlp.rebuild import corpora
from nlp.rebuild.written import chats
from nlp.seq2seq.examples import Examples
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.finish import finish
from nlp.seq2seq.network import Seq2SeqNetwork, Shape
from nlp.seq2seq.starter import spare_exchanges, starter_exchanges
from nlp.seq2seq.words import known_vectors
from nlp.text.segment import words
from nlp.text.vocabulary import SCORING, Vocabulary
from nlp.text.window import window
from nlp.training.loop import Plan, train

_WORDS = 13_000
_UNSAYABLE = re.compile(r"\d{4}|https?:|www\.|@|\[")  # numbers, links, handles and placeholders
_CLAUSE = re.compile(r"[^，。！？]+[，。！？]*")
_MOST = {"zh_smile": 36_000, "en_persona": 20_000}
_REPEATS = {"zh_cped": 2, "zh_chats": 4}


def open_exchanges(data: Path, held_out: bool) -> dict[str, list[Exchange]]:
    dialogs = {name: corpora.dialogs(data, name) for name in corpora.DIALOGS}
    dialogs["zh_chats"] = chats("zh")
    found = {}
    for name, its_dialogs in dialogs.items():
        chosen = (dialog for dialog in its_dialogs if corpora.is_held_out(dialog) == held_out)
        exchanges = [exchange for dialog in chosen for exchange in _exchanges(dialog, name)]
        random.Random(0).shuffle(exchanges)
        found[name] = exchanges[: _MOST.get(name)]
    return found


def _exchanges(dialog: list[str], name: str) -> Iterator[Exchange]:
    for index in range(1, len(dialog)):
        prompt, reply = dialog[index - 1 : index + 1]
        if name == "zh_smile":  # its turns are essays; their opening is as long as a chat line
            reply = "".join(_CLAUSE.findall(reply)[:2])
        if not _UNSAYABLE.search(reply):
            before = dialog[index - 2] if index > 1 and index % 3 == 0 else ""
            yield Exchange(window(prompt), window(reply), before, SCORING)


def scoring_exchanges(data: Path) -> list[Exchange]:
    sources = open_exchanges(data, held_out=False)
    return [e for name, found in sources.items() for e in found * _REPEATS.get(name, 1)]


def rebuild_seq2seq(data: Path, encoder: Encoder, target: Path, steps: int = 16_000) -> None:
    own, other = starter_exchanges(), scoring_exchanges(data)
    counts = Counter(word for exchange in other for word in words(exchange.reply))
    for reply in {exchange.reply for exchange in own}:
        counts.update(dict.fromkeys(words(reply), 25))
    vocabulary = Vocabulary.build(counts, _WORDS)
    network = Seq2SeqNetwork(Shape(len(vocabulary), encoder.width), dropout=0.1)
    with torch.no_grad():
        network.embedding.weight.copy_(
            known_vectors(vocabulary.tokens, encoder, network.shape.width)
        )
    own_examples, other_examples = (Examples(found, vocabulary, encoder) for found in (own, other))
    spare = spare_exchanges()
    kept_back = [e for found in open_exchanges(data, held_out=True).values() for e in found[:300]]
    checks = [Examples(found, vocabulary, encoder) for found in (spare, kept_back)]

    def loss_at(step: int) -> Tensor:
        if step % 5 < 2:
            return own_examples.loss(network, step // 5 * 2 + step % 5, noise=0.6)
        return other_examples.loss(network, step // 5 * 3 + step % 5 - 2)

    def validate() -> float:
        return sum(examples.mean_loss(network) for examples in checks) / len(checks)

    train(network, loss_at, Plan("Training the seq2seq", steps, 3e-3, decay=0.03), validate)
    finish(network, vocabulary, encoder, spare, target, {"corpus": ""})
