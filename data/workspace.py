"""Where datasets are kept. This imports nothing heavy, so the command line can ask before it loads the rest."""

import os
from pathlib import Path

import platformdirs

from data.errors import UserError

READ_ONLY = "EVENHAND_READ_ONLY"


def home() -> Path:
    chosen = os.environ.get("EVENHAND_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("evenhand", appauthor=False)


def is_read_only() -> bool:
    return bool(os.environ.get(READ_ONLY))


def require_writable() -> None:
    if is_read_only():
        raise UserError("This Evenhand is read-only, so datasets cannot be added or changed.")
