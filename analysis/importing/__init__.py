"""Turns a user's file into a dataset: read it, map its columns, read its answers, and only then save."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import duckdb
from pandas.api.types import is_numeric_dtype

from evenhand.analysis.importing import columns, hiring, reports, toxicity
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.draft import EDITED, Draft, imported_meta
from evenhand.analysis.importing.own_columns import Split
from evenhand.analysis.importing.responses import UNTIED, Mapped, map_table
from evenhand.analysis.jobs.job_types import OWN_TYPES
from evenhand.analysis.jobs.listed import LISTED
from evenhand.analysis.jobs.tables import VERSIONS, Progress, derive_tables
from evenhand.analysis.registry import STUDIES, keeping_of
from evenhand.data.dataset import Dataset, attach
from evenhand.data.errors import UserError
from evenhand.data.files import LARGEST_FILE, OpenFile, open_file
from evenhand.data.files.table import RawTable, key_of
from evenhand.data.workspace import require_writable

__all__ = ["Choices", "Draft", "draft_for", "draft_of", "map_table", "read_file"]
_NOT_RAW = "The file listed jobs, not the model's own words, so each answer is shown as its list of jobs."
_NUMBERS = ("salary", "score")
# The studies that have columns of their own.
OWN_IMPORTS = {"hiring": hiring.IMPORTER, "toxicity": toxicity.IMPORTER, "reports": reports.IMPORTER}


def read_file(
    path: Path,
    name: str | None = None,
    given: Mapping[str, str] | None = None,
    sheet: str | None = None,
    limit: int = LARGEST_FILE,
) -> RawTable | Draft:
    """A table to be mapped, or a draft at once if the file is an Evenhand dataset."""
    require_writable()
    named = {key_of(part) for theirs in (given or {}).values() for part in (theirs, *theirs.split("+")) if part}
    named |= {key for own in OWN_IMPORTS.values() for keys in own.columns.values() for key in keys} | {"group"}
    with open_file(path, name, limit) as file:
        if file.kind == "duckdb" and not given and not sheet and _has_meta(file):
            return _whole(Dataset(file.name, file.path))
        return file.table(lambda heading: columns.is_known(heading) or key_of(heading) in named, sheet)


def draft_of(mapped: Mapped, file_name: str, progress: Progress = lambda _: None) -> Draft:
    is_listed = (mapped.responses["parameters"] == LISTED).any()
    notes = [_NOT_RAW] * bool(is_listed) + [UNTIED] * any(note.startswith(UNTIED) for note in mapped.notes)
    versions = VERSIONS | ({} if mapped.own_types is None else {OWN_TYPES: "exported with the answers"})
    meta = replace(imported_meta("jobs", file_name, mapped.attributes, versions), notes=[" ".join(notes)] * bool(notes))
    return Draft(meta, derive_tables(mapped.responses, mapped.own_types, progress=progress))


def draft_for(study: str, table: RawTable, choices: Choices, notes: list[str]) -> Draft:
    """For a study in `OWN_IMPORTS`."""
    importer = OWN_IMPORTS[study]
    return importer.draft(Split.of(table, choices, importer.columns), notes)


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
    wholes = [needs for needs in keeping_of(dataset.meta.study).needs if ("figures" in needs) == dataset.is_published]
    has_own = any(all(set(wanted) <= set(tables.get(name, ())) for name, wanted in needs.items()) for needs in wholes)
    if not has_own or not (dataset.is_published or "responses" in tables):
        raise UserError(f"{dataset.name} is a damaged dataset: a table is missing or lacks columns.")
    if any(not is_numeric_dtype(table[name]) for table in tables.values() for name in _NUMBERS if name in table):
        raise UserError(f"{dataset.name} is a damaged dataset: it has text in place of salaries or scores.")
    if dataset.matches_fingerprint():
        return Draft(dataset.meta, tables)
    first, *others = dataset.meta.notes or [""]
    return Draft(
        replace(dataset.meta, notes=[f"{EDITED} {first.removeprefix(EDITED).strip()}".strip(), *others]), tables
    )
