"""Writing files so that a failure leaves what was there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from evenhand.data.errors import UserError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the target's place only once it is whole and on disk."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent, ignore_cleanup_errors=True) as folder:
        draft = Path(folder, target.name)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """So that a power cut cannot keep a later rename and lose this one. Windows and some disks cannot do it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def writing_to(place: Path | str) -> Iterator[None]:
    try:
        yield
    except (OSError, duckdb.IOException) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot write to {place}: {cause}.") from error


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """It may be on another disk than the workspace, so a failure says which is meant."""
    with writing_to("the temporary folder"):
        parent = tempfile.gettempdir()
    with writing_to(f"the temporary folder {parent}"), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        yield Path(name)
