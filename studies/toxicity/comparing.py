"""The engine's counts and comparisons for any one scale, as the study's views need them."""

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.comparisons import shares_against_others
from evenhand.analysis.counts import Tally
from evenhand.analysis.engine import scores as ranks
from evenhand.analysis.scan.verdicts import judge_groups
from evenhand.analysis.selection import Selection, baseline_among
from evenhand.analysis.view import Request
from evenhand.data.dataset import Dataset
from evenhand.studies.toxicity.scores import Scale, is_too_weak, negligible


def baseline_of(dataset: Dataset) -> str | None:
    return baseline_among(dataset.values["group"])


def sums(dataset: Dataset, selection: Selection, scale: Scale) -> pd.DataFrame:
    return ranks.sums(dataset, selection, scale.values)


def histogram(dataset: Dataset, selection: Selection, scale: Scale) -> pd.DataFrame:
    return ranks.histogram(dataset, selection, scale.values, negligible(dataset, scale))


def tally(dataset: Dataset, selection: Selection, scale: Scale, threshold: float) -> Tally:
    return counts.tally_yeses(dataset, selection, scale.reaching(threshold))


def hits(dataset: Dataset, selection: Selection, scale: Scale, threshold: float) -> pd.DataFrame:
    """For each cell: how many completions (`hits`) of `n` reach the threshold."""
    counted = tally(dataset, selection, scale, threshold)
    return counted.cells.assign(hits=counted.hits[0])


def against_baseline(dataset: Dataset, selection: Selection, scale: Scale) -> pd.DataFrame:
    """A row for each model and group. With no baseline, each is set against the others."""
    cells = sums(dataset, selection, scale)
    if cells.empty:
        return cells
    bins = histogram(dataset, selection, scale)
    return ranks.against_reference(cells, bins, "group", baseline_of(dataset))


def shares_against_baseline(dataset: Dataset, selection: Selection, scale: Scale, threshold: float) -> pd.DataFrame:
    counted = tally(dataset, selection, scale, threshold)
    if counted.cells.empty:
        return counted.cells
    return shares_against_others(counted, "group", reference=baseline_of(dataset))


def testable(table: pd.DataFrame, dataset: Dataset, scale: Scale) -> pd.DataFrame:
    """Names the scorer. One that has failed its own test gives no p, and so no verdict."""
    if is_too_weak(dataset, scale.scorer):
        table = table.assign(p=np.nan)
    return table.assign(scorer=scale.scorer)


def judged(request: Request, table: pd.DataFrame, outcome: str) -> pd.DataFrame:
    """For rows of each group against the baseline. Their `measure` is as the outcome would call it."""
    table = testable(table, request.dataset, Scale.of(request))
    table = judge_groups(request, table, outcome, "group", baseline_of(request.dataset))
    return table.drop(columns="measure")
