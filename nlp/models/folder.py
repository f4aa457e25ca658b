"""A model on disk: settings, vocabulary, one file of int8 weights, and ONNX graphs over them."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import onnxruntime
from safetensors.numpy import load

from nlp.errors import NlpError
from nlp.models.arrays import Floats, Ids
from nlp.text.vocabulary import Vocabulary

FORMAT = 1
SHIPPED = Path(__file__).parents[1] / "shipped"
MANIFEST, VOCABULARY, WEIGHTS = "model.json", "vocabulary.txt", "weights.safetensors"


class ModelFolder:
    def __init__(self, path: Path, kind: str) -> None:
        self.path = path
        manifest = _manifest(path, kind)
        self.settings: dict[str, Any] = manifest["settings"]
        self.fingerprint: str = manifest["fingerprint"]
        self._graph_weights: dict[str, list[str]] = manifest["graphs"]
        # Read whole now, so that a model in service outlives its folder.
        self._files = {name: self._read(name, sum_) for name, sum_ in manifest["files"].items()}
        self.weights = load(self._files.pop(WEIGHTS))
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._files[VOCABULARY].decode().split("\n"))

    def embed(self, ids: Ids) -> Floats:
        vectors: Floats = self.weights["embedding"][ids] * self.weights["embedding_scale"][ids]
        return vectors

    def session(self, graph: str) -> onnxruntime.InferenceSession:
        if graph not in self._sessions:
            self._sessions[graph] = self._new_session(graph)
        return self._sessions[graph]

    def _new_session(self, graph: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        # The networks are too small to gain from threads, and an arena never gives memory back.
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False  # it plans for one shape, and texts have many
        options.log_severity_level = 3
        names = self._graph_weights[graph]
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(self.weights[name]) for name in names]
        options.add_external_initializers(names, values)
        return onnxruntime.InferenceSession(
            self._files[f"{graph}.onnx"], options, ["CPUExecutionProvider"]
        )

    def _read(self, name: str, checksum: str) -> bytes:
        path = self.path / name
        if not path.is_file() or _checksum(content := path.read_bytes()) != checksum:
            raise _damaged(self.path, name)
        return content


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
