"""Fits the ranker, on dialogs and phrasings that neither network has trained on."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from nlp.evaluation import RIVALS
from nlp.models.folder import WEIGHTS, Floats, write_folder
from nlp.rebuild.fitting import Episode, fit_linear
from nlp.rebuild.seq2seq import open_exchanges
from nlp.rebuild.words import open_texts
from nlp.rebuild.written import question_groups, written_texts
from nlp.recall.disk import starter_entries
from nlp.recall.match import matches
from nlp.recall.memory import MemoryShelf
from nlp.recall.query import read, terms, window
from nlp.recall.shelf import Entry, Home, Shelf
from nlp.reply.choice import Choice, Setting
from nlp.reply.gate import Gate
from nlp.reply.knowledge import Knowledge, Published
from nlp.reply.ranker import KIND, Ranker
from nlp.reply.signals import FAMILIES
from nlp.sentiment.encoder import shipped_encoder
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import Seq2Seq
from nlp.settings import ReplySettings, Settings
from nlp.starter import LANGUAGES, situations
from nlp.text.language import language_of
from nlp.text.normalize import gist
from nlp.text.segment import words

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


def rebuild_ranker(data: Path, target: Path) -> None:
    trained = open_exchanges(data, held_out=False)
    follows = np.stack([_follows(trained, language) for language in LANGUAGES])
    rarity, weights = _rarity(data), dict[str, dict[str, float]]()
    ranker = Ranker(weights, rarity, follows)
    knowledge = Knowledge(Settings(replies=ReplySettings(starter=False)), Published())
    for language, episodes in fit_episodes(data, knowledge.seq2seq, ranker).items():
        weights[f"fit {language}"] = fit_weights(episodes, language)
    starters = {language: _starter_without_spares(language) for language in LANGUAGES}
    weights |= _match_weights(starters, ranker)
    weights |= _choice_weights(starters, knowledge, ranker)
    arrays = save({"rarity": rarity, "follows": follows})
    write_folder(target, KIND, weights, {WEIGHTS: arrays}, {})


def fit_weights(
    episodes: Sequence[Episode], language: str, without: Sequence[str] = ()
) -> dict[str, float]:
    whole = fit_linear(episodes, chances=False, without=without)
    wary = fit_linear(episodes, chances=False, without=[*without, *FAMILIES["seq2seq"]])
    trust = _TRUST_IN_SEQ2SEQ[language]
    return {k: round(trust * w + (1 - trust) * wary.get(k, 0), 4) for k, w in whole.items()}


def _rarity(data: Path) -> Floats:
    texts = [window(text) for text in open_texts(data) + written_texts() * 3]
    counts = Counter(term for text in texts for term in terms(words(text)))
    tokens = shipped_encoder().vocabulary.tokens
    found_in = np.array([counts[token] for token in tokens])
    return np.array(np.log(len(texts) / (found_in + 3)), np.float32)


def _follows(trained: dict[str, list[Exchange]], language: str) -> Floats:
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
        np.stack([query.vector for query in read(texts)])
        for texts in ([pair.prompt for pair in pairs], [pair.reply for pair in pairs])
    )
    ridge = np.eye(prompts.shape[1]) * len(pairs) / prompts.shape[1]
    solved = np.linalg.solve(
        prompts.T @ prompts + ridge, prompts.T @ (replies - replies.mean(axis=0))
    )
    return solved.astype(np.float32)


def fit_episodes(data: Path, seq2seq: Seq2Seq, ranker: Ranker) -> dict[str, list[Episode]]:
    """Each held-out prompt with its true reply among others from the same corpus."""
    episodes: dict[str, list[Episode]] = {language: [] for language in LANGUAGES}
    for name, found in open_exchanges(data, held_out=True).items():
        episodes[name[:2]] += ranking_episodes(found[: _FITTED_ON.get(name, 0)], seq2seq, ranker)
    return episodes


def ranking_episodes(
    exchanges: Sequence[Exchange], seq2seq: Seq2Seq, ranker: Ranker
) -> Iterator[Episode]:
    replies = read([window(exchange.reply) for exchange in exchanges]) * 2
    for index, message in enumerate(read([window(exchange.prompt) for exchange in exchanges])):
        state = seq2seq.read(message.words, (), message.vector)
        signals = ranker.signals(seq2seq, state, message, replies[index : index + RIVALS])
        yield [(each, place == 0) for place, each in enumerate(signals)]


def _match_weights(starters: dict[str, Shelf], ranker: Ranker) -> dict[str, dict[str, float]]:
    taught, starter = list(_taught_episodes(ranker)), list(_starter_episodes(starters, ranker))
    match = fit_linear(taught, chances=True, without=("nearest", "coverage", "mood gap"))
    match["bias"] -= _SELDOM_TAUGHT
    # Nearly all situations have the most phrasings that count, so that slope would be noise.
    return {"match": match, "match starter": fit_linear(starter, True, without=("phrasings",))}


def _starter_without_spares(language: str) -> Shelf:
    entries = [
        entry
        for situation in situations(language)
        for entry in starter_entries(situation)
        if entry.prompt != situation.spare_prompt
    ]
    return MemoryShelf(Home.STARTER, entries)


def _asked(shelf: Shelf, questions: Sequence[tuple[str, str]], ranker: Ranker) -> Iterator[Episode]:
    """questions hold a text and the key of its right answer."""
    for (_, key), query in zip(questions, read([text for text, _ in questions]), strict=True):
        found = [match for match in matches(shelf, query, (), ranker.wording) if not match.exact]
        found.sort(key=lambda match: -match.evidence["likeness"])
        yield [(match.evidence, match.entry.key == key) for match in found[:5]]


def _starter_episodes(starters: dict[str, Shelf], ranker: Ranker) -> Iterator[Episode]:
    for language, starter in starters.items():
        spares = [(s.spare_prompt, s.key) for s in situations(language)]
        yield from _asked(starter, spares, ranker)


def _taught_episodes(ranker: Ranker) -> Iterator[Episode]:
    """Shelves such as an admin fills, with few phrasings an answer, and some answers missing."""
    chance = random.Random(0)
    for language in LANGUAGES:
        groups = [g.unseen for g in question_groups() if g.language == language and g.unseen]
        for phrasings in (1, 1, 2, 3, 5) * 3:
            entries, questions = [], []
            for key, group in enumerate(groups):
                first, second, *rest = chance.sample(group, len(group))
                questions += [(first, str(key)), (second, str(key))]
                if chance.random() < 0.7:
                    entries += [Entry(text, [str(key)], key=str(key)) for text in rest[:phrasings]]
            yield from _asked(MemoryShelf(Home.CORPUS, entries), questions, ranker)


def _choice_weights(
    starters: dict[str, Shelf], knowledge: Knowledge, ranker: Ranker
) -> dict[str, dict[str, float]]:
    recalled: list[Episode] = []
    written: list[Episode] = []
    knowledge.is_shipped = False  # or its drafts would be left out along with the starter
    for situation in situations():
        right = set(map(gist, situation.replies))
        setting = Setting([starters[situation.language]])
        for settings in (ReplySettings(), ReplySettings(mode="generate")):
            language = language_of(situation.replies[0])
            turns, gate = [situation.spare_prompt], Gate((), {})
            found = Choice(turns, language, setting, settings, knowledge, ranker, gate).evidence(
                2.5
            )
            written.append([(e, gist(c.text) in right) for c, e in found if not c.match])
            recalled.append(
                [({**e, "rank": c.rank}, gist(c.text) in right) for c, e in found if c.match]
            )
    choice = fit_linear(recalled, chances=False)
    scale = choice.pop("rank")
    return {
        "choice": {name: weight / scale for name, weight in choice.items()},
        "draft": fit_linear(written, chances=True),
    }
