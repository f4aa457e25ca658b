"""The peers, each family in an environment of its own that is made at first use."""

import io
import json
import os
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

RELEASE, _RELEASE_COMMIT = "0.1.0", "864d101"
_REPOSITORY = Path(__file__).parents[1]
_FOLDER = _REPOSITORY / "benchmarks/.peers"
_PACKAGES = (
    "ChatterBot==1.2.15 spacy-pkuseg snownlp==0.12.3 vaderSentiment==3.3.2 fasttext-wheel==0.9.2"
)
# Its own pins ask for an old torch, so it goes in without them and runs on Myna's.
_JOEY = (
    "--no-deps joeynmt==2.3.0 importlib_metadata==8.5.0 zipp matplotlib contourpy cycler fonttools "
    "kiwisolver pyparsing python-dateutil six plotly narwhals sacrebleu portalocker tabulate "
    "colorama lxml sentencepiece subword-nmt mock tensorboard absl-py markdown werkzeug tqdm"
)
_CHATTERBOT = """
from chatterbot import ChatBot, languages
from chatterbot.trainers import ListTrainer
language = {"zh": languages.CHI, "en": languages.ENG}[given["language"]]
bot = ChatBot("peer", tagger_language=language, read_only=True)
trainer = ListTrainer(bot, show_training_progress=False)
for pair in given["pairs"]:
    trainer.train(pair)
bot.get_response("hello")
started = time.perf_counter()
replies = [bot.get_response(text).text for text in given["asked"]]
result = replies, (time.perf_counter() - started) / len(replies)
"""


def chatterbot(
    language: str, pairs: list[tuple[str, str]], asked: list[str]
) -> tuple[list[str], float]:
    """Its replies once it has learned the pairs, and the seconds that one takes."""
    return run_in(peers(), _CHATTERBOT, {"language": language, "pairs": pairs, "asked": asked})


@cache
def peers() -> str:
    """The Python that has ChatterBot, SnowNLP, VADER and fastText."""
    models = _FOLDER / "spacy-models"
    if not models.exists():
        create = "micromamba create --yes --quiet --no-deps --channel conda-forge"
        wanted = ["python=3.11", "spacy-model-zh_core_web_sm", "spacy-model-en_core_web_sm"]
        subprocess.run([*create.split(), "-p", models, *wanted], check=True, stdout=sys.stderr)
    return _environment("peers", _PACKAGES, models / "lib/python3.11/site-packages")


@cache
def joey() -> str:
    return _environment("joey", _JOEY, Path(sysconfig.get_path("purelib")))


@cache
def last_release() -> str:
    """The Python that has the last release of Myna, with the versions that it pinned."""
    source = _FOLDER / f"myna-{RELEASE}"
    if not source.exists():
        packed = subprocess.check_output(["git", "archive", _RELEASE_COMMIT], cwd=_REPOSITORY)
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(source, filter="data")
    return _environment("release", f"-c {source}/requirements.lock {source}", Path(os.devnull))


@cache
def this_version() -> str:
    """As make run installs it. Libraries load optional packages that only developers have."""
    packages = f"-c {_REPOSITORY}/requirements.lock --editable {_REPOSITORY}"
    return _environment("current", packages, Path(os.devnull))


def _environment(name: str, packages: str, also: Path) -> str:
    folder = _FOLDER / name
    python = folder / "bin/python"
    if not list(folder.glob("lib/*/site-packages/also.pth")):
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = [python, "-m", "pip", "install", "--quiet", *packages.split()]
        subprocess.run(install, check=True, stdout=sys.stderr)
        (next(folder.glob("lib/*/site-packages")) / "also.pth").write_text(f"{also}\n")
    return str(python)


def run_in(python: str, code: str, given: Any) -> Any:
    """Runs code in a new process. It finds given, and sets result."""
    script = (
        f"import json, sys, time\ngiven = json.load(sys.stdin)\n{code}\nprint(json.dumps(result))"
    )
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(
            [python, "-c", script], input=json.dumps(given), text=True, cwd=folder
        )
    return json.loads(output.splitlines()[-1])
