import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test gets its own home folder and key, and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("MYNA_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MYNA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("MYNA_STORAGE__KEY_FILE", str(tmp_path / "keys" / "key"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"
