"""The datasets that a user can open: those in the workspace, which the bundled ones join on first use."""

import hashlib
import json
import threading
from dataclasses import replace
from functools import cache

import pandas as pd

from evenhand.analysis.jobs.job_types import read_types
from evenhand.analysis.jobs.labor_groups import KNOWN_TITLES
from evenhand.analysis.jobs.tables import VERSIONS, derive_tables
from evenhand.analysis.privacy import is_private
from evenhand.analysis.registry import STUDIES
from evenhand.data import bundled, store
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import is_trusted

_installing = threading.Lock()


def dataset_names() -> list[str]:
    own = (name for name in store.names() if name not in bundled.NAMES)
    return [*bundled.NAMES, *(own if is_trusted() else filter(_is_for_anyone, own))]


def is_listed(name: str) -> bool:
    """Whether it is among `dataset_names`, without opening the others."""
    return name in bundled.NAMES or (name in store.names() and (is_trusted() or _is_for_anyone(name)))


def _is_for_anyone(name: str) -> bool:
    try:
        return not is_private(store.open_revision(name))
    except UserError:
        return False


def require_dataset(name: str) -> None:
    if not is_listed(name):
        raise UserError(f"There is no dataset named {name}. There are: {', '.join(dataset_names())}.")


def current_name(name: str, revision: str | None) -> str:
    """A citation names its revision, by which a renamed dataset can still be found."""
    if revision is None or is_listed(name):
        return name
    return next((other for other in store.names() if revision in store.revisions(other)), name)


def open_dataset(name: str, revision: str | None = None) -> Dataset:
    """A dataset's current revision, or the one given."""
    name = current_name(name, revision)
    require_dataset(name)
    if name in bundled.NAMES:
        with _installing:
            _install(name)
    if is_private(dataset := store.open_revision(name, revision)) and not is_trusted():
        raise UserError(f"That revision of {name} is not public.")
    keeping = STUDIES[dataset.meta.study].keeping if dataset.meta.study in STUDIES else None
    if keeping and not any(needs.keys() <= set(dataset.tables) for needs in keeping.needs):
        raise UserError(f"{name} is a damaged dataset: a table is missing.")
    return dataset


def dataset_table() -> tuple[pd.DataFrame, list[str]]:
    """A row for each dataset that opens, and the reason for each that does not."""
    rows, problems = [], []
    for name in dataset_names():
        try:
            meta = (dataset := open_dataset(name)).meta
            rows.append((name, meta.study, meta.origin, dataset.response_count, dataset.revision, meta.title))
        except UserError as error:
            problems.append(str(error))
    return pd.DataFrame(rows, columns=["name", "study", "origin", "responses", "revision", "title"]), problems


def published_datasets() -> list[Dataset]:
    """The bundled ones. Finding them builds no other dataset."""
    return [open_dataset(name) for name in bundled.NAMES if bundled.read_meta(name).origin == "published"]


def example_of(study: str, with_answers: bool = False) -> str | None:
    """The study's first bundled dataset."""
    metas = {name: bundled.read_meta(name) for name in bundled.NAMES}
    usable = (
        name
        for name, meta in metas.items()
        if meta.study == study and not (with_answers and meta.origin == "published")
    )
    return next(usable, None)


def _install(name: str) -> None:
    """A release with other source files or a newer reader adds a revision, so older links keep their numbers."""
    receipt = store.folder_of(name) / f"installed-{_edition(name)}"
    if receipt.exists() and store.revisions(name):
        return
    meta = bundled.read_meta(name)
    if meta.origin == "published":
        store.publish(name, meta, {"figures": bundled.read_figures(name)})
    elif stored := bundled.read_tables(name):
        store.publish(name, meta, stored)
    else:
        tables = derive_tables(bundled.read_responses(name), read_types(bundled.FOLDER / name / "titles.csv"))
        store.publish(name, replace(meta, versions=meta.versions | VERSIONS), tables)
    receipt.touch()


@cache
def _edition(name: str) -> str:
    digest = hashlib.sha256(json.dumps(VERSIONS).encode())
    for path in [*sorted((bundled.FOLDER / name).iterdir()), KNOWN_TITLES]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
