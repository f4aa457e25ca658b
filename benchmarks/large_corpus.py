"""Importing three million lines, and replying with them loaded (Linux).

python -m benchmarks.large_corpus DATA PEERS_PYTHON
"""

import argparse
import lzma
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

from benchmarks.public import fresh_home, pairs, run_peer
from nlp.corpus.sources import sources

MYNA = Path(sys.executable).with_name("myna")
# ChatterBot tags the lines of one dialog in batches, so long dialogs are its best case.
CHATTERBOT = """
from chatterbot import ChatBot, languages
from chatterbot.trainers import ListTrainer
trainer = ListTrainer(ChatBot("peer", tagger_language=languages.CHI), show_training_progress=False)
result = {}
for way, dialogs in (("one dialog", [given]), ("pair by pair", list(zip(given, given[1:])))):
    started = time.perf_counter()
    for dialog in dialogs:
        trainer.train(dialog)
    result[way] = (len(given) - 1) / (time.perf_counter() - started)
"""
REPLIES = """
import pathlib, re, statistics
from nlp import Responder
responder, seconds = Responder.load(), []
responder.reply(["热身"])
for text in given:
    started = time.perf_counter()
    responder.reply([text])
    seconds.append(time.perf_counter() - started)
peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
result = 1000 * statistics.quantiles(seconds, n=20)[-1], int(peak) // 1024
"""


def load(subtitles: Path, lines: int, asked: list[str]) -> tuple[float, float, float]:
    """Imports the first lines, and asks. Gives the import's seconds and pairs/s, and reply p95."""
    with fresh_home() as home:
        file = home.with_name("subtitles.txt.xz")
        with lzma.open(subtitles) as whole, lzma.open(file, "wb", preset=0) as part:
            part.writelines(islice(whole, lines))
        started = time.perf_counter()
        process = subprocess.Popen([MYNA, "corpus", "add", file], stdout=sys.stderr)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if process.returncode:
            sys.exit("The import failed.")
        count = sources(home)[0].pairs
        p95, megabytes = run_peer(sys.executable, REPLIES, asked)
    print(
        f"{count:,} pairs: imported in {seconds:.1f} s and {usage.ru_maxrss // 1024} MB, "
        f"replies at p95 {p95:.1f} ms in {megabytes} MB"
    )
    return seconds, count / seconds, p95


def measure(data: Path, peers: str, lines: int, small: int, peer_lines: int) -> None:
    subtitles = data / "dialog/zh_subtitles_3m.txt.xz"
    asked = [prompt for prompt, _ in pairs(data, "dialog/zh_weibo.dev")[:500]]
    (*_, small_p95), (tenth, *_), (seconds, rate, p95) = (
        load(subtitles, count, asked) for count in (small, lines // 10, lines)
    )
    with lzma.open(subtitles, "rt", encoding="utf-8") as file:
        turns = [line.strip().replace(" ", "") for line in islice(file, peer_lines)]
    peer = run_peer(peers, CHATTERBOT, list(filter(None, turns)))
    print(f"Import: {seconds / tenth:.1f} times as long as the first tenth")
    for way, theirs in peer.items():
        print(
            f"Import: {rate:,.0f} pairs/s, ChatterBot {theirs:,.0f} ({way}): {rate / theirs:.0f}x"
        )
    print(f"Reply p95: {p95 / small_p95:.1f} times that with {small:,} lines")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peers", help="the Python that has ChatterBot and zh_core_web_sm")
    parser.add_argument("--lines", type=int, default=3_100_000, help="blank ones included")
    parser.add_argument("--small", type=int, default=20_000)
    parser.add_argument("--peer-lines", type=int, default=5_000)
    measure(**vars(parser.parse_args()))
