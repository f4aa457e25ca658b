"""From a torch network to a model folder.

The graphs of one network share their weights, so the weights are taken out of the graphs and
stored once, under the names of the torch modules that they came from.
"""

import io
import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import save
from torch import Tensor, nn

from nlp.models.arrays import Floats
from nlp.models.folder import VOCABULARY, WEIGHTS, write_folder
from nlp.text.vocabulary import Vocabulary
from nlp.training.restore import ONNX_GATES, reorder


@dataclass(frozen=True, slots=True)
class Graph:
    """A method to serve, with an example of each input and the names of its free axes."""

    method: Callable[..., Any]
    inputs: Mapping[str, tuple[Tensor, str]]  # axes as "BT.": a letter is free, a dot is fixed


class _Entry(nn.Module):
    def __init__(self, network: nn.Module, method: Callable[..., Any]) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, *inputs: Tensor) -> Any:
        return self.method(*inputs)


def export(
    network: nn.Module,
    graphs: Mapping[str, Graph],
    vocabulary: Vocabulary | None,
    kind: str,
    settings: Mapping[str, Any],
    path: Path,
) -> None:
    network.eval()
    weights: dict[str, NDArray[Any]] = {}
    files = {}
    if vocabulary:  # without one, the network reads another's word vectors
        table = network.get_parameter("embedding.weight").detach().numpy()
        scale = np.abs(table).max(axis=1, keepdims=True).clip(1e-8) / 127
        weights = {"embedding": np.round(table / scale).astype(np.int8), "embedding_scale": scale}
        files[VOCABULARY] = "\n".join(vocabulary.tokens).encode()
    matrices = dict(_matrices(network))
    weights |= {
        name: value.detach().numpy() for name, value in network.named_parameters() if value.ndim < 2
    }
    used = {}
    for name, graph in graphs.items():
        model = _quantized(_traced(network, graph), matrices)
        taken = _take_weights(model, tuple(matrices))
        weights |= taken
        used[name] = list(taken)
        files[f"{name}.onnx"] = model.SerializeToString()
    write_folder(path, kind, settings, files | {WEIGHTS: save(weights)}, used)


def _matrices(network: nn.Module) -> Iterator[tuple[str, Floats]]:
    """Each weight matrix as the exporter lays it out."""
    for name, parameter in network.named_parameters():
        if parameter.ndim == 2 and name != "embedding.weight":
            value = parameter.detach().numpy()
            yield name, reorder(value, ONNX_GATES)[None] if name.endswith("_l0") else value.T


def _traced(network: nn.Module, graph: Graph) -> onnx.ModelProto:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter keeps an LSTM as one operator, which has a fast int8 kernel.
        torch.onnx.export(
            _Entry(network, graph.method).eval(),
            tuple(example for example, _ in graph.inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(graph.inputs),
            dynamic_axes={
                name: {axis: letter for axis, letter in enumerate(axes) if letter != "."}
                for name, (_, axes) in graph.inputs.items()
            },
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def _quantized(model: onnx.ModelProto, matrices: Mapping[str, Floats]) -> onnx.ModelProto:
    names = {}
    for tensor in model.graph.initializer:
        value = numpy_helper.to_array(tensor)
        for name, matrix in matrices.items():
            if np.array_equal(value, matrix) or np.array_equal(value.T, matrix):
                names[tensor.name] = name
        tensor.name = names.get(tensor.name, tensor.name)
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    logging.disable(logging.WARNING)  # the quantiser advises a step that only static modes need
    try:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "graph.onnx")
            # Seven-bit weights cannot overflow on processors without VNNI.
            quantize_dynamic(model, path, ["MatMul", "LSTM"], per_channel=True, reduce_range=True)
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def _take_weights(model: onnx.ModelProto, names: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    taken = {}
    for tensor in model.graph.initializer:
        if tensor.name.startswith(names):
            taken[tensor.name] = numpy_helper.to_array(tensor)
            outside = onnx.TensorProto(
                name=tensor.name, dims=tensor.dims, data_type=tensor.data_type
            )
            outside.data_location = onnx.TensorProto.EXTERNAL
            outside.external_data.add(key="location", value=WEIGHTS)
            tensor.CopyFrom(outside)
    return taken
