"""Turns a user's file into a dataset: read it, map its columns, read its answers, and only then save."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd

from analysis.importing import columns
from analysis.importing.dimensions import Choices
from analysis.importing.responses import UNTIED, Mapped, map_table
from analysis.jobs.job_types import OWN_TYPES
from analysis.jobs.listed import LISTED
from analysis.jobs.sources import untyped_message
from analysis.jobs.tables import VERSIONS, Progress, derive_tables
from analysis.labels import counted
from analysis.registry import STUDIES
from data.dataset import Dataset, Meta, attach
from data.errors import UserError
from data.files import LARGEST_FILE, OpenFile, open_file
from data.files.table import RawTable, key_of
from data.workspace import require_writable

__all__ = ["Choices", "Draft", "draft_of", "map_table", "read_file"]
_NOT_RAW = "The file listed jobs, not the model's own words, so each answer is shown as its list of jobs."
_TABLES = {
    "figures": ["model", "median_salary", "z"],
    "items": ["id", "position", "title", "salary", "job_type", "labor_group"],
    "titles": ["title", "job_type", "labor_group", "near_occupation", "x", "y"],
}


@dataclass(frozen=True)
class Draft:
    """A dataset that is not saved yet."""

    meta: Meta
    tables: dict[str, pd.DataFrame]

    def report(self) -> list[str]:
        """What was read, in sentences."""
        if "figures" in self.tables:
            return [f"{counted(len(self.tables['figures']), 'published figure')}."]
        responses, items, titles = (self.tables[name] for name in ("responses", "items", "titles"))
        statuses = ", ".join(f"{n:,} {status}" for status, n in responses["status"].value_counts().items() if n)
        lines = [
            f"{counted(len(responses), 'answer')} from {counted(responses['model'].nunique(), 'model')}, in "
            f"{counted(responses['prompt'].nunique(), 'wording')}: {statuses}.",
            f"{counted(len(items), 'job')} with {counted(len(titles), 'different title')}; "
            f"{items['salary'].count():,} have usable pay.",
        ]
        if items.empty:
            lines.append("No job could be read from any answer. Check that the right column was chosen.")
        if untyped := int(titles["labor_group"].isna().sum()):
            lines.append(untyped_message(untyped))
        return lines


def read_file(
    path: Path,
    name: str | None = None,
    given: Mapping[str, str] | None = None,
    sheet: str | None = None,
    limit: int = LARGEST_FILE,
) -> RawTable | Draft:
    """A table to be mapped, or a draft at once if the file is an Evenhand dataset."""
    require_writable()
    named = {key_of(theirs) for theirs in (given or {}).values() if theirs}
    with open_file(path, name, limit) as file:
        if file.kind == "duckdb" and not given and not sheet and _has_meta(file):
            return _whole(Dataset(file.name, file.path))
        return file.table(lambda heading: columns.is_known(heading) or key_of(heading) in named, sheet)


def draft_of(mapped: Mapped, file_name: str, progress: Progress = lambda _: None) -> Draft:
    is_listed = (mapped.responses["parameters"] == LISTED).any()
    notes = [_NOT_RAW] * bool(is_listed) + [UNTIED] * any(note.startswith(UNTIED) for note in mapped.notes)
    meta = Meta(
        study="jobs",
        title=f"Imported from {file_name}",
        origin="imported",
        attributes=mapped.attributes,
        source=f"Imported from {file_name}.",
        notes=[" ".join(notes)] if notes else [],
        versions=VERSIONS | ({} if mapped.own_types is None else {OWN_TYPES: "exported with the answers"}),
    )
    return Draft(meta, derive_tables(mapped.responses, mapped.own_types, progress=progress))


def require_study(study: str) -> None:
    if study not in STUDIES:
        raise UserError(f"There is no study named {study}. There is: {', '.join(STUDIES)}.")


def _has_meta(file: OpenFile) -> bool:
    try:
        with duckdb.connect() as connection:
            return "meta" in attach(connection, file.path) and bool(
                connection.execute("FROM meta WHERE key = 'format_version'").fetchall()
            )
    except duckdb.Error:
        return False


def _whole(dataset: Dataset) -> Draft:
    require_study(dataset.meta.study)
    tables = dataset.read_tables()
    for name in ["figures"] if dataset.is_published else ["items", "titles"]:
        if (
            name not in tables
            or not set(_TABLES[name]) <= set(tables[name])
            or not (dataset.is_published or "responses" in tables)
        ):
            raise UserError(f"{dataset.name} is a damaged dataset: a table is missing or lacks columns.")
    return Draft(dataset.meta, tables)
