"""A model on disk: settings, vocabulary, one file of int8 weights, and ONNX graphs over them."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load

from nlp.errors import NlpError
from nlp.models.arrays import Floats, Ids
from nlp.models.disk_rows import DiskRows
from nlp.text.vocabulary import Vocabulary

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "shipped"
MANIFEST, VOCABULARY, WEIGHTS = "model.json", "vocabulary.txt", "weights.safetensors"
_WORD_BYTES_KEPT = 2_200_000  # of word vectors, the commonest first; the rest stay on the disk


class ModelFolder:
    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        manifest = _manifest(path, kind)
        self.settings: dict[str, Any] = manifest["settings"]
        self.fingerprint: str = manifest["fingerprint"]
        self._graph_weights: dict[str, list[str]] = manifest["graphs"]
        for name, checksum in manifest["files"].items():
            _verify(path / name, checksum)
        # An erasure or a retrain can delete a home folder's model while it is still in service.
        kept = () if SHIPPED in path.parents else manifest["files"]
        self._kept = {name: (path / name).read_bytes() for name in kept}
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._read(VOCABULARY).decode().split("\n"))

    def embed(self, ids: Ids) -> Floats:
        steps, scales = self._word_vectors
        vectors: Floats = steps.take(ids, axis=0).astype(np.float32)
        vectors *= scales.take(ids, axis=0)
        return vectors

    def weights(self, names: Collection[str] = ()) -> dict[str, NDArray[Any]]:
        """Those named, or else all. They are read afresh, since a session has its own copy."""
        if WEIGHTS in self._kept:
            every = load(self._kept[WEIGHTS])
            return {name: every[name] for name in names or every}
        with safe_open(self.path / WEIGHTS, "numpy") as file:
            return {name: file.get_tensor(name) for name in names or file.keys()}

    def session(self, graph: str) -> onnxruntime.InferenceSession:
        if graph not in self._sessions:
            self._sessions[graph] = self._new_session(graph)
        return self._sessions[graph]

    @cached_property
    def _word_vectors(self) -> tuple[NDArray[np.int8] | DiskRows, Floats]:
        scales = self.weights(["embedding_scale"])["embedding_scale"]
        if self._kept:
            return self.weights(["embedding"])["embedding"], scales
        offset, (rows, width) = _place_of(self.path / WEIGHTS, "embedding")
        kept = min(rows, _WORD_BYTES_KEPT // width)
        return DiskRows(self.path / WEIGHTS, offset, width, kept), scales

    def _new_session(self, graph: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        # The networks are too small to gain from threads, and an arena never gives memory back.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False  # it plans for one shape, and texts have many
        options.log_severity_level = 3
        weights = self.weights(self._graph_weights[graph])
        values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        options.add_external_initializers(list(weights), values)
        return onnxruntime.InferenceSession(
            self._read(f"{graph}.onnx"),
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # its kernel is slower than its two parts
        )

    def _read(self, name: str) -> bytes:
        return self._kept[name] if self._kept else (self.path / name).read_bytes()


def _place_of(path: Path, tensor: str) -> tuple[int, list[int]]:
    """Its offset and shape. A safetensors file opens with the size of its JSON header."""
    with path.open("rb") as file:
        about = json.loads(file.read(int.from_bytes(file.read(8), "little")))[tensor]
        return file.tell() + about["data_offsets"][0], about["shape"]


def _verify(path: Path, checksum: str) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest().startswith(checksum):
                return
    raise _damaged(path.parent, path.name)


def fingerprint_of(path: Path, kind: str) -> str:
    """Without loading the model."""
    return str(_manifest(path, kind)["fingerprint"])


def _manifest(path: Path, kind: str) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise NlpError(f"The model in {path} is from a newer Myna. Upgrade Myna.")
        intact = manifest["kind"] == kind and manifest["fingerprint"] == _fingerprint(manifest)
    except (OSError, ValueError, KeyError, TypeError):
        intact = False
    if not intact:
        raise _damaged(path, MANIFEST)
    return manifest


def _damaged(path: Path, name: str) -> NlpError:
    shipped = SHIPPED in path.parents
    fix = "Reinstall Myna" if shipped else "Restore a backup, or delete the folder and retrain"
    return NlpError(f"The model in {path} has a missing or damaged {name}. {fix}.")


def write_folder(
    path: Path,
    kind: str,
    settings: Mapping[str, Any],
    files: Mapping[str, bytes],
    graphs: Mapping[str, Sequence[str]],
) -> None:
    path.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path / name).write_bytes(content)
    manifest = {
        "format": FORMAT,
        "kind": kind,
        "settings": settings,
        "files": {name: _checksum(content) for name, content in files.items()},
        "graphs": graphs,
    }
    _write_manifest(path, manifest)


def amend_settings(path: Path, settings: Mapping[str, Any]) -> None:
    manifest = json.loads((path / MANIFEST).read_bytes())
    manifest["settings"] |= settings
    _write_manifest(path, manifest)


def _write_manifest(path: Path, manifest: dict[str, Any]) -> None:
    manifest["fingerprint"] = _fingerprint(manifest)
    (path / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _fingerprint(manifest: Mapping[str, Any]) -> str:
    rest = {key: value for key, value in manifest.items() if key != "fingerprint"}
    return _checksum(json.dumps(rest, sort_keys=True).encode())
