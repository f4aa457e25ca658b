import os
import tempfile
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import torch
import typer
from platformdirs import user_cache_path

from nlp.models.folder import SHIPPED

_CACHE = user_cache_path("myna")


class Part(StrEnum):
    """Each is trained on the ones before it."""

    SENTIMENT = "sentiment"
    SEQ2SEQ = "seq2seq"
    RANKER = "ranker"


def main(
    data: Annotated[Path, typer.Argument(help="The folder of public corpora.", exists=True)],
    start: Annotated[Part, typer.Option(help="Keep the models before this one.")] = Part.SENTIMENT,
    cache: Annotated[Path, typer.Option(help="For the teacher's vectors.")] = _CACHE,
) -> None:
    """Rebuild the shipped models in place."""
    from nlp.rebuild.encoder import rebuild_encoder
    from nlp.rebuild.ranker import rebuild_ranker
    from nlp.rebuild.seq2seq import rebuild_seq2seq

    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as empty_home:
        os.environ["MYNA_HOME"] = empty_home
        if start is Part.SENTIMENT:
            rebuild_encoder(data, cache, SHIPPED / Part.SENTIMENT)
        if start is not Part.RANKER:
            rebuild_seq2seq(data, SHIPPED / Part.SEQ2SEQ)
        rebuild_ranker(data, SHIPPED / Part.RANKER)


typer.run(main)
