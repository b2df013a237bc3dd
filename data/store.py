"""The workspace: a folder for each dataset, holding its revisions and a pointer to the current one."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import pandas as pd

from evenhand.data.atomic import replacing, writing_to
from evenhand.data.dataset import Dataset, Meta, revision_of, write_dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import home

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")
_POINTER = "current"


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a dataset. Use up to 80 letters, digits, dots, dashes and underscores.")


def folder_of(name: str) -> Path:
    check_name(name)
    return home() / "datasets" / name


def names() -> list[str]:
    pointers = home().glob(f"datasets/*/{_POINTER}")
    return sorted(pointer.parent.name for pointer in pointers)


def revisions(name: str) -> list[str]:
    """Newest first."""
    paths = list(folder_of(name).glob("*.duckdb"))
    paths.sort(key=lambda path: path.stat().st_mtime_ns, reverse=True)
    return [path.stem for path in paths]


def open_revision(name: str, revision: str | None = None) -> Dataset:
    """The given revision, or else the current one."""
    folder = folder_of(name)
    pointer = folder / _POINTER
    if not pointer.is_file():
        others = ", ".join(names()) or "none"
        raise UserError(f"There is no dataset named {name}. There are: {others}.")
    if not revision:
        revision = pointer.read_text("ascii", errors="replace").strip()
    known = revisions(name)
    if revision not in known:
        others = ", ".join(known) or "none"
        raise UserError(f"{name} has no revision {revision} here. It has: {others}.")
    return _open(name, folder / f"{revision}.duckdb")


def publish(name: str, meta: Meta, tables: Mapping[str, pd.DataFrame], only_if_new: bool = False) -> Dataset:
    """Writes a revision and makes it current. A failure at any point leaves the previous one current and whole.

    With `only_if_new`, a revision that is there already does not take the place of a later one.
    """
    folder = folder_of(name)
    # The slow part happens outside the workspace, so that even a kill leaves nothing there.
    with writing_to(folder), tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "draft.duckdb")
        revision = revision_of(write_dataset(draft, meta, tables))
        folder.mkdir(parents=True, exist_ok=True)
        target = folder / f"{revision}.duckdb"
        if only_if_new and target.exists() and (folder / _POINTER).exists():
            return open_revision(name, revision)
        if not target.exists():
            with replacing(target) as arriving:
                shutil.move(draft, arriving)
        with replacing(folder / _POINTER) as pointer:
            pointer.write_text(revision)
    return open_revision(name, revision)


def is_shared(name: str, revision: str) -> bool:
    return (folder_of(name) / f"{revision}.public").exists()


def share(name: str, revision: str) -> None:
    """One revision, so that CVs which are added later are not shown unasked."""
    with writing_to(folder_of(name)):
        (folder_of(name) / f"{revision}.public").touch()


def unshare(name: str) -> None:
    with writing_to(folder_of(name)):
        for mark in folder_of(name).glob("*.public"):
            mark.unlink()


def rename(name: str, new_name: str) -> None:
    taken = {other.casefold() for other in names() if other != name}
    if new_name.casefold() in taken:
        raise UserError(f"There is already a dataset named {new_name}.")
    _open.cache_clear()
    with writing_to(folder_of(new_name)):
        folder_of(name).rename(folder_of(new_name))


def delete(name: str) -> None:
    """Every revision. The dataset is gone once its pointer is, whatever becomes of the rest."""
    _open.cache_clear()
    with writing_to(folder_of(name)):
        (folder_of(name) / _POINTER).unlink()
        shutil.rmtree(folder_of(name))


@lru_cache(maxsize=16)
def _open(name: str, path: Path) -> Dataset:
    return Dataset(name, path, results_folder=path.with_suffix(".results"))
