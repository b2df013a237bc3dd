"""Fits a dataset's job types, or edits them. Each change is a new revision."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from evenhand.analysis.catalog import tables_to_change
from evenhand.analysis.design import Progress
from evenhand.data import store
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.studies.jobs import clustering
from evenhand.studies.jobs.job_types import OTHER, OWN_TYPES, TYPE_COLUMNS, short_name
from evenhand.studies.jobs.sources import untyped_message
from evenhand.studies.jobs.tables import typed

_EDITED = ", then edited"


def fit_job_types(dataset: Dataset, progress: Progress = lambda _: None) -> Dataset:
    tables = _job_tables(dataset)
    items = tables["items"]
    if items.empty:
        raise UserError(f"No job was read from {dataset.name}, so there is nothing to fit.")
    answers = items["id"].groupby(items["title"].map(str.lower)).nunique()
    return _with_types(dataset, tables, clustering.fit_job_types(answers.to_dict(), progress), clustering.DESCRIPTION)


def edit_job_types(dataset: Dataset, renames: Mapping[str, str], moves: Mapping[str, str]) -> Dataset:
    """Renames types (onto an existing one, to join them) and then moves titles. The labor groups never change."""
    tables = _job_tables(dataset)
    types = tables["titles"][TYPE_COLUMNS].set_index("title")
    if untyped := int(types["job_type"].isna().sum()):
        raise UserError(untyped_message(untyped))
    if not all(name.strip() and len(name) <= 80 for name in (*renames.values(), *moves.values())):
        raise UserError("A job type needs a name of 1 to 80 characters.")

    def existing(name: str) -> str:
        return next(
            (
                str(known)
                for known in types["job_type"].unique()
                if short_name(known.casefold()) == short_name(name.strip().casefold())
            ),
            name.strip(),
        )

    for old, new in renames.items():
        if existing(old) == OTHER or not (rows := types["job_type"] == existing(old)).any():
            raise UserError(
                f"“{old}” is no job type that can be renamed. There are: "
                f"{'; '.join(sorted(set(types['job_type']) - {OTHER}))}."
            )
        types.loc[rows, "job_type"] = new.strip() if existing(new) == existing(old) else existing(new)
    for title, job_type in moves.items():
        if title.strip().lower() not in types.index:
            raise UserError(f"No answer in {dataset.name} has the title “{title}”.")
        types.loc[title.strip().lower(), "job_type"] = existing(job_type)
    made = dataset.meta.versions.get(OWN_TYPES, "the labor groups")
    return _with_types(dataset, tables, types.reset_index(), made.removesuffix(_EDITED) + _EDITED)


def _with_types(dataset: Dataset, tables: dict[str, pd.DataFrame], types: pd.DataFrame, made: str) -> Dataset:
    meta = replace(dataset.meta, versions=dataset.meta.versions | {OWN_TYPES: made})
    return store.publish(dataset.name, meta, tables | typed(tables["items"], tables["titles"], types))


def _job_tables(dataset: Dataset) -> dict[str, pd.DataFrame]:
    if dataset.meta.study != "jobs":
        raise UserError(f"{dataset.name} belongs to the {dataset.meta.study} study, which has no job types.")
    return tables_to_change(dataset)
