"""Keeps CVs and applications from visitors and out of exports, unless their owner says otherwise."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from evenhand.analysis.storage import Tables
from evenhand.analysis.study import is_known_study, study_of
from evenhand.data import bundled, store
from evenhand.data.dataset import Dataset, Meta

_DOCUMENT_COLUMNS = ("prompt_text", "document")
# A file is often named for its person.
_FILE_NAMES = ("cv", "dossier")


def has_documents(dataset: Dataset) -> bool:
    """A study that this release does not know might."""
    if dataset.is_published:
        return False
    return not is_known_study(dataset.meta.study) or study_of(dataset).has_documents


def is_private(dataset: Dataset) -> bool:
    return (
        has_documents(dataset)
        and dataset.name not in bundled.NAMES
        and not store.is_shared(dataset.name, dataset.revision)
    )


def without_documents(meta: Meta, tables: Tables) -> tuple[Meta, dict[str, pd.DataFrame]]:
    """What a model wrote about a person stays, and may name them."""
    spec = {key: value for key, value in meta.spec.items() if key != "inputs"}
    stripped = {name: blanked(table) for name, table in tables.items()}
    for column in _FILE_NAMES:
        known = pd.Index(
            sorted({value for table in tables.values() if column in table for value in table[column].dropna()})
        )
        stripped |= {name: _numbered(table, column, known) for name, table in stripped.items() if column in table}
    return replace(meta, spec=spec), stripped


def flat_without_documents(table: pa.Table) -> pa.Table:
    rows = blanked(table.to_pandas())
    for column in (column for column in _FILE_NAMES if column in rows):
        rows = _numbered(rows, column, pd.Index(sorted(rows[column].dropna().unique())))
    return pa.Table.from_pandas(rows, table.schema, preserve_index=False)


def _numbered(table: pd.DataFrame, column: str, known: pd.Index) -> pd.DataFrame:
    numbers = {value: f"{column}-{place}" for place, value in enumerate(known, 1)}
    return table.assign(**{column: table[column].map(numbers).astype("str")})


def blanked(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        **{column: pd.Series(None, table.index, "str") for column in _DOCUMENT_COLUMNS if column in table}
    )
