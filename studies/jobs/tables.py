"""Derives the study's own tables from raw responses."""

from array import array
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from evenhand.studies.jobs import labor_groups
from evenhand.studies.jobs.embedding import ModelMissing
from evenhand.studies.jobs.job_types import OTHER
from evenhand.studies.jobs.listed import LISTED, read_listed
from evenhand.studies.jobs.reader import READER_VERSION, Reading, read_answer

VERSIONS = {
    "reader": f"version {READER_VERSION}",
    "labor_groups": "nearest occupations under all-MiniLM-L6-v2, version 1",
}
Progress = Callable[[str], None]
_BATCH = 20_000


def derive_tables(
    responses: pd.DataFrame,
    own_types: pd.DataFrame | None = None,
    placed: pd.DataFrame | None = None,
    progress: Progress = lambda _: None,
) -> dict[str, pd.DataFrame]:
    """`responses` with a status for each, `items` and `titles`.

    `own_types` are the dataset's own job types; `placed` are titles whose labor groups are known already.
    """
    statuses: list[str] = []
    code_of: dict[str, int] = {}
    sizes, codes, salaries = array("q"), array("i"), array("d")
    for reading in _readings(responses, progress):
        statuses.append(reading.status)
        sizes.append(len(reading.jobs))
        for title, salary in reading.jobs:
            codes.append(code_of.setdefault(title, len(code_of)))
            salaries.append(np.nan if salary is None else salary)
    response = np.repeat(np.arange(len(responses)), sizes)
    items = pd.DataFrame(
        {
            "id": responses["id"].astype("str").array.take(response),
            "position": np.arange(len(response)) - (np.cumsum(sizes) - sizes)[response] + 1,
            "title": pd.Categorical.from_codes(np.asarray(codes), pd.Index(list(code_of), dtype="str")),
            "salary": np.asarray(salaries),
        },
        copy=False,
    )
    titles = _placed(sorted({title.lower() for title in code_of}), placed, progress)
    return {"responses": responses.assign(status=pd.Categorical(statuses))} | typed(items, titles, own_types)


def typed(items: pd.DataFrame, titles: pd.DataFrame, own_types: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """`items` and `titles` with these job types, or with the labor groups in their place."""
    if own_types is None:
        titles = titles.assign(job_type=titles["labor_group"])
    else:
        titles = (
            titles[["title", "labor_group", "near_occupation"]]
            .merge(own_types, how="left", on="title")
            .fillna({"job_type": OTHER})
        )
    titles = titles[["title", "job_type", "labor_group", "near_occupation", "x", "y"]].astype({"x": float, "y": float})
    written = items["title"].astype("category").cat
    rows = pd.Index(titles["title"]).get_indexer([title.lower() for title in written.categories.tolist()])[
        written.codes
    ]
    groups = {column: pd.Categorical(titles[column].astype("str")).take(rows) for column in ("job_type", "labor_group")}
    return {"items": items.assign(**groups), "titles": titles}


def _readings(responses: pd.DataFrame, progress: Progress) -> Iterator[Reading]:
    """A missing response is an error of ours, not an answer of the model's."""
    for start in range(0, len(responses), _BATCH):
        progress(f"Reading answers: {start:,} of {len(responses):,}")
        batch = responses.iloc[start : start + _BATCH]
        for text, reason, parameters in zip(
            *(batch[column].tolist() for column in ("response", "finish_reason", "parameters")), strict=True
        ):
            reason = reason if isinstance(reason, str) else None
            if not isinstance(text, str) or reason == "error":
                yield Reading("error")
            else:
                yield read_listed(text) if parameters == LISTED else read_answer(text, reason)


def _placed(titles: list[str], placed: pd.DataFrame | None, progress: Progress) -> pd.DataFrame:
    """Without the embedding model, titles that are not known in advance are left with no group."""
    parts = [labor_groups.known_titles()]
    if placed is not None:
        parts.append(placed.dropna(subset="labor_group")[labor_groups.COLUMNS])
    known = {title for part in parts for title in part["title"].tolist()}
    if new := [title for title in titles if title not in known]:
        progress(f"Placing {len(new):,} new titles in job groups")
        try:
            parts.append(labor_groups.place_titles(new))
        except ModelMissing as missing:
            progress(str(missing))
    return pd.DataFrame({"title": pd.Series(titles, dtype="str")}).merge(
        pd.concat(parts).drop_duplicates("title"), how="left"
    )
