"""The base model: trained on the admin's files and the starter, never on anything personal."""

from pathlib import Path

from nlp.retrain.options import Options
from nlp.seq2seq.model import Seq2Seq
from nlp.settings import Settings


def train_base(
    previous: Seq2Seq, settings: Settings, options: Options, corpus: str, target: Path
) -> None:
    raise NotImplementedError
