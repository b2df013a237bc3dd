"""Where datasets are kept. This imports nothing heavy, so the command line can ask before it loads the rest."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    chosen = os.environ.get("EVENHAND_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("evenhand", appauthor=False)
