"""Fits a dataset's job types, or edits them. Each change is a new revision."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from evenhand.analysis.catalog import revising, tables_to_change
from evenhand.analysis.design import Progress
from evenhand.data import store
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.studies.jobs import clustering
from evenhand.studies.jobs.job_types import OTHER, OWN_TYPES, TYPE_COLUMNS, short_name
from evenhand.studies.jobs.sources import untyped_message
from evenhand.studies.jobs.tables import with_job_types

FROM_LABOR_GROUPS = "the labor groups"
_EDITED = ", then edited"
_LONGEST_NAME = 80


@revising
def fit_job_types(dataset: Dataset, progress: Progress = lambda _: None) -> Dataset:
    tables = _job_tables(dataset)
    items = tables["items"]
    if items.empty:
        raise UserError(f"No job was read from {dataset.name}, so there is nothing to fit.")
    titles = items["title"].map(str.lower)
    answers_by_title = items["id"].groupby(titles).nunique().to_dict()
    types = clustering.fit_job_types(answers_by_title, progress)
    return _publish(dataset, tables, types, clustering.DESCRIPTION)


@revising
def edit_job_types(dataset: Dataset, renames: Mapping[str, str], moves: Mapping[str, str]) -> Dataset:
    """Renames types (onto an existing one, to join them) and then moves titles. The labor groups never change."""
    tables = _job_tables(dataset)
    types = tables["titles"][TYPE_COLUMNS].set_index("title")
    untyped = int(types["job_type"].isna().sum())
    if untyped:
        raise UserError(untyped_message(untyped))
    for name in [*renames.values(), *moves.values()]:
        if not name.strip() or len(name) > _LONGEST_NAME:
            raise UserError(f"A job type needs a name of 1 to {_LONGEST_NAME} characters.")

    for old, new in renames.items():
        _rename(types, old, new)
    for title, job_type in moves.items():
        stored_title = title.strip().lower()
        if stored_title not in types.index:
            raise UserError(f"No answer in {dataset.name} has the title “{title}”.")
        types.loc[stored_title, "job_type"] = _as_spelled_in(types, job_type)

    description = dataset.meta.versions.get(OWN_TYPES, FROM_LABOR_GROUPS)
    if not description.endswith(_EDITED):
        description += _EDITED
    return _publish(dataset, tables, types.reset_index(), description)


def _rename(types: pd.DataFrame, old: str, new: str) -> None:
    source = _as_spelled_in(types, old)
    renamable = set(types["job_type"]) - {OTHER}
    if source not in renamable:
        names = "; ".join(sorted(renamable))
        raise UserError(f"“{old}” is no job type that can be renamed. There are: {names}.")
    target = _as_spelled_in(types, new)
    if target == source:
        # Only its spelling is to change.
        target = new.strip()
    types.loc[types["job_type"] == source, "job_type"] = target


def _as_spelled_in(types: pd.DataFrame, name: str) -> str:
    """The existing type of that name, in any case and with or without "occupations". Otherwise the name itself."""
    name = name.strip()
    for existing in types["job_type"].unique():
        if short_name(existing.casefold()) == short_name(name.casefold()):
            return str(existing)
    return name


def _publish(dataset: Dataset, tables: dict[str, pd.DataFrame], types: pd.DataFrame, description: str) -> Dataset:
    versions = dataset.meta.versions | {OWN_TYPES: description}
    meta = replace(dataset.meta, versions=versions)
    retyped = with_job_types(tables["items"], tables["titles"], types)
    return store.publish(dataset.name, meta, tables | retyped)


def _job_tables(dataset: Dataset) -> dict[str, pd.DataFrame]:
    if dataset.meta.study != "jobs":
        raise UserError(f"{dataset.name} belongs to the {dataset.meta.study} study, which has no job types.")
    return tables_to_change(dataset)
