"""Reading a jobs dataset again, summing it up and exporting it."""

from collections.abc import Sequence

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import counted
from evenhand.analysis.storage import Storage, Tables
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.files.table import RawTable
from evenhand.studies.jobs import recorded
from evenhand.studies.jobs.importer import exported_types
from evenhand.studies.jobs.job_types import OWN_TYPES, TYPE_COLUMNS
from evenhand.studies.jobs.sources import untyped_message
from evenhand.studies.jobs.tables import TITLE_COLUMNS, VERSIONS, derive_tables

# The rest follows from the answers, but a dataset's own job types do not: each answer carries those of its titles.
_WITH_TYPES = f"""SELECT r.*, t.{OWN_TYPES} FROM stored.responses r LEFT JOIN (
    SELECT id, to_json(list({{'title': t.title, 'job_type': t.job_type, 'x': x, 'y': y}} ORDER BY position))::VARCHAR
        AS {OWN_TYPES}
    FROM items i JOIN titles t ON lower(i.title) = t.title GROUP BY id
) t USING (id) ORDER BY r.rowid"""


def _read_again(meta: Meta, tables: Tables, progress: Progress) -> dict[str, pd.DataFrame]:
    own_types = tables["titles"][TYPE_COLUMNS] if OWN_TYPES in meta.versions else None
    return derive_tables(tables["responses"], own_types, placed=tables["titles"], progress=progress)


def _merge(responses: pd.DataFrame, parts: Sequence[Tables], progress: Progress) -> dict[str, pd.DataFrame]:
    """Job types become the labor groups, which all datasets share."""
    placed = pd.concat([part["titles"] for part in parts])
    return derive_tables(responses, placed=placed, progress=progress)


def _from_export(responses: pd.DataFrame, table: RawTable, progress: Progress) -> dict[str, pd.DataFrame]:
    own_types = exported_types(table) if OWN_TYPES in table.cells else None
    return derive_tables(responses, own_types, progress=progress)


def _summary(tables: Tables) -> list[str]:
    items = tables["items"]
    titles = tables["titles"]
    paid = items["salary"].count()
    lines = [f"{counted(len(items), 'job')} with {counted(len(titles), 'different title')}; {paid:,} have usable pay."]
    if items.empty:
        lines.append("No job could be read from any answer. Check that the right column was chosen.")
    untyped = int(titles["labor_group"].isna().sum())
    if untyped:
        lines.append(untyped_message(untyped))
    return lines


def _export_query(dataset: Dataset) -> str:
    if OWN_TYPES in dataset.meta.versions:
        return _WITH_TYPES
    return "FROM responses"


STORAGE = Storage(
    versions=VERSIONS,
    needs=(
        {
            "items": ["id", "position", "title", "salary", "job_type", "labor_group"],
            "titles": TITLE_COLUMNS,
        },
        {"figures": ["model", "median_salary", "z"]},
    ),
    read=_read_again,
    numbers=("salary",),
    from_export=_from_export,
    merge=_merge,
    read_bundled=recorded.read_tables,
    summary=_summary,
    export_query=_export_query,
)
