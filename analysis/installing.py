"""Builds a bundled dataset into the workspace on first use, and again if it is damaged."""

import atexit
import hashlib
import json
import shutil
import tempfile
import threading
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from evenhand.analysis.study import study_named
from evenhand.data import bundled, store
from evenhand.data.atomic import writing_to
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.data.workspace import can_write
from evenhand.data.writing import write_dataset

# One for each name, so that building a dataset holds up no viewer of another.
_installing = {name: threading.Lock() for name in bundled.NAMES}


def open_bundled(name: str, revision: str | None) -> Dataset:
    with _installing[name]:
        if can_write():
            _install(name)
        if _opens(name):
            return store.open_revision(name, revision)
        datasets = {dataset.revision: dataset for dataset in _built_aside(name)}
    revision = revision or list(datasets)[-1]
    if revision not in datasets:
        raise UserError(f"{name} has no revision {revision} here. It has: {', '.join(datasets)}.")
    return datasets[revision]


def _opens(name: str) -> bool:
    return name in store.names() and not store.is_damaged(name)


def _install(name: str) -> None:
    """A release with other source files or a newer reader adds a revision, so older links keep their numbers."""
    storage = study_named(bundled.read_meta(name).study).storage
    sources = json.dumps([bundled.checksum(name), dict(storage.versions)])
    edition = hashlib.sha256(sources.encode()).hexdigest()
    receipt = store.folder_of(name) / f"installed-{edition[:12]}"
    if _is_as_installed(receipt) and _opens(name):
        return
    meta, revisions = _bundled_revisions(name)
    # The user may have scored or edited it since, and that revision stays the current one.
    keeps_current = _opens(name)
    for tables in revisions:
        installed = store.publish(name, meta, tables, only_if_new=keeps_current)
    with writing_to(receipt):
        receipt.write_text(f"{installed.path.name} {_checksum(installed.path)}")


def _is_as_installed(receipt: Path) -> bool:
    """A receipt names the file that was built, and its checksum."""
    with suppress(OSError, ValueError):
        file_name, checksum = receipt.read_text().split()
        return _checksum(receipt.with_name(file_name)) == checksum
    return False


def _checksum(path: Path) -> str:
    return _checksum_as_of(path, path.stat().st_mtime_ns)


@cache
def _checksum_as_of(path: Path, written: int) -> str:
    """`written` is part of the key, so a file is read again only once it has changed."""
    return str(zlib.crc32(path.read_bytes()))


@cache
def _built_aside(name: str) -> list[Dataset]:
    """For a workspace that cannot be written to. It lasts as long as this process."""
    meta, revisions = _bundled_revisions(name)
    datasets = []
    with writing_to("the temporary folder"):
        folder = tempfile.mkdtemp(prefix="evenhand-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for place, tables in enumerate(revisions):
            path = Path(folder, f"{name}-{place}.duckdb")
            write_dataset(path, meta, tables)
            datasets.append(Dataset(name, path))
    return datasets


def _bundled_revisions(name: str) -> tuple[Meta, list[dict[str, pd.DataFrame]]]:
    """The oldest first. One without the added rows is built too, since links and talks cite it."""
    meta, tables = _bundled_content(name)
    added = bundled.read_added_rows(name)
    if not added:
        return meta, [tables]
    later = {table: pd.concat([rows, tables[table]], ignore_index=True) for table, rows in added.items()}
    return meta, [tables, tables | later]


def _bundled_content(name: str) -> tuple[Meta, dict[str, pd.DataFrame]]:
    meta = bundled.read_meta(name)
    storage = study_named(meta.study).storage
    tables = bundled.read_tables(name)
    if not tables and storage.read_bundled:
        tables = storage.read_bundled(bundled.folder_of(name), meta)
        # Its file may name an earlier reader that gives the same rows, so that citations keep their revision.
        meta = replace(meta, versions=dict(storage.versions) | meta.versions)
    return meta, tables
