import os
import shutil

import pytest
from hypothesis import settings

from nlp.corpus.indexes import index_all
from nlp.knowledge import load_models
from tests.world import World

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


@pytest.fixture(scope="session")
def starter_index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("indexed")
    index_all(folder, True, load_models())
    return folder / "cache"


@pytest.fixture
def indexed(home, starter_index):
    """Spares a test the seconds that indexing the starter takes."""
    shutil.copytree(starter_index, home / "cache", copy_function=os.link)


@pytest.fixture
async def world(indexed):
    async with World() as opened:
        yield opened
