"""The two ways in which titles are grouped."""

from pathlib import Path

import pandas as pd

OTHER = "Other"
# A dataset's own types, and the labor table's major groups. Until it has types of its own, the first is the second.
GROUPINGS = ("job_type", "labor_group")
# The entry of a dataset's `versions` that says how its own types were made.
OWN_TYPES = "job_types"
TYPE_COLUMNS = ["title", "job_type", "x", "y"]


def read_types(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, keep_default_na=False, na_values={"x": [""], "y": [""]})


def short_name(job_type: str) -> str:
    """The Bureau ends every group's title in "occupations", which a label can do without."""
    return job_type.removesuffix(" occupations")


def jobs_in(job_type: str) -> str:
    """The type's jobs, in the words of a sentence."""
    if job_type == OTHER:
        return "jobs of no clear type"
    return f"“{short_name(job_type)}” jobs"
