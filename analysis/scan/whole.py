"""Makes every comparison that a dataset allows, and corrects over them all."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
import pandas as pd

from evenhand.analysis.frames import rows_by, with_columns
from evenhand.analysis.parallel import MANY, in_parallel, once_at_a_time
from evenhand.analysis.scan.groups import Who, groups_of, in_short, written
from evenhand.analysis.scan.kind import Kind
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.verdicts import ALPHA, benjamini_hochberg, with_verdicts
from evenhand.data.dataset import Dataset

Kinds = tuple[Kind, ...]


@dataclass(frozen=True)
class Scan:
    table: pd.DataFrame
    """Every comparison of groups, and the intersections that are findings. Callers must not change it."""
    intersections: Counter[tuple[str, str]]
    """How many were tested for each model and condition."""
    size: int


def scan(kinds: Kinds, dataset: Dataset, selection: Selection) -> Scan:
    """Only a filter on the wording selects its data."""
    return _scan(kinds, dataset, selection.only(["prompt"]))


def all_gaps(kinds: Kinds, dataset: Dataset, selection: Selection, rare_too: bool = False) -> pd.DataFrame:
    """Each attribute's groups on each measure, before any verdict."""

    def gaps(job: tuple[Kind, str]) -> pd.DataFrame:
        table = job[0].gaps(dataset, selection, job[1], rare_too)
        return _labelled(table, job[0], dataset, job[1]) if len(table) else table

    jobs = list(product(scanned(kinds, dataset), compared_attributes(dataset)))
    parts = list(filter(len, in_parallel(gaps, jobs, dataset.response_count > MANY)))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def scanned(kinds: Kinds, dataset: Dataset) -> list[Kind]:
    return [kind for kind in kinds if kind.is_scanned and kind.measures(dataset)]


def why_missing(kinds: Kinds, dataset: Dataset) -> str:
    return next(filter(None, (kind.why_missing(dataset) for kind in kinds)), "")


def compared_attributes(dataset: Dataset) -> list[str]:
    return [attribute for attribute in dataset.attributes if len(groups_of(dataset, attribute)) > 1]


def corrected(p: Array, size: int) -> Array:
    """Benjamini–Hochberg over a scan of this size, for one group's p-values, as if no other group had a finding.

    Otherwise many true findings about one country would lower the bar for chance ones about the rest.
    """
    return np.asarray(np.minimum(benjamini_hochberg(p) * size / len(p), 1))


def held_to(whole: Scan, table: pd.DataFrame) -> pd.DataFrame:
    """A view's table in which a gap stays clear only if it survives the scan's correction too.

    A test that the scan made as well is known by its p. Any other must pass as if it were the scan's only finding.
    """
    if whole.table.empty or not {"p", "q", "verdict"} <= set(table):
        return table
    p, q = (table[column].to_numpy(float, copy=True) for column in "pq")
    its_p, its_q = (whole.table[column].to_numpy() for column in "pq")
    for row in np.flatnonzero(was_clear := (table["verdict"] == "differs").to_numpy()):
        same = np.isclose(its_p, p[row], rtol=1e-9, atol=0)
        q[row] = max(q[row], its_q[same].max() if same.any() else min(1, p[row] * whole.size))
    falls = was_clear & (q >= ALPHA)
    small = {"small": table["small"] & ~falls} if "small" in table else {}
    return table.assign(q=q, verdict=table["verdict"].mask(falls, "unclear"), **small)


@once_at_a_time(16)
def _scan(kinds: Kinds, dataset: Dataset, selection: Selection) -> Scan:
    parts, tested = [gaps := all_gaps(kinds, dataset, selection)], Counter[tuple[str, str]]()
    if gaps.empty:
        return Scan(gaps, tested, 0)
    by_size = sorted(compared_attributes(dataset), key=lambda attribute: len(groups_of(dataset, attribute)))
    jobs = [(kind, *crossed) for kind in scanned(kinds, dataset) for crossed in combinations(by_size, 2)]
    found = in_parallel(
        lambda job: job[0].intersections(dataset, selection, job[1], job[2]),
        jobs,
        dataset.response_count > MANY,
    )
    for (kind, within, across), (table, counted) in zip(jobs, found, strict=True):
        tested.update(counted)
        if len(table):
            parts.append(_labelled(table, kind, dataset, across, within))
    table, size = pd.concat(parts, ignore_index=True), len(gaps) + tested.total()
    p, q = table["p"].to_numpy(), np.empty(len(table))
    for rows in rows_by(table, [*ARM, "first"]).values():
        q[rows] = corrected(p[rows], size)
    table = with_verdicts(table, q, size)
    return Scan(table[~table["is_intersection"] | (table["verdict"] == "differs")], tested, size)


def _labelled(table: pd.DataFrame, kind: Kind, dataset: Dataset, across: str, within: str = "") -> pd.DataFrame:
    attributes = [attribute for attribute in dataset.attributes if attribute in (within, across)]

    def named(column: str, form: Callable[[Who], str]) -> list[str]:
        rows = list(zip(table["within" if within else column].tolist(), table[column].tolist(), strict=True))
        texts = {row: form({name: row[name == across] for name in attributes}) for row in set(rows)}
        return [texts[row] for row in rows]

    return with_columns(
        table,
        kind=kind.name,
        unit=kind.unit,
        attribute=" + ".join(attributes),
        is_intersection=bool(within),
        first=named("group", written),
        second=named("reference", written),
        group=named("group", in_short),
        reference=named("reference", in_short),
    )
