"""Makes every comparison of groups that a dataset allows, and corrects over them all."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached, stored
from evenhand.analysis.engine import comparer_for
from evenhand.analysis.engine.base import TestCounts
from evenhand.analysis.frames import row_tuples, rows_by, with_columns
from evenhand.analysis.groups import Group, groups_of
from evenhand.analysis.outcomes import Outcome
from evenhand.analysis.parallel import in_parallel
from evenhand.analysis.selection import ARM, Arm, Selection
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.verdicts import benjamini_hochberg, with_verdicts
from evenhand.analysis.study import study_of
from evenhand.data.dataset import Dataset


@dataclass(frozen=True)
class Scan:
    table: pd.DataFrame
    """Every comparison of groups, and the intersections that are findings. `first` and `second` hold each a `Group`."""
    intersections: TestCounts
    size: int
    """All the tests that were made."""


def scan(dataset: Dataset, selection: Selection) -> Scan:
    """Only a filter on the wording selects its data."""
    wordings = selection.only(["prompt"])
    if set(wordings.get("prompt")) == set(dataset.values["prompt"]):
        wordings = Selection()
    return _scan(dataset, wordings)


def scanned_outcomes(dataset: Dataset) -> list[Outcome]:
    return [outcome for outcome in study_of(dataset).all_outcomes if outcome.is_scanned and outcome.measures(dataset)]


def why_missing(dataset: Dataset) -> str:
    for outcome in study_of(dataset).outcomes:
        reason = outcome.why_missing(dataset)
        if reason:
            return reason
    return ""


def all_gaps(dataset: Dataset, outcomes: list[Outcome], selection: Selection, rare_too: bool = False) -> pd.DataFrame:
    """Each attribute's groups on each measure, before any verdict."""

    def gaps(task: tuple[Outcome, str]) -> pd.DataFrame:
        outcome, attribute = task
        table = comparer_for(dataset, outcome).gaps(selection, attribute, rare_too)
        if table.empty:
            return table
        return with_columns(table, kind=outcome.name, across=attribute, crossed_with="", within="")

    tasks = []
    for outcome in outcomes:
        for attribute in _attributes(dataset, outcome):
            tasks.append((outcome, attribute))
    return _stacked(in_parallel(gaps, tasks, dataset.response_count))


def with_groups(dataset: Dataset, table: pd.DataFrame) -> pd.DataFrame:
    """Adds `first` and `second`, the two `Group`s that each row compares."""
    sides = {}
    for side, column in (("first", "group"), ("second", "reference")):
        groups = np.empty(len(table), dtype=object)
        for key, rows in rows_by(table, ["crossed_with", "within", "across", column]).items():
            crossed_with, within, across, value = key
            groups[rows] = Group.of(dataset, {crossed_with: within, across: value})
        sides[side] = groups
    return with_columns(table, **sides)


def corrected(p: Array, size: int) -> Array:
    """Benjamini–Hochberg over a scan of this size, for one group's p-values, as if no other group had a finding.

    Otherwise many true findings about one country would lower the bar for chance ones about the rest.
    """
    return np.asarray(np.minimum(benjamini_hochberg(p) * size / len(p), 1))


@cached(16)
def _scan(dataset: Dataset, selection: Selection) -> Scan:
    # There are too many sets of several wordings to keep each on disk.
    test = stored(_tests) if len(selection.get("prompt")) <= 1 else _tests
    table = test(dataset, selection)
    if table.empty:
        return Scan(pd.DataFrame(), {}, 0)
    intersections = table.groupby(ARM)["intersections_tested"].first().to_dict()
    is_crossed = table["crossed_with"] != ""
    size = int((~is_crossed).sum()) + sum(intersections.values())

    table = with_groups(dataset, table)
    p = table["p"].to_numpy()
    q = np.empty(len(table))
    for rows in rows_by(table, [*ARM, "first"]).values():
        q[rows] = corrected(p[rows], size)
    table = with_verdicts(table, q, size)
    return Scan(table[~is_crossed | (table["verdict"] == "differs")], intersections, size)


def _tests(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    """The gaps and the likely intersections. Each row has its model's number of `intersections_tested`."""
    outcomes = scanned_outcomes(dataset)
    gaps = all_gaps(dataset, outcomes, selection)
    if gaps.empty:
        return gaps

    def intersections(task: tuple[Outcome, str, str]) -> tuple[pd.DataFrame, TestCounts]:
        outcome, within, across = task
        table, tests = comparer_for(dataset, outcome).intersections(selection, within, across)
        return table.assign(kind=outcome.name, across=across, crossed_with=within), tests

    tasks = []
    for outcome in outcomes:
        by_size = sorted(_attributes(dataset, outcome), key=lambda attribute: len(groups_of(dataset, attribute)))
        for within, across in combinations(by_size, 2):
            tasks.append((outcome, within, across))
    parts = [gaps]
    tested = Counter[Arm]()
    for part, tests in in_parallel(intersections, tasks, dataset.response_count):
        parts.append(part)
        tested.update(tests)
    table = _stacked(parts)
    return with_columns(table, intersections_tested=[tested[arm] for arm in row_tuples(table, ARM)])


def _attributes(dataset: Dataset, outcome: Outcome) -> list[str]:
    """Those on which the outcome has groups to compare."""
    layout = outcome.layout
    attributes = layout.attributes or dataset.attributes
    return [attribute for attribute in attributes if len(layout.groups(dataset, attribute)) > 1]


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [table for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()
