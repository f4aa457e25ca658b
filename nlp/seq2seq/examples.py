"""Pairs as batches of token ids, and the loss on them."""

from collections.abc import Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nlp.encoder.bilstm import Encoder
from nlp.models.arrays import padded
from nlp.seq2seq.cut import CutExchanges
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import LONGEST_CONTEXT, LONGEST_PROMPT, LONGEST_REPLY, reply_ids, source_ids
from nlp.seq2seq.network import Seq2SeqNetwork
from nlp.text.vocabulary import END, SCORING, Vocabulary
from nlp.training.batches import Batches

_WITHOUT_PROMPT = 0.12  # this share teaches the likelihood of a reply alone
_MEANINGS_KEPT = 400_000  # lines; a larger corpus is seen too few times to repay the memory


class Examples:
    def __init__(
        self,
        exchanges: Iterable[Exchange] | CutExchanges,
        vocabulary: Vocabulary,
        encoder: Encoder,
        tokens: int = 1200,
    ) -> None:
        cut = exchanges if isinstance(exchanges, CutExchanges) else CutExchanges(exchanges)
        self._cut, self._vocabulary, self._encoder = cut, vocabulary, encoder
        before, prompt, reply = cut.tokens(vocabulary)[cut.rows[:, :3]].T
        self.batches = Batches(
            (reply + 2).clip(max=LONGEST_REPLY + 1),
            tokens,
            ties=before.clip(max=LONGEST_CONTEXT) + prompt.clip(max=LONGEST_PROMPT),
        )
        self._meanings: dict[int, NDArray[np.float16]] = {}

    def __len__(self) -> int:
        return len(self._cut.rows)

    def loss(self, network: Seq2SeqNetwork, step: int, noise: float = 0.0) -> Tensor:
        source, meaning, reply = self._batch(step, network)
        blind = torch.rand_like(meaning[:, 0]) < _WITHOUT_PROMPT
        blind &= reply[:, 0] == SCORING
        source[blind], source[blind, 0] = 0, END
        if noise:
            meaning += torch.randn_like(meaning) * noise / self._encoder.width**0.5
        real = reply[:, 1:] != 0
        each = network(source, meaning * ~blind[:, None], reply)
        loss: Tensor = -(each * real).sum() / real.sum()
        return loss

    def mean_loss(self, network: Seq2SeqNetwork) -> float:
        each, tokens = self.likelihoods(network)
        return -float(each.sum()) / tokens

    @torch.no_grad()
    def likelihoods(self, network: Seq2SeqNetwork) -> tuple[NDArray[np.float64], int]:
        """Each reply's log-probability, and the number of tokens in them all."""
        each, tokens = np.zeros(len(self)), 0
        for step in range(len(self.batches)):
            source, meaning, reply = self._batch(step, network)
            real = reply[:, 1:] != 0
            sums = (network(source, meaning, reply) * real).sum(dim=1)
            each[self.batches.rows(step)] = sums.tolist()
            tokens += int(real.sum())
        return each, tokens

    def _batch(self, step: int, network: Seq2SeqNetwork) -> list[Tensor]:
        rows, words = self._cut.rows[self.batches.rows(step)].tolist(), self._cut.words
        prompts = {prompt: words(prompt) for _, prompt, _, _ in rows}
        sources = [source_ids(self._vocabulary, prompts[p], words(b)) for b, p, _, _ in rows]
        replies = [reply_ids(self._vocabulary, words(r), task) for _, _, r, task in rows]
        meanings = self._meanings if self._cut.lines <= _MEANINGS_KEPT else {}
        unread = [line for line in prompts if line not in meanings]
        vectors = self._encoder.run_on_words([prompts[line] for line in unread]).vectors
        meanings.update(zip(unread, vectors.astype(np.float16), strict=True))
        meaning = np.array([meanings[prompt] for _, prompt, _, _ in rows], np.float32)
        parts = padded(sources)[0], meaning, padded(replies)[0]
        return [torch.as_tensor(part, device=network.embedding.weight.device) for part in parts]
