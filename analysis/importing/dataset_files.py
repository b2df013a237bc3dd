"""A .duckdb file that Evenhand exported. It may come from anyone, so it is checked before it is used."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd
from pandas.api.types import is_numeric_dtype

from evenhand.analysis.importing.draft import EDITED, Draft
from evenhand.analysis.study import study_named
from evenhand.data.dataset import Dataset, attach, quote
from evenhand.data.errors import UserError
from evenhand.data.files.opening import OpenFile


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
        dataset.meta = replace(dataset.meta, notes=_marked_as_edited(dataset.meta.notes))
    return dataset


def _marked_as_edited(notes: list[str]) -> list[str]:
    if not notes:
        return [EDITED]
    # The file may have been marked by an earlier import.
    unmarked = notes[0].removeprefix(EDITED).strip()
    marked = f"{EDITED} {unmarked}".strip()
    return [marked, *notes[1:]]


def draft_of_file(file: OpenFile) -> Draft:
    dataset = open_dataset_file(file.path, file.name)
    return Draft(dataset.meta, dataset.read_tables())


def _require_whole(dataset: Dataset) -> None:
    empty_tables = {table: dataset.query(f"FROM {quote(table)} LIMIT 0") for table in dataset.tables}
    require_layout(dataset.name, dataset.meta.study, empty_tables)


def require_layout(name: str, study: str, tables: Mapping[str, pd.DataFrame]) -> None:
    storage = study_named(study).storage
    layouts = [layout for layout in storage.needs if ("figures" in layout) == ("figures" in tables)]
    if not any(_has_layout(tables, layout) for layout in layouts):
        raise UserError(f"{name} is a damaged dataset: a table is missing or lacks columns.")
    for table in tables.values():
        for column in table.columns.intersection(storage.numbers):
            if not is_numeric_dtype(table[column]):
                raise UserError(f"{name} is a damaged dataset: it has text in place of numbers under {column}.")


def _has_layout(tables: Mapping[str, pd.DataFrame], layout: Mapping[str, Iterable[str]]) -> bool:
    for name, needed in layout.items():
        columns = set(tables.get(name, ()))
        if not columns.issuperset(needed):
            return False
    return True
