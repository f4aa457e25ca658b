"""Writing replies token by token, by beam search or by sampling."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nlp.models.arrays import Floats, Ids
from nlp.seq2seq.model import LONGEST_REPLY, State, repeated
from nlp.text.vocabulary import END, SPECIALS, WRITING

Step = Callable[[Ids, State], tuple[Ids, Floats, State]]
_TEMPERATURE = 0.6
_HOPELESS = 4.0  # a beam this far behind the best in log-probability is given up


@dataclass(frozen=True, slots=True)
class Draft:
    tokens: tuple[int, ...]
    log_probability: float
    row: int = 0  # of the decoder's state that it continues

    @property
    def fluency(self) -> float:
        """The log-probability for each token, with a discount for what opening a reply costs."""
        return self.log_probability / (len(self.tokens) + 5)

    def allows(self, token: int) -> bool:
        """No unknown or other special token, no empty reply, and no three tokens said twice."""
        if token < len(SPECIALS):
            return token == END and len(self.tokens) > 1
        tokens = self.tokens
        if token not in tokens:
            return True
        return all(tokens[i : i + 3] != (*tokens[-2:], token) for i in range(len(tokens) - 2))


def beam_search(step: Step, state: State, width: int) -> list[Draft]:
    def best(
        drafts: list[Draft], choices: list[list[int]], scores: list[list[float]]
    ) -> list[Draft]:
        options = [
            (draft.log_probability + score, row, token)
            for row, draft in enumerate(drafts)
            for token, score in zip(choices[row], scores[row], strict=True)
        ]
        options.sort(reverse=True)
        kept: list[Draft] = []
        for total, row, token in options:
            least = kept[0].log_probability - _HOPELESS if kept else -math.inf
            if len(kept) == width or total < least:
                break
            if drafts[row].allows(token):
                kept.append(Draft((*drafts[row].tokens, token), total, row))
        return kept

    return _decode(step, state, 1, width, best)


def likeliest(step: Step, state: State) -> tuple[int, ...]:
    """The tokens of the best draft, or none if no draft ends."""
    drafts = beam_search(step, state, 4)
    return max(drafts, key=lambda draft: draft.fluency).tokens if drafts else ()


def sample(step: Step, state: State, count: int, chance: random.Random) -> list[Draft]:
    def draw(
        drafts: list[Draft], choices: list[list[int]], scores: list[list[float]]
    ) -> list[Draft]:
        kept = []
        for row, draft in enumerate(drafts):
            options = [o for o in zip(choices[row], scores[row], strict=True) if draft.allows(o[0])]
            if options:
                weights = [math.exp(score / _TEMPERATURE) for _, score in options]
                token, score = chance.choices(options, weights)[0]
                kept.append(Draft((*draft.tokens, token), draft.log_probability + score, row))
        return kept

    return _decode(step, state, count, count, draw)


def _decode(
    step: Step,
    state: State,
    begun: int,
    wanted: int,
    extend: Callable[[list[Draft], list[list[int]], list[list[float]]], list[Draft]],
) -> list[Draft]:
    """Finished drafts, without their task and end tokens. One that never ends is left out."""
    drafts = [Draft((WRITING,), 0.0)] * begun
    finished: list[Draft] = []
    by_size = {size: repeated(state, size) for size in range(1, wanted + 1)}
    state = by_size[begun]
    for _ in range(LONGEST_REPLY):
        choices, scores, state = step(np.array([draft.tokens[-1] for draft in drafts]), state)
        extended = extend(drafts, choices.tolist(), scores.tolist())
        finished += [
            Draft(d.tokens[1:-1], d.log_probability) for d in extended if d.tokens[-1] == END
        ]
        drafts = [draft for draft in extended if draft.tokens[-1] != END]
        if not drafts or len(finished) >= wanted:
            break
        parents = [draft.row for draft in drafts]
        state = by_size[len(drafts)] | {name: state[name][parents] for name in ("hidden", "cell")}
    return finished
