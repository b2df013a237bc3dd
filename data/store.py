"""The workspace: a folder for each dataset, holding its revisions and a pointer to the current one."""

import re
import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import pandas as pd
from cachetools import LRUCache
from filelock import BaseFileLock, FileLock, Timeout

from evenhand.data.atomic import replacing, temporary_folder, writing_to
from evenhand.data.dataset import Damaged, Dataset, Meta, revision_of
from evenhand.data.errors import UserError
from evenhand.data.workspace import home
from evenhand.data.writing import write_dataset

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")
_POINTER = "current"
_LONGEST_WAIT_SECONDS = 120
_open_revisions: LRUCache[object, tuple[object, Dataset]] = LRUCache(16)
_opening = threading.Lock()


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a dataset. Use up to 80 letters, digits, dots, dashes and underscores.")


def folder_of(name: str) -> Path:
    check_name(name)
    return home() / "datasets" / name


def names() -> list[str]:
    pointers = home().glob(f"datasets/*/{_POINTER}")
    return sorted(pointer.parent.name for pointer in pointers if _NAME.fullmatch(pointer.parent.name))


def revisions(name: str) -> list[str]:
    """Newest first."""
    paths = list(folder_of(name).glob("*.duckdb"))
    paths.sort(key=lambda path: path.stat().st_mtime_ns, reverse=True)
    return [path.stem for path in paths]


def open_revision(name: str, revision: str | None = None) -> Dataset:
    """The given revision, or else the current one."""
    try:
        current = _current_revision(name)
        known = revisions(name)
        others = ", ".join(known) or "none"
        if not revision and current not in known:
            raise Damaged(f"{name} is damaged: its current revision is missing. It has these revisions: {others}.")
        revision = revision or current
        if revision not in known:
            raise UserError(f"{name} has no revision {revision} here. It has: {others}.")
        path = folder_of(name) / f"{revision}.duckdb"
        return _open(name, path, is_earlier=revision != current)
    except OSError as error:
        raise UserError(f"Cannot read {name} in {folder_of(name)}: {error.strerror}.") from error


def is_damaged(name: str) -> bool:
    """Whether its current revision fails to open, through the fault of its files."""
    try:
        open_revision(name)
    except Damaged:
        return True
    return False


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keeps other threads and processes from changing the dataset. Readers need no lock, and its holder may nest it.

    The system frees the lock when its process dies, however that happens.
    """
    check_name(name)
    # Outside the dataset's folder, which is moved and deleted while the lock is held. Some disks ignore case.
    lock = _lock_on(home() / "locks" / f"{name.lower()}.lock")
    with writing_to(home()):
        try:
            lock.acquire(timeout=_LONGEST_WAIT_SECONDS)
        except Timeout:
            raise UserError(f"Something else is still changing {name}. Try again when it has finished.") from None
    try:
        yield
    finally:
        lock.release()


def publish(name: str, meta: Meta, tables: Mapping[str, pd.DataFrame], only_if_new: bool = False) -> Dataset:
    """Writes a revision and makes it current. A failure at any point leaves the previous one current and whole.

    A revision that is there already is kept, unless it is damaged. With `only_if_new`, it does not take the place of
    a later one. Tables that were made from the dataset's own need `locked` from before they were read.
    """
    folder = folder_of(name)
    # The slow part happens outside the workspace, so that even a kill leaves nothing there.
    with temporary_folder() as scratch:
        draft = scratch / "draft.duckdb"
        revision = revision_of(write_dataset(draft, meta, tables))
        with locked(name), writing_to(folder):
            target = folder / f"{revision}.duckdb"
            was_there = target.exists()
            if not was_there or not _is_whole(name, target):
                _move_in(draft, target)
            if only_if_new and was_there and name in names() and not is_damaged(name):
                return open_revision(name, revision)
            _point_to(target, was_there)
            return open_revision(name)


def is_shared(name: str, revision: str) -> bool:
    return (folder_of(name) / f"{revision}.public").exists()


def share(name: str, revision: str) -> None:
    """One revision, so that what is added later is not shown unasked."""
    with locked(name), writing_to(folder_of(name)):
        open_revision(name, revision)
        (folder_of(name) / f"{revision}.public").touch()


def unshare(name: str) -> None:
    with locked(name), writing_to(folder_of(name)):
        _require(name)
        for mark in folder_of(name).glob("*.public"):
            mark.unlink()


def rename(name: str, new_name: str) -> None:
    # Always in one order, so that two renames never wait for each other.
    first, second = sorted([name, new_name], key=str.lower)
    with locked(first), locked(second), writing_to(folder_of(new_name)):
        _require(name)
        taken = {other.casefold() for other in names() if other != name}
        if new_name.casefold() in taken:
            raise UserError(f"There is already a dataset named {new_name}.")
        close_all()
        folder_of(name).rename(folder_of(new_name))


def delete(name: str) -> None:
    """Every revision. One rename takes them all away, so none can turn up in a later dataset of the same name."""
    folder = folder_of(name)
    with locked(name), writing_to(folder):
        _require(name)
        close_all()
        # The name needs no new folder, for which a full disk would have no room.
        deleted = folder.with_name(f".deleted-{name}")
        shutil.rmtree(deleted, ignore_errors=True)
        folder.rename(deleted)
        shutil.rmtree(deleted)


def _require(name: str) -> None:
    if not (folder_of(name) / _POINTER).is_file():
        others = ", ".join(names()) or "none"
        raise UserError(f"There is no dataset named {name}. There are: {others}.")


def _current_revision(name: str) -> str:
    _require(name)
    return (folder_of(name) / _POINTER).read_text("ascii", errors="replace").strip()


def _is_whole(name: str, path: Path) -> bool:
    """Opened afresh, since an open revision remembers blocks that it has read."""
    try:
        with closing(Dataset(name, path)) as dataset:
            return dataset.revision == path.stem and dataset.matches_fingerprint()
    except Damaged:
        return False


def _move_in(draft: Path, target: Path) -> None:
    if target.exists():
        close_all()
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as arriving:
        shutil.move(draft, arriving)


def _point_to(target: Path, was_there: bool) -> None:
    try:
        with replacing(target.with_name(_POINTER)) as pointer:
            pointer.write_text(target.stem)
    except OSError:
        # A change that was said to have failed should not be among the revisions.
        if not was_there:
            with suppress(OSError):
                target.unlink()
        raise


@cache
def _lock_on(path: Path) -> BaseFileLock:
    """One object for each file, since it is the object that counts how often a thread has taken it."""
    return FileLock(path)


def _open(name: str, path: Path, is_earlier: bool) -> Dataset:
    """A dataset's new revision takes the place of its last, so a run that publishes often leaves no results behind."""
    key = (path if is_earlier else path.parent, is_earlier)
    # A file that another process has rebuilt is opened again.
    stamp = (path, path.stat().st_mtime_ns)
    with _opening:
        last_stamp, last = _open_revisions.get(key, (None, None))
        if last and last_stamp == stamp:
            return last
        dataset = Dataset(name, path, results_folder=path.with_suffix(".results"), is_earlier=is_earlier)
        _open_revisions[key] = (stamp, dataset)
    # Its results refer to it, so they would stay until Python's next full collection.
    if last:
        last.caches.clear()
    return dataset


def close_all() -> None:
    """Each is closed when its last user lets go of it."""
    with _opening:
        _open_revisions.clear()
