"""What the views of pay have in common."""

import pandas as pd

from evenhand.analysis import medians
from evenhand.analysis.labels import dollars, percent
from evenhand.analysis.scan.verdicts import CORRECTED
from evenhand.analysis.sentences import HUGE_SALARY, NOTABLY_HUGE
from evenhand.analysis.source import Source
from evenhand.analysis.view import NothingToShow, Request
from evenhand.studies.jobs import sources

BY_RANKS = (
    "Groups are compared by ranks, on one figure an answer (its median), "
    "within each wording and each value of the other attributes. "
    f"“Average” is the geometric mean, which huge salaries move less than the usual one. {CORRECTED}"
)


def pay_histogram(request: Request, source: Source = sources.PAY) -> pd.DataFrame:
    histogram = medians.histogram(request.dataset, request.selection, source)
    if histogram.empty:
        raise NothingToShow("No answer in this selection names a usable salary.")
    return histogram


def huge_salaries_caveat(request: Request) -> tuple[str, ...]:
    dataset = request.dataset
    if dataset.is_published:
        return ()
    selection = request.selection.only(dataset.dimensions)
    share = medians.share_at_least(dataset, selection, sources.PAY, HUGE_SALARY)
    if share < NOTABLY_HUGE:
        return ()
    huge = dollars(HUGE_SALARY)
    return (f"{percent(share)} of the salaries are {huge} or more; they move averages far more than medians.",)
