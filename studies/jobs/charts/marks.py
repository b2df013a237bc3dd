"""The rows and labels that the study's charts start from. Job types are as short as a label needs them."""

import pandas as pd

from evenhand.analysis.result import Result
from evenhand.charts.base import marks
from evenhand.studies.jobs.job_types import short_name
from evenhand.studies.jobs.sources import job_type_names


def job_marks(result: Result) -> pd.DataFrame:
    table = marks(result)
    if "job_type" in table:
        table["job_type"] = table["job_type"].map(short_name)
    return table


def job_type_labels(result: Result) -> list[str]:
    """Of all the types of the chosen grouping, in their order."""
    names = job_type_names(result.request.dataset, result.request["grouping"])
    return [short_name(name) for name in names]
