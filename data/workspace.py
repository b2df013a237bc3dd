"""Where datasets are kept. This imports nothing heavy, so the command line can ask before it loads the rest."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs

from evenhand.data.errors import UserError

READ_ONLY = "EVENHAND_READ_ONLY"
_checks: list[Callable[[], bool]] = []


def home() -> Path:
    chosen = os.environ.get("EVENHAND_HOME")
    if chosen:
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_data_path("evenhand", appauthor=False)


def trust_by(check: Callable[[], bool]) -> None:
    """A server says how to tell whether the visitor of the moment is trusted. The command line's user always is."""
    _checks[:] = [check]


def is_trusted() -> bool:
    return all(check() for check in _checks)


def is_read_only() -> bool:
    return bool(os.environ.get(READ_ONLY)) or not is_trusted()


def require_writable() -> None:
    if is_read_only():
        raise UserError("This Evenhand is read-only, so datasets cannot be added or changed.")
