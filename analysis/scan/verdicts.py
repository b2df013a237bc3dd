"""Gives a view's comparisons the scan's verdicts, so that no chart says more than the findings do."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.comparisons import Pair
from evenhand.analysis.frames import records, rows_by
from evenhand.analysis.groups import OTHERS, Group
from evenhand.analysis.scan.keys import Key, keys_of
from evenhand.analysis.scan.whole import scan
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.verdicts import benjamini_hochberg, with_verdicts
from evenhand.analysis.view import Request
from evenhand.data.dataset import Dataset

CORRECTED = "A gap is called clear only if it survives a correction for every comparison in the dataset."


def judge(request: Request, rows: pd.DataFrame, keys: Sequence[Key]) -> pd.DataFrame:
    """Adds `q`, `verdict`, `small` and `more_needed`. There is a key for each row.

    A comparison that the scan made gets the scan's q. Any other gets the q that it would have if it were added to the
    scan, and never less than its q among these rows.
    """
    dataset = request.dataset
    if dataset.is_published:
        return with_verdicts(rows)
    wordings = request.selection.only(["prompt"])
    size = scan(dataset, wordings).size
    known = _q_by_key(dataset, wordings)
    families = _p_by_group(dataset, wordings)
    p = rows["p"].to_numpy(float)
    q = benjamini_hochberg(p)
    has_others = False
    for place in np.flatnonzero(~np.isnan(p)).tolist():
        key = keys[place]
        if key in known:
            q[place] = known[key]
        else:
            has_others = True
            family = families.get((key.model, key.condition, key.first))
            if family is None:
                family = families.get((key.model, key.condition, key.second), np.zeros(0))
            q[place] = max(q[place], _q_if_added(p[place], family, size))
    if has_others:
        size = max(size, len(rows))
    return with_verdicts(rows, q, size)


def judge_pairs(request: Request, rows: pd.DataFrame, outcome: str, pair: Pair) -> pd.DataFrame:
    """For rows of `share_gaps` or `amount_gaps`."""
    keys = keys_of(request.dataset, rows, request.selection, outcome, pair.attribute, pair.group, pair.reference)
    return judge(request, rows, keys)


def judge_groups(
    request: Request, rows: pd.DataFrame, outcome: str, attribute: str, reference: str | None = None
) -> pd.DataFrame:
    """For rows of `shares_against_others` or `amounts_against_others`."""
    narrowed = request.selection.without([attribute])
    keys = keys_of(request.dataset, rows, narrowed, outcome, attribute, reference=reference or OTHERS)
    return judge(request, rows, keys)


def _q_if_added(p: float, family: Array, size: int) -> float:
    """As `corrected` would give it, among a group's sorted p-values."""
    below = int(np.searchsorted(family, p, "right"))
    from_here = np.append(p, family[below:])
    ranks = np.arange(below + 1, len(family) + 2)
    return min(float((from_here * (size + 1) / ranks).min()), 1)


@cached(16)
def _q_by_key(dataset: Dataset, wordings: Selection) -> dict[Key, float]:
    table = scan(dataset, wordings).table
    known: dict[Key, float] = {}
    if table.empty:
        return known
    for row in records(table[[*ARM, "kind", "measure", "first", "second", "q"]]):
        key = Key(row["model"], row["condition"], row["kind"], row["measure"], row["first"], row["second"])
        known[key] = row["q"]
        known[key.reversed()] = row["q"]
    return known


@cached(16)
def _p_by_group(dataset: Dataset, wordings: Selection) -> dict[tuple[str, str, Group], Array]:
    table = scan(dataset, wordings).table
    if table.empty:
        return {}
    p = table["p"].to_numpy()
    return {family: np.sort(p[rows]) for family, rows in rows_by(table, [*ARM, "first"]).items()}
