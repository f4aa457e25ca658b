"""Speed on one core, beside SnowNLP, VADER, ChatterBot and eager torch."""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.peers import chatterbot, peers, run_in
from benchmarks.public import fresh_home, on_one_core, pairs, rows
from benchmarks.table import faster, growth, lasting, row
from nlp import Responder, SentimentAnalyzer
from nlp.corpus import sources
from nlp.seq2seq.model import Seq2Seq, source_ids
from nlp.seq2seq.search import beam_search

SNOWNLP = """
from snownlp import SnowNLP
label = lambda text: SnowNLP(text).sentiments
"""
VADER = """
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
label = SentimentIntensityAnalyzer().polarity_scores
"""
TIMED = """
label("hello")
started = time.perf_counter()
list(map(label, given))
result = time.perf_counter() - started
"""
BEAMS = 6  # as in generate mode


def seconds_each(work: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    work(inputs[0])
    started = time.perf_counter()
    for each in inputs[1:]:
        work(each)
    return (time.perf_counter() - started) / len(inputs[1:])


def sentiment(data: Path) -> None:
    analyzer = SentimentAnalyzer.load()
    for name, peer, code in (
        ("zh_weibo.dev", "SnowNLP", SNOWNLP),
        ("en_tweets.dev", "VADER", VADER),
    ):
        texts = [each["text"] for each in rows(data, f"sentiment/{name}")]
        ours = seconds_each(analyzer.analyze, [["hello"], texts])
        theirs = run_in(peers(), code + TIMED, texts)
        rates = f"{len(texts) / ours:,.0f}", f"{peer} {len(texts) / theirs:,.0f}"
        row(f"Posts of `{name}` labelled a second", *rates, faster(ours, theirs))


def replies(data: Path, home: Path) -> None:
    names = ("zh_weibo.train", "zh_cped")
    corpus = [pair for name in names for pair in pairs(data, f"dialog/{name}")][:20_000]
    known = {prompt for prompt, _ in corpus}
    asked = [prompt for prompt, _ in pairs(data, "dialog/zh_weibo.dev") if prompt not in known]
    sources.add(home, Path("corpus"), corpus)
    responder = Responder.load()
    ours = seconds_each(responder.reply, [[text] for text in asked[:500]])
    _, theirs = chatterbot("zh", corpus[:2000], asked[:40])
    beside = f"ChatterBot on 2,000: {lasting(theirs)}"
    row("A hybrid reply on 20,000 pairs", lasting(ours), beside, faster(ours, theirs))
    long = ["".join(asked[start:])[:4096] for start in range(500, 1000, 10)]
    assert fmean(map(len, long)) == 4096
    seconds = seconds_each(responder.reply, [[text] for text in long])
    growth("A reply to 4,096 characters", seconds, ours, "a short message")
    generation(responder.knowledge.seq2seq, asked[:200])


def generation(model: Seq2Seq, asked: list[str]) -> None:
    import torch

    from nlp.seq2seq.network import Seq2SeqNetwork

    torch.set_num_threads(1)
    network, queries = Seq2SeqNetwork.load(model.folder).eval(), model.encoder.read(asked)

    def step(tokens, state):
        inputs = {name: torch.from_numpy(value) for name, value in state.items()}
        previous = network.embedding(torch.from_numpy(tokens)[:, None])
        choices, scores, hidden, cell = (out.numpy() for out in network.step(previous, **inputs))
        return choices, scores, state | {"hidden": hidden, "cell": cell}

    @torch.inference_mode()
    def eager(query):
        source = torch.tensor([source_ids(model.vocabulary, query.words, ())])
        lengths, meaning = torch.tensor([source.shape[1]]), torch.from_numpy(query.vector)[None]
        encoded = source, *network.encode(network.embedding(source), lengths, meaning)
        names = ("source", "memory", "gist", "hidden", "cell")
        beam_search(step, dict(zip(names, (e.numpy() for e in encoded), strict=True)), BEAMS)

    def served(query):
        beam_search(model.step, model.read(query.words, (), query.vector), BEAMS)

    ours, theirs = seconds_each(served, queries), seconds_each(eager, queries)
    beside = f"eager torch {lasting(theirs)}"
    row(f"Generating with {BEAMS} beams", lasting(ours), beside, faster(ours, theirs))


if __name__ == "__main__":
    on_one_core()
    with fresh_home() as folder:
        sentiment(Path(sys.argv[1]))
        replies(Path(sys.argv[1]), folder)
