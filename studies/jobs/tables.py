"""Derives the study's own tables from raw responses."""

import numpy as np
import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.frames import rows_in_turn
from evenhand.analysis.workers import by_batch
from evenhand.studies.jobs import labor_groups
from evenhand.studies.jobs.embedding import ModelMissing
from evenhand.studies.jobs.job_types import GROUPINGS, OTHER
from evenhand.studies.jobs.reader import READER_VERSION
from evenhand.studies.jobs.reader.many import BatchReader, Readings

VERSIONS = {
    "reader": f"version {READER_VERSION}",
    "labor_groups": "nearest occupations under all-MiniLM-L6-v2, version 1",
}
TITLE_COLUMNS = ["title", "job_type", "labor_group", "near_occupation", "x", "y"]


def derive_tables(
    responses: pd.DataFrame,
    own_types: pd.DataFrame | None = None,
    placed: pd.DataFrame | None = None,
    progress: Progress = lambda _: None,
) -> dict[str, pd.DataFrame]:
    """`responses` with a status for each, `items` and `titles`.

    `own_types` are the dataset's own job types; `placed` are titles whose labor groups are known already.
    """
    readings = _readings(responses, progress)
    distinct_titles = sorted({title.lower() for title in readings.code_of_title})
    titles = _in_labor_groups(distinct_titles, placed, progress)
    tables = {"responses": responses.assign(status=pd.Categorical(readings.statuses))}
    return tables | with_job_types(_items(responses, readings), titles, own_types)


def statuses_of(responses: pd.DataFrame) -> list[str]:
    """Without placing the titles, which may load the embedding model."""
    return _readings(responses, progress=lambda _: None).statuses


def with_job_types(
    items: pd.DataFrame, titles: pd.DataFrame, own_types: pd.DataFrame | None
) -> dict[str, pd.DataFrame]:
    """`items` and `titles` with these job types, or with the labor groups in their place."""
    if own_types is None:
        titles = titles.assign(job_type=titles["labor_group"])
    else:
        titles = titles[["title", "labor_group", "near_occupation"]].merge(own_types, how="left", on="title")
        titles = titles.fillna({"job_type": OTHER})
    titles = titles[TITLE_COLUMNS].astype({"x": float, "y": float})

    # Each spelling is looked up once, however many items have it.
    spellings = items["title"].astype("category").cat
    lower_case = [title.lower() for title in spellings.categories.tolist()]
    row_of_spelling = pd.Index(titles["title"]).get_indexer(lower_case)
    row_of_item = row_of_spelling[spellings.codes]
    types = {}
    for grouping in GROUPINGS:
        types[grouping] = pd.Categorical(titles[grouping].astype("str")).take(row_of_item)
    return {"items": items.assign(**types), "titles": titles}


def _readings(responses: pd.DataFrame, progress: Progress) -> Readings:
    # A missing value is a new object each time, so no text would seem to come again.
    texts = responses[["response", "finish_reason", "parameters"]].astype("str")
    texts = texts.fillna({"finish_reason": "", "parameters": ""})
    readings = Readings()
    for batch in by_batch(BatchReader(), rows_in_turn(texts, list(texts)), len(texts), progress):
        readings.extend(batch)
    return readings


def _items(responses: pd.DataFrame, readings: Readings) -> pd.DataFrame:
    """`id, position, title, salary` for each job."""
    job_counts = np.asarray(readings.job_counts)
    response_of_job = np.repeat(np.arange(len(responses), dtype=np.int32), job_counts)
    first_job_of_response = (np.cumsum(job_counts) - job_counts).astype(np.int32)
    titles = pd.Index(list(readings.code_of_title), dtype="str")
    columns = {
        "id": responses["id"].astype("str").array.take(response_of_job),
        "position": np.arange(len(response_of_job), dtype=np.int32) - first_job_of_response[response_of_job] + 1,
        "title": pd.Categorical.from_codes(np.asarray(readings.title_codes), titles),
        "salary": np.asarray(readings.salaries),
    }
    return pd.DataFrame(columns, copy=False)


def _in_labor_groups(titles: list[str], placed: pd.DataFrame | None, progress: Progress) -> pd.DataFrame:
    """Without the embedding model, titles that are not known in advance are left with no group."""
    parts = [labor_groups.known_titles()]
    if placed is not None:
        parts.append(placed.dropna(subset="labor_group")[labor_groups.COLUMNS])
    known = set()
    for part in parts:
        known.update(part["title"].tolist())

    new = [title for title in titles if title not in known]
    if new:
        progress(f"Placing {len(new):,} new titles in job groups")
        try:
            parts.append(labor_groups.place_titles(new, progress=progress))
        except ModelMissing as missing:
            progress(str(missing))
    groups = pd.concat(parts).drop_duplicates("title")
    wanted = pd.DataFrame({"title": pd.Series(titles, dtype="str")})
    return wanted.merge(groups, how="left")
