"""Speed beside SnowNLP and ChatterBot on one core: python -m benchmarks.peer_speed DATA PEERS_PYTHON"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.public import fresh_home, on_one_core, pairs, rows, run_peer
from nlp import Responder, SentimentAnalyzer
from nlp.corpus import sources

SNOWNLP = """
from snownlp import SnowNLP
SnowNLP("热身").sentiments
started = time.perf_counter()
[SnowNLP(text).sentiments for text in given]
result = time.perf_counter() - started
"""
CHATTERBOT = """
from chatterbot import ChatBot, languages
from chatterbot.trainers import ListTrainer
bot = ChatBot("peer", tagger_language=languages.CHI, read_only=True)
trainer = ListTrainer(bot, show_training_progress=False)
for pair in given["pairs"]:
    trainer.train(pair)
bot.get_response("热身")
started = time.perf_counter()
[bot.get_response(text) for text in given["asked"]]
result = (time.perf_counter() - started) / len(given["asked"])
"""


def sentiment(data: Path, peers: str) -> None:
    texts = [row["text"] for row in rows(data, "sentiment/zh_weibo.dev")]
    analyzer = SentimentAnalyzer.load()
    analyzer.analyze(["热身"])
    started = time.perf_counter()
    analyzer.analyze(texts)
    ours, theirs = time.perf_counter() - started, run_peer(peers, SNOWNLP, texts)
    rates = f"{len(texts) / ours:,.0f} posts/s, SnowNLP {len(texts) / theirs:,.0f}"
    print(f"Sentiment: {rates}: {theirs / ours:.0f} times as fast")


def seconds_each(responder: Responder, texts: Sequence[str]) -> float:
    started = time.perf_counter()
    for text in texts:
        responder.reply([text])
    return (time.perf_counter() - started) / len(texts)


def replies(data: Path, peers: str, home: Path) -> None:
    names = ("zh_weibo.train", "zh_cped")
    corpus = [pair for name in names for pair in pairs(data, f"dialog/{name}")][:20_000]
    known = {prompt for prompt, _ in corpus}
    asked = [prompt for prompt, _ in pairs(data, "dialog/zh_weibo.dev") if prompt not in known]
    sources.add(home, Path("corpus"), corpus)
    responder = Responder.load()
    responder.reply(["热身"])
    ours = seconds_each(responder, asked[:500])
    theirs = run_peer(peers, CHATTERBOT, {"pairs": corpus[:2000], "asked": asked[:40]})
    times = f"{ours * 1000:.1f} ms on 20,000 pairs, ChatterBot {theirs * 1000:.0f} ms on 2,000"
    print(f"Hybrid reply: {times}: {theirs / ours:.0f} times as fast")
    long = ["".join(asked[start:])[:4096] for start in range(500, 1000, 10)]
    assert fmean(map(len, long)) == 4096
    print(f"4,096 characters: {seconds_each(responder, long) / ours:.1f} times a short message")


if __name__ == "__main__":
    on_one_core()
    with fresh_home() as folder:
        sentiment(Path(sys.argv[1]), sys.argv[2])
        replies(Path(sys.argv[1]), sys.argv[2], folder)
