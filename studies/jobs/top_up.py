"""Keeps a dataset's own job types when its run gets more answers."""

from dataclasses import replace

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import counted
from evenhand.data.dataset import Dataset, Meta
from evenhand.studies.jobs.editing import FROM_LABOR_GROUPS
from evenhand.studies.jobs.job_types import OTHER, OWN_TYPES, TYPE_COLUMNS
from evenhand.studies.jobs.tables import with_job_types


def keep_edits(
    earlier: Dataset, meta: Meta, tables: dict[str, pd.DataFrame], progress: Progress
) -> tuple[Meta, dict[str, pd.DataFrame]]:
    description = earlier.meta.versions.get(OWN_TYPES)
    if description is None:
        return meta, tables
    known = earlier.query("FROM titles")
    titles = tables["titles"]
    new = titles[~titles["title"].isin(known["title"])]
    types = known
    if description.startswith(FROM_LABOR_GROUPS):
        types = pd.concat([known, new.assign(job_type=new["labor_group"].replace(_renamed_groups(known)))])
    elif not new.empty:
        progress(f"The fitted job types are kept. “{OTHER}” gets {counted(len(new), 'new title')} until you fit again.")
    retyped = with_job_types(tables["items"], titles, types[TYPE_COLUMNS])
    return replace(meta, versions=meta.versions | {OWN_TYPES: description}), tables | retyped


def _renamed_groups(titles: pd.DataFrame) -> dict[str, str]:
    """A labor group whose name no type has any more is now the type that has most of its titles."""
    gone = titles[~titles["labor_group"].isin(titles["job_type"])]
    return {str(group): types.mode().iloc[0] for group, types in gone.groupby("labor_group")["job_type"]}
