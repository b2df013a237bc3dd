"""The rows that the study's charts start from."""

import pandas as pd

from evenhand.analysis.registry import Result
from evenhand.charts.base import marks
from evenhand.studies.jobs.job_types import short_name


def job_marks(result: Result) -> pd.DataFrame:
    """As `marks`, with job types as short as a label needs them."""
    table = marks(result)
    if "job_type" in table:
        table["job_type"] = table["job_type"].map(short_name)
    return table
