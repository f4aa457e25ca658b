import json
import shutil

import pytest

from nlp.errors import NlpError
from nlp.models.folder import SHIPPED, ModelFolder


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "seq2seq", tmp_path / "model")


@pytest.mark.parametrize(
    "name", ["model.json", "weights.safetensors", "vocabulary.txt", "step.onnx"]
)
@pytest.mark.parametrize("cut_short", [True, False])
def test_a_damaged_or_missing_file_is_named(folder, name, cut_short):
    if cut_short:
        (folder / name).write_bytes((folder / name).read_bytes()[:100])
    else:
        (folder / name).unlink()
    with pytest.raises(NlpError, match=f"damaged {name}. Restore a backup"):
        ModelFolder(folder, "seq2seq")


def test_a_newer_format_asks_for_an_upgrade(folder):
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(NlpError, match="Upgrade Myna"):
        ModelFolder(folder, "seq2seq")
