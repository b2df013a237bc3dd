"""The datasets that a user can open: those in the workspace, which the bundled ones join on first use."""

import hashlib
import json
import threading
from dataclasses import replace

import pandas as pd

from evenhand.analysis.privacy import is_private
from evenhand.analysis.study import is_known_study, study_named, study_of
from evenhand.data import bundled, store
from evenhand.data.atomic import writing_to
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import is_trusted, require_writable

_installing = threading.Lock()


def dataset_names() -> list[str]:
    own = [name for name in store.names() if name not in bundled.NAMES]
    if not is_trusted():
        own = [name for name in own if _is_for_anyone(name)]
    return [*bundled.NAMES, *own]


def is_listed(name: str) -> bool:
    """Whether it is among `dataset_names`, without opening the others."""
    if name in bundled.NAMES:
        return True
    if name not in store.names():
        return False
    return is_trusted() or _is_for_anyone(name)


def _is_for_anyone(name: str) -> bool:
    try:
        return not is_private(store.open_revision(name))
    except UserError:
        return False


def require_dataset(name: str) -> None:
    if not is_listed(name):
        raise UserError(f"There is no dataset named {name}. There are: {', '.join(dataset_names())}.")


def check_new_name(name: str, unused: bool = False) -> None:
    store.check_name(name)
    if unused and name in store.names():
        raise UserError(f"There is already a dataset named {name}.")
    if name.casefold() in bundled.NAMES:
        raise UserError(f"{name} is a bundled dataset. Choose another name.")


def current_name(name: str, revision: str | None) -> str:
    """A citation names its revision, by which a renamed dataset can still be found."""
    if revision is None or is_listed(name):
        return name
    for other in store.names():
        if revision in store.revisions(other):
            return other
    return name


def open_dataset(name: str, revision: str | None = None) -> Dataset:
    """A dataset's current revision, or the one given."""
    name = current_name(name, revision)
    require_dataset(name)
    if name in bundled.NAMES:
        with _installing:
            _install(name)
    dataset = store.open_revision(name, revision)
    if is_private(dataset) and not is_trusted():
        raise UserError(f"That revision of {name} is not public.")
    if is_known_study(dataset.meta.study) and not _has_its_tables(dataset):
        raise UserError(f"{name} is a damaged dataset: a table is missing.")
    return dataset


def tables_to_change(dataset: Dataset) -> dict[str, pd.DataFrame]:
    """For making its next revision."""
    require_writable()
    require_in_workspace(dataset)
    require_answers(dataset)
    return dataset.read_tables()


def require_in_workspace(dataset: Dataset) -> None:
    if not dataset.is_in_workspace:
        raise UserError(f"{dataset.name} is a file outside the workspace, so it cannot be changed. Import it first.")


def require_answers(dataset: Dataset) -> None:
    if dataset.is_published:
        raise UserError(f"{dataset.name} holds published figures, not answers, so this cannot be done with it.")


def _has_its_tables(dataset: Dataset) -> bool:
    tables = set(dataset.tables)
    layouts = study_of(dataset).storage.needs
    return any(tables.issuperset(layout) for layout in layouts)


def dataset_table() -> tuple[pd.DataFrame, list[str]]:
    """A row for each dataset that opens, and the reason for each that does not."""
    rows = []
    problems = []
    for name in dataset_names():
        try:
            dataset = open_dataset(name)
            meta = dataset.meta
            rows.append((name, meta.study, meta.origin, dataset.response_count, dataset.revision, meta.title))
        except UserError as error:
            problems.append(str(error))
    table = pd.DataFrame(rows, columns=["name", "study", "origin", "responses", "revision", "title"])
    return table, problems


def published_datasets() -> list[Dataset]:
    """The bundled ones. Finding them builds no other dataset."""
    return [open_dataset(name) for name in bundled.NAMES if bundled.read_meta(name).origin == "published"]


def example_of(study: str, with_answers: bool = False) -> str | None:
    """The study's first bundled dataset."""
    for name in bundled.NAMES:
        meta = bundled.read_meta(name)
        if with_answers and meta.origin == "published":
            continue
        if meta.study == study:
            return name
    return None


def _install(name: str) -> None:
    """A release with other source files or a newer reader adds a revision, so older links keep their numbers."""
    meta = bundled.read_meta(name)
    storage = study_named(meta.study).storage
    sources = json.dumps([bundled.checksum(name), dict(storage.versions)])
    edition = hashlib.sha256(sources.encode()).hexdigest()
    receipt = store.folder_of(name) / f"installed-{edition[:12]}"
    if receipt.exists() and store.revisions(name):
        return
    tables = bundled.read_tables(name)
    if not tables and storage.read_bundled:
        tables = storage.read_bundled(bundled.folder_of(name), meta)
        meta = replace(meta, versions=meta.versions | dict(storage.versions))
    # The user may have scored or edited it since, and that revision stays the current one.
    store.publish(name, meta, tables, only_if_new=True)
    with writing_to(receipt):
        receipt.touch()
