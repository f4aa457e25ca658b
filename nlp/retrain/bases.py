"""Which base model a retrain builds on: the live one, or a new one for the corpus files."""

import hashlib
import json
import math
import secrets
import shutil
from pathlib import Path

from nlp.corpus.published import BASE_MODELS, Published
from nlp.corpus.sources import sources
from nlp.files import staged_folder
from nlp.knowledge import Models
from nlp.progress import note
from nlp.retrain.compare import base_figures
from nlp.retrain.options import Options
from nlp.retrain.outcome import Figure
from nlp.seq2seq.model import Seq2Seq
from nlp.settings import Settings

_REJECTED = Path("checkpoints", "rejected.json")  # the last base that failed, and its minutes


def choose_base(
    settings: Settings, models: Models, live: Published, options: Options
) -> tuple[str, list[Figure]]:
    """Its folder's name, empty for the shipped model, and the figures of a discarded one."""
    from nlp.retrain.base import train_base

    home, corpus = settings.home, _corpus_fingerprint(settings)
    previous = Seq2Seq(live.base_path(home), models.encoder)
    about = previous.folder.settings
    if options.from_scratch:
        name = f"{corpus or 'starter'}-{secrets.token_hex(4)}"
    elif about["corpus"] == corpus and not about.get("unfinished"):
        return live.base, []
    elif not corpus:
        return "", []
    else:
        name = f"{corpus}-after-{previous.folder.fingerprint[:8]}"
    minutes = options.minutes or math.inf
    if minutes <= _rejected(home).get(name, 0):
        note("A base model for these files was rejected before, so it is not trained again.")
        return live.base, []
    # One that is there already was trained by a run that did not get to publish it.
    if not (folder := home / BASE_MODELS / name).exists():
        with staged_folder(folder) as stage:
            train_base(previous, settings, models, options, corpus, stage)
    figures = base_figures(Seq2Seq(folder, models.encoder))
    if options.from_scratch or not any(figure.is_worse for figure in figures):
        return name, []
    shutil.rmtree(options.checkpoints(home), ignore_errors=True)
    (home / _REJECTED).parent.mkdir(exist_ok=True)
    (home / _REJECTED).write_text(json.dumps({name: minutes}), "utf-8")
    return live.base, figures


def _rejected(home: Path) -> dict[str, float]:
    try:
        return dict(json.loads((home / _REJECTED).read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def _corpus_fingerprint(settings: Settings) -> str:
    joined = "".join(sorted(source.fingerprint for source in sources(settings.home)))
    return joined and hashlib.sha256(joined.encode()).hexdigest()[:16]
