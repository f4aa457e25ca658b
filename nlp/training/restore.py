"""From a model folder back to a torch network."""

import numpy as np
import torch
from torch import nn

from nlp.models.arrays import Floats
from nlp.models.folder import ModelFolder

ONNX_GATES = [0, 3, 1, 2]  # torch orders an LSTM's gates i f g o, ONNX i o f g
_TORCH_GATES = [0, 2, 3, 1]


def restore(network: nn.Module, folder: ModelFolder) -> None:
    """Load a folder's weights into a network of the same shape, for more training."""
    weights, state = folder.weights(), {}
    for name, parameter in network.named_parameters():
        if name == "embedding.weight":
            value = folder.embed(np.arange(len(folder.vocabulary)))
        elif parameter.ndim < 2:
            value = weights[name]
        else:
            stem = name if f"{name}_scale" in weights else f"{name}_Transposed"
            steps = weights[f"{stem}_quantized"].reshape(parameter.shape[::-1]).astype(np.float32)
            value = (steps * weights[f"{stem}_scale"].ravel()).T
            if name.endswith("_l0"):
                value = reorder(value, _TORCH_GATES)
        state[name] = torch.tensor(value)
    network.load_state_dict(state)


def reorder(gates: Floats, order: list[int]) -> Floats:
    return gates.reshape(4, -1, gates.shape[1])[order].reshape(gates.shape)
