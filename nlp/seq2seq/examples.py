"""Pairs as arrays of token ids, and the loss on them."""

from array import array
from collections.abc import Iterable
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from nlp.models.folder import Ids, padded
from nlp.sentiment.encoder import Encoder
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import reply_ids, source_ids
from nlp.seq2seq.network import Seq2SeqNetwork
from nlp.text.segment import words
from nlp.text.vocabulary import END, OTHER_VOICE, Vocabulary
from nlp.training.batches import Batches

_WITHOUT_PROMPT = 0.12  # this share teaches the likelihood of a reply alone
_MEANING_STEPS = 300  # a unit vector's elements fit a byte at this scale


class _Rows:
    """Rows of different lengths in one flat array."""

    def __init__(self) -> None:
        self._ids, self._ends = array("i"), array("q", [0])

    def append(self, ids: list[int]) -> None:
        self._ids.extend(ids)
        self._ends.append(len(self._ids))

    def lengths(self) -> Ids:
        return np.diff(self._ends)

    def batch(self, rows: Ids) -> Tensor:
        ids, _ = padded([self._ids[self._ends[row] : self._ends[row + 1]] for row in rows])
        return torch.from_numpy(ids)


class Examples:
    def __init__(
        self,
        exchanges: Iterable[Exchange],
        vocabulary: Vocabulary,
        encoder: Encoder,
        tokens: int = 1200,
    ) -> None:
        self._sources, self._replies = _Rows(), _Rows()
        self._width, meanings, stream = encoder.width, bytearray(), iter(exchanges)
        while chunk := list(islice(stream, 4096)):
            prompts = [words(exchange.prompt[-300:]) for exchange in chunk]
            for exchange, prompt in zip(chunk, prompts, strict=True):
                self._sources.append(source_ids(vocabulary, prompt, words(exchange.before[-100:])))
                self._replies.append(
                    reply_ids(vocabulary, words(exchange.reply[:300]), exchange.voice)
                )
            steps = (encoder.read(prompts).vectors * _MEANING_STEPS).round().clip(-127, 127)
            meanings += steps.astype(np.int8).tobytes()
        self._meanings = np.frombuffer(meanings, np.int8).reshape(-1, self._width)
        self.batches = Batches(self._replies.lengths(), tokens)

    def __len__(self) -> int:
        return len(self._meanings)

    def loss(self, network: Seq2SeqNetwork, step: int, noise: float = 0.0) -> Tensor:
        source, meaning, reply = self._batch(step)
        blind = (torch.rand(len(source)) < _WITHOUT_PROMPT) & (reply[:, 0] == OTHER_VOICE)
        source[blind], source[blind, 0] = 0, END
        meaning = (meaning + torch.randn_like(meaning) * noise / self._width**0.5) * ~blind[:, None]
        real = reply[:, 1:] != 0
        loss: Tensor = -(network(source, meaning, reply) * real).sum() / real.sum()
        return loss

    @torch.no_grad()
    def mean_loss(self, network: Seq2SeqNetwork) -> float:
        total, tokens = 0.0, 0
        for step in range(len(self.batches)):
            source, meaning, reply = self._batch(step)
            real = reply[:, 1:] != 0
            total -= float((network(source, meaning, reply) * real).sum())
            tokens += int(real.sum())
        return total / tokens

    def _batch(self, step: int) -> tuple[Tensor, Tensor, Tensor]:
        rows = self.batches.rows(step)
        meaning = torch.from_numpy(self._meanings[rows] / np.float32(_MEANING_STEPS))
        return self._sources.batch(rows), meaning, self._replies.batch(rows)
