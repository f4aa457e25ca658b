"""Fits the ranker, on dialogs and phrasings that neither network has trained on."""

import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from nlp.corpus.published import Published, load_knowledge
from nlp.encoder.bilstm import Encoder, load_encoder
from nlp.encoder.transformers import EMBEDDER, TAGGER, Embedder, Tagger
from nlp.evaluation import RIVALS
from nlp.index.disk import open_index
from nlp.index.entry import Entry, Index
from nlp.index.memory import MemoryIndex
from nlp.index.ranker import KIND, Ranker, situation_number
from nlp.index.terms import terms
from nlp.knowledge import Models
from nlp.models.arrays import Floats
from nlp.models.folder import SHIPPED, WEIGHTS, write_folder
from nlp.rebuild import confidence
from nlp.rebuild.fitting import Episode, fit_linear
from nlp.rebuild.seq2seq import open_exchanges
from nlp.rebuild.words import open_texts
from nlp.rebuild.written import question_groups, written_texts
from nlp.reply import Origin
from nlp.responder import Responder
from nlp.seq2seq.exchange import Exchange
from nlp.settings import Settings
from nlp.starter import LANGUAGES, situations
from nlp.talk.match import Matcher
from nlp.talk.scoring import FAMILIES, fit_signals
from nlp.text.segment import words
from nlp.text.window import window

# How many held-out pairs of each corpus the fit learns from: most from those most like chat.
_FITTED_ON = {
    "zh_chats": 600,
    "zh_cped": 900,
    "zh_smile": 200,
    "en_byu.train": 1500,
    "en_persona": 200,
}
# The open Chinese dialogs are all scripted, so they overstate what the seq2seq knows of real chat.
_TRUST_IN_SEQ2SEQ = {"zh": 0.4, "en": 1.0}
# In log-odds. Most questions of the fit were taught, and most messages in a chat were not.
_SELDOM_TAUGHT = 0.85
# Not fitted, for want of open subtitles: a line that half of like prompts got is 88% sure.
_USUAL_IN_A_CORPUS = {"bias": -1.5, "support": 7.0}


def rebuild_ranker(data: Path, target: Path) -> None:
    encoder, trained = load_encoder(), open_exchanges(data, held_out=False)
    follows = np.stack([_follows(trained, language, encoder) for language in LANGUAGES])
    arrays = {"rarity": _rarity(data, encoder), "follows": follows, **_usual_moves()}
    weights: dict[str, dict[str, float]] = {}
    models = Models.with_ranker(Ranker(weights, arrays, encoder))
    for language, episodes in fit_episodes(data, models).items():
        weights[f"fit {language}"] = fit_weights(episodes, language)
    weights |= _match_weights(models) | confidence.answer_weights(data, models)
    weights["usual"] = _USUAL_IN_A_CORPUS
    settings = Settings()
    responder = Responder(settings.replies, models, load_knowledge(settings, Published(), models))
    weights |= confidence.chooser_weights(data, responder)
    weights |= confidence.free_draft_weights(responder)
    write_folder(target, KIND, weights, {WEIGHTS: save(arrays)}, {})


def fit_weights(
    episodes: Sequence[Episode], language: str, without: Sequence[str] = ()
) -> dict[str, float]:
    whole = fit_linear(episodes, chances=False, without=without)
    wary = fit_linear(episodes, chances=False, without=[*without, *FAMILIES["seq2seq"]])
    trust = _TRUST_IN_SEQ2SEQ[language]
    return {k: round(trust * w + (1 - trust) * wary.get(k, 0), 4) for k, w in whole.items()}


def _rarity(data: Path, encoder: Encoder) -> Floats:
    texts = [window(text) for text in open_texts(data) + written_texts() * 3]
    counts = Counter(term for text in texts for term in terms(words(text)))
    tokens = encoder.vocabulary.tokens
    found_in = np.array([counts[token] for token in tokens])
    return np.array(np.log(len(texts) / (found_in + 3)), np.float32)


def _usual_moves() -> dict[str, NDArray[Any]]:
    tagger, means = Tagger(SHIPPED / TAGGER, Embedder(SHIPPED / EMBEDDER)), []
    for situation in situations():
        chances = [tagger.tag(words(prompt)).chances for prompt in situation.prompts]
        means.append(np.mean(chances, axis=0))
    numbers = [situation_number(situation.key) for situation in situations()]
    in_bytes = np.rint(np.array(means) * 255).astype(np.uint8)
    return {"situations": np.array(numbers), "usual_moves": in_bytes}


def _follows(trained: dict[str, list[Exchange]], language: str, encoder: Encoder) -> Floats:
    """Ridge regression from a prompt's vector to its reply's."""
    pairs = [
        exchange
        for name, found in trained.items()
        if name.startswith(language)
        for exchange in (
            found * 4 if name == "zh_chats" else found[: _FITTED_ON.get(name, 50) * 50]
        )
    ]
    prompts, replies = (
        np.stack([reading.vector for reading in encoder.read(texts)])
        for texts in ([pair.prompt for pair in pairs], [pair.reply for pair in pairs])
    )
    ridge = np.eye(prompts.shape[1]) * len(pairs) / prompts.shape[1]
    solved = np.linalg.solve(
        prompts.T @ prompts + ridge, prompts.T @ (replies - replies.mean(axis=0))
    )
    return solved.astype(np.float32)


def fit_episodes(data: Path, models: Models) -> dict[str, list[Episode]]:
    """Each held-out prompt with its true reply among others from the same corpus."""
    episodes: dict[str, list[Episode]] = {language: [] for language in LANGUAGES}
    for name, found in open_exchanges(data, held_out=True).items():
        episodes[name[:2]] += ranking_episodes(found[: _FITTED_ON.get(name, 0)], models)
    return episodes


def ranking_episodes(exchanges: Sequence[Exchange], models: Models) -> Iterator[Episode]:
    replies = models.encoder.read([window(exchange.reply) for exchange in exchanges]) * 2
    prompts = models.encoder.read([window(exchange.prompt) for exchange in exchanges])
    for index, message in enumerate(prompts):
        signals = fit_signals(models, models.writer, message, replies[index : index + RIVALS])
        yield [(each, place == 0) for place, each in enumerate(signals)]


def _match_weights(models: Models) -> dict[str, dict[str, float]]:
    taught, starter = list(_taught_episodes(models)), list(_starter_episodes(models))
    match = fit_linear(taught, chances=True, without=("nearest", "coverage", "mood gap"))
    match["bias"] -= _SELDOM_TAUGHT
    # Nearly all situations have the most phrasings that count, so that slope would be noise.
    return {"match": match, "match starter": fit_linear(starter, True, without=("phrasings",))}


def _asked(index: Index, questions: Sequence[tuple[str, str]], models: Models) -> Iterator[Episode]:
    """questions hold a text and the situation that is right for it."""
    matcher = Matcher(models.encoder, models.ranker.tfidf)
    readings = models.encoder.read([text for text, _ in questions])
    for (_, right), reading in zip(questions, readings, strict=True):
        found = (match for match in matcher.matches(index, reading, most=5) if not match.exact)
        yield [(match.evidence, match.entry.situation == right) for match in found]


def _starter_episodes(models: Models) -> Iterator[Episode]:
    for its in map(situations, LANGUAGES):
        entries = [entry for each in its for entry in each.entries(without_spare=True)]
        with tempfile.TemporaryDirectory() as folder:
            index = open_index(Origin.STARTER, Path(folder, "index"), entries.copy, models.encoder)
            yield from _asked(index, [(each.spare_prompt, each.key) for each in its], models)


def _taught_episodes(models: Models) -> Iterator[Episode]:
    """Indexes such as people fill, with few phrasings for a reply, and some replies missing."""
    chance = random.Random(0)
    for language in LANGUAGES:
        groups = [g.unseen for g in question_groups() if g.language == language and g.unseen]
        for phrasings in (1, 1, 2, 3, 5) * 3:
            entries, questions = [], []
            for number, group in enumerate(groups):
                key, (first, second, *rest) = str(number), chance.sample(group, len(group))
                questions += [(first, key), (second, key)]
                if chance.random() < 0.7:
                    entries += [Entry(text, (key,), situation=key) for text in rest[:phrasings]]
            yield from _asked(MemoryIndex(Origin.CHAT, models.encoder, entries), questions, models)
