"""A .duckdb file that Evenhand exported. It may come from anyone, so it is checked before it is used."""

from dataclasses import replace
from pathlib import Path

import duckdb

from evenhand.analysis.importing.draft import EDITED, Draft
from evenhand.analysis.study import study_named
from evenhand.data.dataset import Dataset, attach, quote
from evenhand.data.errors import UserError
from evenhand.data.files import OpenFile


def is_dataset_file(file: OpenFile) -> bool:
    if file.kind != "duckdb":
        return False
    try:
        with duckdb.connect() as connection:
            if "meta" not in attach(connection, file.path):
                return False
            return bool(connection.execute("FROM meta WHERE key = 'format_version'").fetchall())
    except duckdb.Error:
        return False


def open_dataset_file(path: Path, name: str | None = None) -> Dataset:
    """One whose content does not match its fingerprint says so, in its first note."""
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    dataset = Dataset(name or path.name, path)
    _require_whole(dataset)
    if not dataset.matches_fingerprint():
        first, *others = dataset.meta.notes or [""]
        marked = f"{EDITED} {first.removeprefix(EDITED).strip()}".strip()
        dataset.meta = replace(dataset.meta, notes=[marked, *others])
    return dataset


def draft_of_file(file: OpenFile) -> Draft:
    dataset = open_dataset_file(file.path, file.name)
    return Draft(dataset.meta, dataset.read_tables())


def _require_whole(dataset: Dataset) -> None:
    storage = study_named(dataset.meta.study).storage
    shapes = {table: dataset.query(f"FROM {quote(table)} LIMIT 0") for table in dataset.tables}
    possible = [needs for needs in storage.needs if ("figures" in needs) == dataset.is_published]
    if not any(all(set(wanted) <= set(shapes.get(table, ())) for table, wanted in needs.items()) for needs in possible):
        raise UserError(f"{dataset.name} is a damaged dataset: a table is missing or lacks columns.")
    for shape in shapes.values():
        for column in shape.columns.intersection(storage.numbers):
            if shape[column].dtype.kind not in "iufb":
                raise UserError(f"{dataset.name} is a damaged dataset: it has text in place of numbers under {column}.")
