"""Turns a trained network into a folder that is ready to serve."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nlp.encoder.bilstm import Encoder
from nlp.models.folder import SHIPPED, amend_settings
from nlp.seq2seq.exchange import Exchange
from nlp.seq2seq.model import ENCODER, Seq2Seq
from nlp.seq2seq.network import Seq2SeqNetwork
from nlp.seq2seq.search import beam_search
from nlp.text.segment import words
from nlp.text.vocabulary import Vocabulary
from nlp.text.window import window

_SAMPLE = 200
_LEAST_SPREAD = {"information": 0.3, "fluency": 0.1}  # a tiny sample can have none


def finish(
    network: Seq2SeqNetwork,
    vocabulary: Vocabulary,
    encoder: Encoder,
    held_out: Sequence[Exchange],
    path: Path,
    settings: Mapping[str, Any],
) -> None:
    """Export, then measure the model's usual scores on held_out for the ranker to go by."""
    network.save(path, vocabulary, {**settings, "encoder": encoder.folder.fingerprint})
    if SHIPPED not in path.parents:
        shutil.copytree(encoder.folder.path, path / ENCODER, dirs_exist_ok=True)
    model, sample = Seq2Seq(path, encoder), held_out[:: max(1, len(held_out) // _SAMPLE)]
    replies = [words(window(exchange.reply)) for exchange in sample]
    measured: dict[str, list[float]] = {"information": [], "fluency": []}
    for index, exchange in enumerate(sample):
        state = model.read(words(window(exchange.prompt)))
        others = [replies[index - back] for back in (1, len(sample) // 2)]
        measured["information"] += model.information(state, others).tolist()
        measured["fluency"] += [draft.fluency for draft in beam_search(model.step, state, 2)]
    usual = {
        name: [float(np.mean(values or 0)), max(float(np.std(values or 0)), _LEAST_SPREAD[name])]
        for name, values in measured.items()
    }
    amend_settings(path, {"usual": usual})
