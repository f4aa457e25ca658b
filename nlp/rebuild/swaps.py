"""Sentences with a word swapped for one like it, so that rare words are met in a sentence too."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch

from nlp.rebuild.teacher import WIDTH, teacher_vectors
from nlp.text.language import written_out
from nlp.text.normalize import normalize
from nlp.text.segment import has_han, words

_MOST_WORDS = 22_000  # of each language
_CONTENT_WORD = 25  # a word in more of the sentences than this holds them together


def swapped(sentences: Sequence[str], tokens: Sequence[str], cache: Path) -> list[str]:
    """One sentence for each token, made from one that has the token's nearest word."""
    found = []
    for chinese, shortest in ((True, 2), (False, 4)):
        wanted = [t for t in tokens if t.isalpha() and has_han(t) == chinese and len(t) >= shortest]
        known, holders = set(wanted), defaultdict(list)
        for its_words in map(words, sentences):
            for word in sorted(known.intersection(its_words)):
                holders[word].append(its_words)
        old = [
            word for word, its_sentences in holders.items() if len(its_sentences) <= _CONTENT_WORD
        ]
        new = [word for word in wanted if word not in holders][:_MOST_WORDS]
        vectors = torch.from_numpy(teacher_vectors(old + new, cache)[:, :WIDTH]).float()
        vectors = torch.nn.functional.normalize(vectors, dim=1)
        nearest = (vectors[len(old) :] @ vectors[: len(old)].T).argmax(dim=1).tolist()
        for word, index in zip(new, nearest, strict=True):
            sentence = random.Random(word).choice(holders[old[index]])
            found.append(normalize(written_out([word if w == old[index] else w for w in sentence])))
    return found
