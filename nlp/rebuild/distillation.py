"""The encoder's training examples."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor, nn

from nlp.encoder.bilstm import LABELS
from nlp.encoder.bilstm_network import Shape
from nlp.rebuild import corpora
from nlp.rebuild.labels import mood_lines
from nlp.rebuild.swaps import swapped
from nlp.rebuild.targets import meaning_map, mood_head, principal_axes, repeats
from nlp.rebuild.teacher import teacher_vectors
from nlp.rebuild.words import encoder_vocabulary, open_texts, spelled_out, varied
from nlp.rebuild.written import question_groups, starter_groups, written_texts
from nlp.text.normalize import normalize
from nlp.text.segment import words
from nlp.text.vocabulary import SPECIALS

WORD_FEATURES = 448
_LONGEST = 72
_JOINED_POSTS = 14_000
_PHRASING_REPEATS = 3
_GOLD = torch.eye(len(LABELS))
_NEUTRAL = LABELS.index("neutral")


@dataclass(frozen=True, slots=True)
class Example:
    ids: list[int]
    mood: Tensor  # probabilities
    mood_weight: float
    meaning: Tensor  # zeros if there is none to learn
    intent: int = -1


class Distillation:
    def __init__(self, data: Path, cache: Path) -> None:
        self._random = random.Random(0)
        written, lines = written_texts(), mood_lines(data)
        self.vocabulary = encoder_vocabulary(open_texts(data), written)
        self.held_out = [line for line in lines if line.held_out]
        self.lines = [line for line in lines if not line.held_out]
        every_group = starter_groups() + question_groups()
        self.groups = [group for group in every_group if group.trained]
        unseen = {line.text for line in self.held_out}
        unseen |= {normalize(text) for group in every_group for text in group.unseen}
        known = [*corpora.chat_sentences(data), *map(normalize, written)]
        questions = [text for group in question_groups() for text in group.trained]
        known += swapped(questions, self.vocabulary.tokens, cache)
        self._plain = [text for text in dict.fromkeys(known) if text not in unseen]
        self._tokens = [spelled_out(token) for token in self.vocabulary.tokens]
        texts = list(dict.fromkeys([*known, *self._tokens, *(line.text for line in lines)]))
        self._rows = {text: row for row, text in enumerate(texts)}
        self._vectors = torch.from_numpy(teacher_vectors(texts, cache))

        phrasings = [self.taught(list(map(normalize, group.trained))) for group in self.groups]
        sample = self.taught(self._random.sample(self._plain, 60_000))
        self._to_meaning = meaning_map(phrasings, sample, Shape(0).width)
        self._to_mood = mood_head(self.lines, self.taught([line.text for line in self.lines]))
        centres = torch.stack([self._to_meaning(rows).mean(dim=0) for rows in phrasings])
        self.centres = nn.functional.normalize(centres, dim=1)

    def taught(self, texts: Sequence[str]) -> Tensor:
        return self._vectors[[self._rows[text] for text in texts]].float()

    def word_features(self) -> Tensor:
        vectors = self.taught(self._tokens)
        vectors = (vectors - vectors.mean(dim=0)) / vectors.std(dim=0)
        features = vectors @ principal_axes(vectors, WORD_FEATURES)
        features /= features.std(dim=0).sqrt()
        features[: len(SPECIALS)] = 0
        return features / features.std()

    def examples(self) -> list[Example]:
        moods, meanings = (
            torch.cat([convert(part.float()) for part in self._vectors.split(20_000)])
            for convert in (self._to_mood, self._to_meaning)
        )

        def example(text: str, ids: list[int], mood_weight: float) -> Example:
            row = self._rows[text]
            return Example(ids, moods[row], mood_weight, meanings[row])

        found = [example(text, self._ids(text), 0.7) for text in self._plain]
        found += [
            example(text, [index], 0.3)
            for index, text in enumerate(self._tokens)
            if index >= len(SPECIALS)
        ]
        for line in self.lines:
            trust = 0.5 if line.source == "starter" else 0.7
            mood = moods[self._rows[line.text]].lerp(_GOLD[LABELS.index(line.moods[0])], trust)
            for ids in self._variants(line.text, repeats(line)):
                found.append(replace(example(line.text, ids, 1.5), mood=mood))
        for intent, group in enumerate(self.groups):
            for text in map(normalize, group.trained):
                pulled = meanings[self._rows[text]] + self.centres[intent]
                meaning = nn.functional.normalize(pulled, dim=0)
                for ids in self._variants(text, _PHRASING_REPEATS):
                    found.append(replace(example(text, ids, 0.2), meaning=meaning, intent=intent))
        return [example for example in [*found, *self._joined_posts()] if example.ids]

    def _ids(self, text: str) -> list[int]:
        return self.vocabulary.encode(words(text))[:_LONGEST]

    def _variants(self, text: str, count: int) -> Iterator[list[int]]:
        return (ids[:_LONGEST] for ids in varied(text, count, self.vocabulary, self._random))

    def _joined_posts(self) -> Iterator[Example]:
        """Chinese lines run together, since real posts ramble: one feeling among plain talk."""
        chinese = [line for line in self.lines if line.source in {"zh_posts", "zh_chat"}]
        by_label = [[line.text for line in chinese if line.moods == (m,)] for m in LABELS]
        for _ in range(_JOINED_POSTS):
            label = self._random.randrange(len(LABELS))
            labels = [label, self._random.choice([label, _NEUTRAL])]
            self._random.shuffle(labels)
            text = self._random.choice(",。 ").join(
                self._random.choice(by_label[n]) for n in labels
            )
            mood = _GOLD[label] * 0.88 + 0.04
            yield Example(self._ids(text), mood, 1.0, torch.zeros(self.centres.shape[1]))
