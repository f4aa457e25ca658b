"""The seq2seq: a BiLSTM encoder, and an LSTM decoder that attends to the prompt.

Its words output is a softmax that can also copy. Its vectors output regresses onto word vectors.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn

from nlp.models.folder import ModelFolder
from nlp.seq2seq.model import KIND
from nlp.text.vocabulary import UNKNOWN, Vocabulary
from nlp.training.layers import BiLstm, RoundedLinear, attend, real_tokens
from nlp.training.restore import restore

# For each cluster of rarer words: its first word, and how many times narrower it is.
Clusters = Sequence[Sequence[int]]
_CLUSTERS = ((1_000, 2), (3_500, 2), (9_000, 2), (16_000, 4))
_FIRST_CLUSTERS = ((2_000, 2), (16_000, 4))  # of a model folder that names none
_NEW_WORD_BIAS = -2.0
_CHOICES = 12  # next tokens that a step offers to the search


@dataclass(frozen=True, slots=True)
class Shape:
    words: int
    meaning: int  # width of the prompt's sentence vector
    width: int = 128
    hidden: int = 384
    features: int = 224
    output: Literal["words", "vectors"] = "words"
    clusters: Clusters = _CLUSTERS


class AdaptiveSoftmax(nn.Module):
    """Rare words sit in narrow clusters behind the frequent ones. Torch's own does not export."""

    def __init__(self, features: int, words: int, clusters: Clusters) -> None:
        super().__init__()
        used = [(start, features // narrower) for start, narrower in clusters if start < words]
        bounds = [*(start for start, _ in used), words]
        self.frequent, self.ranges = bounds[0], list(pairwise(bounds))
        self.head = RoundedLinear(features, self.frequent + len(self.ranges))
        self.tails = nn.ModuleList(
            nn.Sequential(
                RoundedLinear(features, width, bias=False), RoundedLinear(width, end - start)
            )
            for (_, width), (start, end) in zip(used, self.ranges, strict=True)
        )

    def everything(self, features: Tensor) -> Tensor:
        """(N, F) to the probability of every word (N, V)."""
        head = self.head(features).softmax(dim=1)
        tails = [
            tail(features).softmax(dim=1) * head[:, self.frequent + index, None]
            for index, tail in enumerate(self.tails)
        ]
        return torch.cat([head[:, : self.frequent], *tails], dim=1)

    def forward(self, features: Tensor, targets: Tensor) -> Tensor:
        """The log-probability of targets (N,), visiting a cluster only for the rows in it."""
        slots, within = targets, torch.zeros_like(targets, dtype=torch.float32)
        for index, (tail, (start, end)) in enumerate(zip(self.tails, self.ranges, strict=True)):
            inside = (targets >= start) & (targets < end)
            slots = torch.where(inside, self.frequent + index, slots)
            # Row 0 always goes along, because the int8 kernels refuse an empty batch.
            first = torch.arange(targets.shape[0], device=targets.device) == 0
            rows = (inside | first).nonzero()[:, 0]
            picked = _pick(tail(features[rows]), (targets[rows] - start).clamp(0, end - start - 1))
            within = within + torch.zeros_like(within).scatter(0, rows, picked) * inside
        return _pick(self.head(features), slots) + within


def _pick(logits: Tensor, targets: Tensor) -> Tensor:
    return logits.log_softmax(dim=1).gather(1, targets[:, None])[:, 0].float()


class Seq2SeqNetwork(nn.Module):
    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        memory = 2 * shape.width
        self.embedding = nn.Embedding(shape.words, shape.width, sparse=True)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.encoder = BiLstm(shape.width, shape.width)
        self.summary = RoundedLinear(memory + shape.meaning, shape.hidden)
        self.bridge = RoundedLinear(shape.hidden, 2 * shape.hidden + shape.width)
        self.decoder = nn.LSTM(2 * shape.width, shape.hidden)
        self.query = RoundedLinear(shape.hidden, memory, bias=False)
        self.mix = RoundedLinear(shape.hidden + memory, shape.features)
        if shape.output == "words":
            self.gate = RoundedLinear(shape.features, 1)
            self.softmax = AdaptiveSoftmax(shape.features, shape.words, shape.clusters)
        else:
            self.projection = RoundedLinear(shape.features, shape.width)
            # Targets that could move would all run to one point.
            self.embedding.weight.requires_grad = False
        self.dropout = nn.Dropout(dropout)

    def encode(self, words: Tensor, lengths: Tensor, meaning: Tensor) -> tuple[Tensor, ...]:
        """A prompt (B, S, E) to its memory (B, S, M), gist (B, E) and first state, (B, H) twice."""
        if self.shape.output == "vectors":  # its recipe reads the prompt backwards
            positions = lengths[:, None] - 1 - torch.arange(words.shape[1], device=words.device)
            words = words.gather(1, positions.clamp(min=0)[:, :, None].expand_as(words))
        memory = self.encoder(self.dropout(words), lengths)
        mask = real_tokens(lengths, words)[:, :, None]
        mean = (memory * mask).sum(dim=1) / lengths[:, None]
        # A unit vector's elements are small beside the LSTM's.
        summary = self.summary(self.dropout(torch.cat([mean, meaning * 8], dim=1))).relu()
        sizes = [self.shape.width, self.shape.hidden, self.shape.hidden]
        gist, hidden, cell = self.bridge(summary).split(sizes, dim=1)
        return memory, gist.tanh(), hidden.tanh(), cell

    def score(
        self,
        previous: Tensor,
        targets: Tensor,
        source: Tensor,
        memory: Tensor,
        gist: Tensor,
        hidden: Tensor,
        cell: Tensor,
    ) -> Tensor:
        """The log-probability of targets (B, T), each given the true tokens before (B, T, E)."""
        features, weights, _ = self._decode(previous, source, memory, gist, hidden, cell)
        copying = self._copying(features)
        written = self.softmax(features.flatten(0, 1), targets.flatten()).view_as(targets).exp()
        same = (targets[:, :, None] == source[:, None]) & (targets[:, :, None] != UNKNOWN)
        copied = (weights * same).sum(dim=2)
        return torch.log((1 - copying) * written + copying * copied + 1e-12)

    def step(
        self,
        previous: Tensor,
        source: Tensor,
        memory: Tensor,
        gist: Tensor,
        hidden: Tensor,
        cell: Tensor,
    ) -> tuple[Tensor, ...]:
        """After one token (B, 1, E): the likeliest next (B, K), their log-probabilities, state."""
        features, weights, state = self._decode(previous, source, memory, gist, hidden, cell)
        copying = self._copying(features)
        written = self.softmax.everything(features[:, 0]) * (1 - copying)
        mixed = written.scatter_add(1, source, weights[:, 0] * copying)
        chances, tokens = mixed.topk(min(_CHOICES, self.shape.words), dim=1)
        return tokens, (chances + 1e-12).log(), state[0][0], state[1][0]

    def copy(self, previous: Tensor, source: Tensor, *prompt: Tensor) -> Tensor:
        """After each token (B, T, E), the chance (B, T, S) that each of the prompt's comes next.

        Only a frequent word counts as written too. A rare one is all but always copied.
        """
        features, weights, _ = self._decode(previous, source, *prompt)
        copying, frequent = self._copying(features)[:, :, None], self.softmax.frequent
        slots = source.clamp(max=frequent - 1)[:, None].expand_as(weights)
        head = self.softmax.head(features.flatten(0, 1)).softmax(dim=1)
        written = head.gather(1, slots.flatten(0, 1)).view_as(weights)
        same = (source[:, :, None] == source[:, None]).float()  # (B, S, S)
        writing: Tensor = (1 - copying) * written * (source < frequent)[:, None]
        return writing + copying * (weights @ same)

    def regress(self, previous: Tensor, *prompt: Tensor) -> tuple[Tensor, ...]:
        """The vectors output (B, T, E) after each token (B, T, E), and the state at the end."""
        features, _, state = self._decode(previous, *prompt)
        return self.projection(features).float(), state[0][0], state[1][0]

    def _copying(self, features: Tensor) -> Tensor:
        """The chance (B, T) that a token is copied from the prompt."""
        # If it could be sure of copying, writing would get no gradient and never recover.
        return 0.9 * torch.sigmoid(self.gate(features)[:, :, 0].float() - 2)

    def _decode(
        self,
        previous: Tensor,
        source: Tensor,
        memory: Tensor,
        gist: Tensor,
        hidden: Tensor,
        cell: Tensor,
    ) -> tuple[Tensor, Tensor, tuple[Tensor, Tensor]]:
        """Features (B, T, F), attention (B, T, S) and the state."""
        inputs = torch.cat([self.dropout(previous), gist[:, None].expand_as(previous)], dim=2)
        first = (hidden[None].to(inputs.dtype), cell[None].to(inputs.dtype))
        outputs, state = self.decoder(inputs.transpose(0, 1), first)
        outputs = outputs.transpose(0, 1)
        weights = attend(self.query(outputs) @ memory.transpose(1, 2) / 4, source != 0)
        features = self.mix(self.dropout(torch.cat([outputs, weights @ memory], dim=2))).tanh()
        return features, weights, state

    def forward(self, source: Tensor, meaning: Tensor, reply: Tensor) -> Tensor:
        """Log-probabilities (B, T - 1) of reply (B, T), which opens with its task token.

        The vectors output gives minus its squared error instead, as a share of the target's square.
        """
        encoded = self.encode(self.embedding(source), (source != 0).sum(dim=1), meaning)
        previous = self.embedding(reply[:, :-1])
        if self.shape.output == "words":
            return self.score(previous, reply[:, 1:], source, *encoded)
        outputs, targets = self.regress(previous, source, *encoded)[0], self.embedding(reply[:, 1:])
        errors: Tensor = (outputs - targets).square().sum(dim=2) / targets.square().sum(dim=2)
        return -errors

    @torch.no_grad()
    def grown(self, new_words: Tensor) -> "Seq2SeqNetwork":
        """A copy with more words (N, E), which start out unlikely so that little else changes."""
        shape = replace(self.shape, words=self.shape.words + len(new_words))
        network, old = Seq2SeqNetwork(shape, self.dropout.p), self.state_dict()
        for name, value in network.state_dict().items():
            if name.startswith("softmax.") and name.endswith("bias"):
                value.fill_(_NEW_WORD_BIAS)
            if name in old:
                value[: len(old[name])] = old[name]
        network.embedding.weight[self.shape.words :] = new_words
        return network

    def save(self, path: Path, vocabulary: Vocabulary, settings: dict[str, Any]) -> None:
        from nlp.training.export import Graph, export  # late, to lower training's peak memory

        shape = self.shape
        source = torch.tensor([[5, 4, 2], [4, 2, 0]])
        state = {
            "source": (source, "BS"),
            "memory": (torch.randn(2, 3, 2 * shape.width), "BS."),
            "gist": (torch.randn(2, shape.width), "B."),
            "hidden": (torch.randn(2, shape.hidden), "B."),
            "cell": (torch.randn(2, shape.hidden), "B."),
        }
        prompt = {
            "words": (torch.randn(2, 3, shape.width), "BS."),
            "lengths": (torch.tensor([3, 2]), "B"),
            "meaning": (torch.randn(2, shape.meaning), "B."),
        }
        reply = {"previous": (torch.randn(2, 4, shape.width), "BT.")}
        graphs = {"encode": Graph(self.encode, prompt)}
        if shape.output == "words":
            targets = {"targets": (torch.ones(2, 4, dtype=torch.long), "BT")}
            token = {"previous": (torch.randn(2, 1, shape.width), "B..")}
            graphs["score"] = Graph(self.score, reply | targets | state)
            graphs["step"] = Graph(self.step, token | state)
            graphs["copy"] = Graph(self.copy, reply | state)
        else:
            graphs["regress"] = Graph(self.regress, reply | state)
        export(self, graphs, vocabulary, KIND, settings | {"shape": asdict(shape)}, path)

    @classmethod
    def load(cls, folder: ModelFolder, dropout: float = 0.0) -> "Seq2SeqNetwork":
        network = cls(Shape(**{"clusters": _FIRST_CLUSTERS} | folder.settings["shape"]), dropout)
        restore(network, folder)
        return network
