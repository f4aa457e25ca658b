"""Runs the benchmarks one after another, and prints one table. Needs Linux and micromamba."""

import argparse
import subprocess
import sys

from benchmarks.table import HEADER

PARTS = (
    "sentiment_quality",
    "sentiment_training",
    "danger_quality",
    "answer_quality",
    "ranking",
    "peer_speed",
    "last_release",
    "other_chats",
    "start_up",
    "interfaces",
    "readers",
    "large_log",
    "large_corpus",
    "training_speed",
    "community",
    "telegram_kills",
    "telegram_faults",
    "telegram_load",
)

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("data", help="the folder of public corpora")
parser.add_argument("parts", nargs="*", help=f"all, or some of: {', '.join(PARTS)}")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part named {min(unknown)}")
print(HEADER, flush=True)
# A process for each, so that none inherits another's memory, caches or choice of core.
failed = [
    part
    for part in arguments.parts or PARTS
    if subprocess.run([sys.executable, "-m", f"benchmarks.{part}", arguments.data]).returncode
]
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
