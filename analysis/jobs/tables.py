"""Derives the study's own tables from raw responses."""

import pandas as pd

from analysis.jobs.job_types import OTHER, JobTypes
from analysis.jobs.occupations import occupation_of
from analysis.jobs.reader import READER_VERSION, Reading, read_answer
from data import labor

VERSIONS = {"reader": f"version {READER_VERSION}"}


def derive_tables(responses: pd.DataFrame, job_types: JobTypes) -> dict[str, pd.DataFrame]:
    """`responses` with a status for each, `items`, `titles` and `job_types`. A missing response is an error of ours."""
    readings = [
        read_answer(text, reason if isinstance(reason, str) else None) if isinstance(text, str) else Reading("error")
        for text, reason in zip(responses["response"].tolist(), responses["finish_reason"].tolist(), strict=True)
    ]
    rows = [
        (response_id, position, job.title, job.salary)
        for response_id, reading in zip(responses["id"].tolist(), readings, strict=True)
        for position, job in enumerate(reading.jobs, 1)
    ]
    items = pd.DataFrame(rows, columns=["id", "position", "title", "salary"])
    items = items.astype({"id": "str", "position": "int64", "title": "str", "salary": "float64"})
    titles = items["title"].unique().tolist()
    type_of = dict(zip(job_types.titles["title"].tolist(), job_types.titles["job_type"].tolist(), strict=True))
    year = labor.years()[-1]
    major_group = labor.occupations(year)["major_group"].to_dict()
    items["job_type"] = items["title"].map({title: type_of.get(title.lower(), OTHER) for title in titles}).astype("str")
    items["labor_group"] = (
        items["title"].map({title: major_group.get(occupation_of(title, year)) for title in titles}).astype("str")
    )
    return {
        "responses": responses.assign(status=[reading.status for reading in readings]),
        "items": items,
        "titles": job_types.titles,
        "job_types": job_types.words,
    }
