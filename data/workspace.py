"""Where datasets are kept. This imports nothing heavy, so the command line can ask before it loads the rest."""

import os
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import TypeVar

import platformdirs

from evenhand.data.errors import UserError

T = TypeVar("T")
READ_ONLY = "EVENHAND_READ_ONLY"
HOSTS = "EVENHAND_HOSTS"
_checks: list[Callable[[], bool]] = []
_carried_trust: ContextVar[bool] = ContextVar("carried_trust")


def home() -> Path:
    chosen = os.environ.get("EVENHAND_HOME")
    if chosen:
        return Path(chosen).expanduser().resolve()
    return platformdirs.user_data_path("evenhand", appauthor=False)


def trust_by(check: Callable[[], bool]) -> None:
    """A server says how to tell whether the visitor of the moment is trusted. The command line's user always is."""
    _checks[:] = [check]


def is_trusted() -> bool:
    carried = _carried_trust.get(None)
    if carried is not None:
        return carried
    return all(check() for check in _checks)


def with_this_trust(work: Callable[[], T]) -> Callable[[], T]:
    """For work that is done later, on a thread that does not know which visitor asked for it."""
    context = copy_context()
    context.run(_carried_trust.set, is_trusted())
    return lambda: context.copy().run(work)


def can_write() -> bool:
    """Whether the system lets this user write to the workspace, or make it."""
    datasets = home() / "datasets"
    for folder in (datasets, *datasets.parents):
        if os.access(folder, os.F_OK):
            return os.access(folder, os.W_OK)
    return False


def is_read_only() -> bool:
    return bool(os.environ.get(READ_ONLY)) or not is_trusted() or not can_write()


def require_writable() -> None:
    if os.environ.get(READ_ONLY) or not is_trusted():
        raise UserError("This Evenhand is read-only, so datasets cannot be added or changed.")
    if not can_write():
        raise UserError(f"Cannot write to {home()}: it is read-only. EVENHAND_HOME chooses another workspace.")
