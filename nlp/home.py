import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    chosen = os.environ.get("MYNA_HOME") or user_data_path("myna", appauthor=False)
    return Path(chosen).expanduser().absolute()
