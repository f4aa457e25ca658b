"""Importing three million lines, and replying with them loaded."""

import argparse
import lzma
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import peers, run_in
from benchmarks.public import MYNA, fresh_home, pairs
from benchmarks.table import faster, growth, lasting, row
from nlp.corpus.sources import sources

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
result = statistics.quantiles(seconds, n=20)[-1], int(peak) // 1024
"""


class Load(NamedTuple):
    pairs: int
    seconds: float
    import_megabytes: int
    p95: float
    reply_megabytes: int


def load(subtitles: Path, lines: int, asked: list[str]) -> Load:
    """Imports the first lines, and asks."""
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
        p95, megabytes = run_in(sys.executable, REPLIES, asked)
    return Load(count, seconds, usage.ru_maxrss // 1024, p95, megabytes)


def measure(data: Path, lines: int, small: int, peer_lines: int) -> None:
    subtitles = data / "dialog/zh_subtitles_3m.txt.xz"
    asked = [prompt for prompt, _ in pairs(data, "dialog/zh_weibo.dev")[:500]]
    little, tenth, whole = (load(subtitles, count, asked) for count in (small, lines // 10, lines))
    with lzma.open(subtitles, "rt", encoding="utf-8") as file:
        turns = [line.strip().replace(" ", "") for line in islice(file, peer_lines)]
    peer = run_in(peers(), CHATTERBOT, list(filter(None, turns)))
    title = f"Import and index {whole.pairs:,} pairs, in {whole.import_megabytes} MB"
    growth(title, whole.seconds, tenth.seconds)
    rate = whole.pairs / whole.seconds
    for way, theirs in peer.items():
        beside = f"ChatterBot, {way}: {theirs:,.0f}"
        row("Pairs imported a second", f"{rate:,.0f}", beside, faster(1 / rate, 1 / theirs))
    row(
        f"Reply p95 with them loaded, in {whole.reply_megabytes} MB",
        lasting(whole.p95),
        f"{small:,} lines: {lasting(little.p95)}",
        f"{whole.p95 / little.p95:.1f}×",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--lines", type=int, default=3_100_000, help="blank ones included")
    parser.add_argument("--small", type=int, default=20_000)
    parser.add_argument("--peer-lines", type=int, default=2_000)
    measure(**vars(parser.parse_args()))
