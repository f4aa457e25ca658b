import os
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import torch
import typer
from platformdirs import user_cache_path

from nlp.encoder.bilstm import SHIPPED_ENCODER, Encoder, load_encoder
from nlp.encoder.transformers import EMBEDDER, TAGGER, Embedder, Tagger
from nlp.models.folder import SHIPPED
from nlp.progress_bar import showing_progress
from nlp.sentiment.model import SHIPPED_SENTIMENT
from nlp.seq2seq.model import SHIPPED_SEQ2SEQ, Seq2Seq
from nlp.text.normalize import TRADITIONAL_TABLES

_CACHE = user_cache_path("myna")


class Step(StrEnum):
    """In order. The first two write to the cache, and the others to nlp/shipped."""

    FIRST_ENCODER = "first-encoder"
    FIRST_SEQ2SEQ = "first-seq2seq"
    ENCODER = "encoder"
    SENTIMENT = "sentiment"
    EMBEDDER = "embedder"
    TAGGER = "tagger"
    SEQ2SEQ = "seq2seq"
    RANKER = "ranker"
    TRADITIONAL = "traditional"


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public corpora.", exists=True)],
    start: Annotated[Step, typer.Option(help="Skip the steps before.")] = Step.FIRST_ENCODER,
    stop: Annotated[Step, typer.Option(help="Skip the steps after.")] = Step.TRADITIONAL,
    cache: Annotated[Path, typer.Option(help="For the teachers' work.")] = _CACHE,
) -> None:
    """Rebuild the shipped models in place."""
    steps = list(Step)
    with tempfile.TemporaryDirectory() as empty_home, showing_progress():
        os.environ["MYNA_HOME"] = empty_home
        for step in steps[steps.index(start) : steps.index(stop) + 1]:
            torch.manual_seed(0)
            _run(step, data, cache)


def _run(step: Step, data: Path, cache: Path) -> None:
    from nlp.rebuild import (
        embedder,
        first_encoder,
        grammar,
        mood,
        ranker,
        reading,
        seq2seq,
        tagger,
        traditional,
    )

    encoder_path, seq2seq_path = cache / Step.FIRST_ENCODER, cache / Step.FIRST_SEQ2SEQ
    needs_first_encoder = step in (Step.FIRST_SEQ2SEQ, Step.ENCODER, Step.EMBEDDER, Step.SEQ2SEQ)
    if needs_first_encoder and not encoder_path.exists():
        _run(Step.FIRST_ENCODER, data, cache)
    if step is Step.SEQ2SEQ and not seq2seq_path.exists():
        _run(Step.FIRST_SEQ2SEQ, data, cache)
    match step:
        case Step.FIRST_ENCODER:
            first_encoder.distil_encoder(data, cache, encoder_path)
        case Step.FIRST_SEQ2SEQ:
            seq2seq.rebuild_seq2seq(data, Encoder(encoder_path), seq2seq_path)
        case Step.ENCODER:
            reading.teach_reading(data, cache, encoder_path, SHIPPED_ENCODER)
        case Step.SENTIMENT:
            mood.rebuild_mood(data, cache, load_encoder(), SHIPPED_SENTIMENT)
        case Step.EMBEDDER:
            embedder.rebuild_embedder(data, cache, Encoder(encoder_path), SHIPPED / EMBEDDER)
        case Step.TAGGER:
            tagger.rebuild_tagger(data, cache, Embedder(SHIPPED / EMBEDDER), SHIPPED / TAGGER)
        case Step.SEQ2SEQ:
            first = Seq2Seq(seq2seq_path, Encoder(encoder_path))
            its_tagger = Tagger(SHIPPED / TAGGER, Embedder(SHIPPED / EMBEDDER))
            grammar.teach_grammar(data, first, load_encoder(), its_tagger, SHIPPED_SEQ2SEQ)
        case Step.RANKER:
            ranker.rebuild_ranker(data, SHIPPED / "ranker")
        case Step.TRADITIONAL:
            traditional.rebuild_traditional(data, TRADITIONAL_TABLES)


typer.run(main)
