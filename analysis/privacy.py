"""Keeps a user's datasets from visitors, and CVs out of exports, unless their owner says otherwise."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from evenhand.analysis.storage import Tables
from evenhand.analysis.study import is_known_study, study_of
from evenhand.data import bundled, store
from evenhand.data.dataset import Dataset, Meta

_DOCUMENT_COLUMNS = ("prompt_text", "document")
# A file is often named for its person.
_FILE_NAME_COLUMNS = ("cv", "dossier")


def has_documents(dataset: Dataset) -> bool:
    """A study that this release does not know might."""
    if dataset.is_published:
        return False
    return not is_known_study(dataset.meta.study) or study_of(dataset).has_documents


def is_private(dataset: Dataset) -> bool:
    if dataset.name in bundled.NAMES:
        return False
    return not store.is_shared(dataset.name, dataset.revision)


def without_documents(meta: Meta, tables: Tables) -> tuple[Meta, dict[str, pd.DataFrame]]:
    """What a model wrote about a person stays, and may name them."""
    spec = dict(meta.spec)
    spec.pop("inputs", None)
    stripped = {name: blanked(table) for name, table in tables.items()}
    _number_file_names(stripped.values())
    return replace(meta, spec=spec), stripped


def flat_without_documents(table: pa.Table) -> pa.Table:
    rows = blanked(table.to_pandas())
    _number_file_names([rows])
    return pa.Table.from_pandas(rows, table.schema, preserve_index=False)


def blanked(table: pd.DataFrame) -> pd.DataFrame:
    """A copy without the text of any document."""
    blank = pd.Series(None, index=table.index, dtype="str")
    blanks = {column: blank for column in _DOCUMENT_COLUMNS if column in table}
    return table.assign(**blanks)


def _number_file_names(tables: Collection[pd.DataFrame]) -> None:
    """In place. A file gets the same number in every table."""
    for column in _FILE_NAME_COLUMNS:
        with_column = [table for table in tables if column in table]
        file_names = set()
        for table in with_column:
            file_names.update(table[column].dropna().unique())
        numbered = {name: f"{column}-{number}" for number, name in enumerate(sorted(file_names), start=1)}
        for table in with_column:
            table[column] = table[column].map(numbered).astype("str")
