"""The work of a first start. Done inside the bot, it would leave it 70 MB larger for good."""

import logging
import subprocess
import sys

from bot.settings import Settings
from nlp.corpus.indexes import index_all, is_indexed
from nlp.knowledge import load_models
from storage.database import Database

_log = logging.getLogger(__name__)


def prepare_apart(settings: Settings) -> None:
    """Whatever fails here is tried again by the bot, which then says why."""
    if not is_indexed(settings.home, settings.replies.starter, load_models()):
        _log.info("Indexing what the bot can say, which is needed only once.")
        subprocess.run([sys.executable, "-P", "-m", __name__], stderr=subprocess.DEVNULL)


def _prepare(settings: Settings) -> None:
    Database(settings.home, settings.storage)
    index_all(settings.home, settings.replies.starter, load_models())


if __name__ == "__main__":
    _prepare(Settings.load())
