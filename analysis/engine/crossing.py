"""Crosses two attributes, to find the intersections that may be more than their parts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.frames import rows_by_arm
from evenhand.analysis.selection import ARM, Arm
from evenhand.analysis.stats.intervals import Array, two_sided_p
from evenhand.analysis.unknowns import NO_GROUP

# An interaction weaker than this is not looked at further, so it is never a finding.
CANDIDATE_P = 0.001


@dataclass(frozen=True)
class _Crossed:
    """One model's values, laid out as `stats.interaction` needs."""

    arm: Arm
    within_groups: list[str]
    across_groups: list[str]
    arrays: list[Array]
    """Each is by (measure, group of `within`, group of `across`, stratum)."""


def candidates(
    cells: pd.DataFrame,
    values: Sequence[Array],
    measures: Sequence[str],
    within: str,
    across: str,
    test: Callable[..., Array],
) -> tuple[pd.DataFrame, dict[Arm, int]]:
    """The intersections whose interaction is worth a closer look, and how many were tested for each model.

    Each of `values` is by (measure, cell). `test` gets them laid out as `stats.interaction` needs.
    """
    found = []
    tested = {}
    for crossed in _crossed_by_arm(cells, values, within, across):
        z = test(*crossed.arrays)
        tested[crossed.arm] = int(np.isfinite(z).sum())
        if len(crossed.across_groups) == 2:
            # The two groups' tests mirror each other.
            tested[crossed.arm] //= 2
        for measure, a, b in np.argwhere(two_sided_p(z) < CANDIDATE_P):
            names = (measures[measure], crossed.within_groups[a], crossed.across_groups[b])
            found.append((*crossed.arm, *names, z[measure, a, b]))
    return pd.DataFrame(found, columns=[*ARM, "measure", "within", "group", "interaction"]), tested


def confirmed(gaps: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """An intersection must itself stand apart, in the direction in which it departs from its parts."""
    table = gaps.merge(found)
    return table[table["lead"] * table["interaction"] > 0]


def _crossed_by_arm(cells: pd.DataFrame, values: Sequence[Array], within: str, across: str) -> Iterator[_Crossed]:
    names_both = ~cells[within].isin(NO_GROUP) & ~cells[across].isin(NO_GROUP)
    named = np.flatnonzero(names_both)
    cells = cells.iloc[named]
    held_equal = [column for column in cells if column not in (*ARM, within, across)]
    held_codes = np.array([cells[column].array.factorize()[0] for column in held_equal])

    for arm, rows in rows_by_arm(cells).items():
        within_codes, within_groups = cells[within].array.take(rows).factorize()
        across_codes, across_groups = cells[across].array.take(rows).factorize()
        _, stratum = np.unique(held_codes[:, rows], axis=1, return_inverse=True)
        arrays = []
        for by_cell in values:
            array = np.zeros((len(by_cell), len(within_groups), len(across_groups), stratum.max() + 1))
            array[:, within_codes, across_codes, stratum] = by_cell[:, named[rows]]
            arrays.append(array)
        yield _Crossed(arm, within_groups.tolist(), across_groups.tolist(), arrays)
