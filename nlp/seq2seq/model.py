"""Serves the exported seq2seq."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.encoder.bilstm import Encoder
from nlp.errors import NlpError
from nlp.models.arrays import Floats, Ids, padded
from nlp.models.folder import SHIPPED, ModelFolder
from nlp.seq2seq.nearest import NearestWords
from nlp.text.vocabulary import END, SCORING, TURN, WRITING, Vocabulary

KIND = "seq2seq"
SHIPPED_SEQ2SEQ = SHIPPED / KIND
ENCODER = "encoder"  # a trained folder keeps the sentence encoder that it was trained with
LONGEST_REPLY = 40
LONGEST_PROMPT, LONGEST_CONTEXT = 40, 16
_REPLIES_KEPT = 10_000

State = dict[str, NDArray[Any]]  # what the decoder needs of a prompt; one row for each reply


def source_ids(vocabulary: Vocabulary, prompt: Sequence[str], before: Sequence[str]) -> list[int]:
    context = [*vocabulary.encode(before)[-LONGEST_CONTEXT:], TURN] if before else []
    return [*context, *vocabulary.encode(prompt)[-LONGEST_PROMPT:], END]


def reply_ids(vocabulary: Vocabulary, reply: Sequence[str], task: int) -> list[int]:
    """A reply that is cut short has no end token, so that no model learns to stop there."""
    return [task, *vocabulary.encode(reply), END][: LONGEST_REPLY + 1]


@dataclass(frozen=True, slots=True)
class Likelihood:
    log_probability: Floats
    tokens: Ids


class _Softmax:
    """The words output, which its graphs compute whole."""

    def __init__(self, folder: ModelFolder) -> None:
        self._session = folder.session

    def score(self, inputs: State, targets: Ids) -> Floats:
        each: Floats = self._session("score").run(None, inputs | {"targets": targets})[0]
        return each

    def step(self, inputs: State) -> tuple[Ids, Floats, Floats, Floats]:
        return tuple(self._session("step").run(None, inputs))


class Seq2Seq:
    def __init__(self, path: Path, encoder: Encoder) -> None:
        self.folder = ModelFolder(path, KIND)
        self.vocabulary = self.folder.vocabulary
        self._has_own_encoder = self.folder.settings["encoder"] != encoder.fingerprint
        self.encoder = Encoder(path / ENCODER) if self._has_own_encoder else encoder
        has_vectors = self.folder.settings["shape"].get("output") == "vectors"
        self._head = NearestWords(self.folder) if has_vectors else _Softmax(self.folder)
        # Stock replies come up again and again, and their likelihood alone never changes.
        self._alone: dict[int, float] = {}

    def read(
        self, prompt: Sequence[str], before: Sequence[str] = (), meaning: Floats | None = None
    ) -> State:
        """meaning is the encoder's vector for prompt, if the caller has it already."""
        if meaning is None or self._has_own_encoder:
            meaning = self.encoder.run_on_words([prompt]).vectors[0]
        return self._state(source_ids(self.vocabulary, prompt, before), meaning)

    def likelihood(self, state: State, replies: Sequence[Sequence[str]], task: int) -> Likelihood:
        ids, lengths = padded([reply_ids(self.vocabulary, reply, task) for reply in replies])
        inputs = repeated(state, len(replies)) | {"previous": self.folder.embed(ids[:, :-1])}
        each = self._head.score(inputs, ids[:, 1:].copy())
        return Likelihood((each * (ids[:, 1:] != 0)).sum(axis=1), lengths - 1)

    def information(self, state: State, replies: Sequence[Sequence[str]]) -> Floats:
        """How much likelier the prompt makes each reply, scaled for the reply's length."""
        given = self.likelihood(state, replies, SCORING)
        alone = self._likelihood_alone(replies)
        gain: Floats = (given.log_probability - alone) / np.sqrt(given.tokens, dtype=np.float32)
        return gain

    def standard(self, measure: str, values: Floats) -> Floats:
        """Values in standard deviations from what is usual for this model, so that the ranker's
        weights hold for any model."""
        mean, spread = self.folder.settings["usual"][measure]
        standard: Floats = (values - mean) / spread
        return standard

    def step(self, tokens: Ids, state: State) -> tuple[Ids, Floats, State]:
        """The likeliest next tokens (B, K), their log-probabilities, and the state after."""
        inputs = state | {"previous": self.folder.embed(tokens[:, None])}
        choices, scores, hidden, cell = self._head.step(inputs)
        return choices, scores, state | {"hidden": hidden, "cell": cell}

    def copy_chances(self, state: State, begun: Sequence[Sequence[int]]) -> Floats:
        """(B, T, S): after each token of each reply, that each of the prompt's comes next."""
        inputs = repeated(state, len(begun)) | {"previous": self.folder.embed(padded(begun)[0])}
        chances: Floats = self.folder.session("copy").run(None, inputs)[0]
        return chances

    def cosines(self, state: State, tokens: Sequence[int]) -> Floats:
        """How near the vectors output came to each token of a draft."""
        if not isinstance(self._head, NearestWords):
            raise NlpError(
                "Only a model with the vectors output has cosines. "
                "Train one with myna retrain --from-scratch --output vectors."
            )
        ids = np.array([[WRITING, *tokens, END]])
        inputs = state | {"previous": self.folder.embed(ids[:, :-1])}
        return self._head.cosines(inputs, ids[:, 1:])[0, :-1]

    @cached_property
    def _no_prompt(self) -> State:
        return self._state([END], np.zeros(self.encoder.width, np.float32))

    def _state(self, ids: list[int], meaning: Floats) -> State:
        source, lengths = padded([ids])
        inputs = {"words": self.folder.embed(source), "lengths": lengths, "meaning": meaning[None]}
        memory, gist, hidden, cell = self.folder.session("encode").run(None, inputs)
        return {"source": source, "memory": memory, "gist": gist, "hidden": hidden, "cell": cell}

    def _likelihood_alone(self, replies: Sequence[Sequence[str]]) -> Floats:
        known = self._alone = self._alone if len(self._alone) < _REPLIES_KEPT else {}
        keys = [hash(tuple(reply)) for reply in replies]
        if new := {
            key: reply for key, reply in zip(keys, replies, strict=True) if key not in known
        }:
            found = self.likelihood(self._no_prompt, list(new.values()), SCORING)
            known.update(zip(new, found.log_probability.tolist(), strict=True))
        return np.array([known[key] for key in keys], np.float32)


def repeated(state: State, rows: int) -> State:
    return {name: value[:1].repeat(rows, axis=0) for name, value in state.items()}
