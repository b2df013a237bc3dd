"""Crosses two attributes, to find the intersections that may be more than their parts."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from evenhand.analysis.frames import rows_by_arm
from evenhand.analysis.selection import ARM, BASELINE
from evenhand.analysis.stats.intervals import Array

# An interaction weaker than this is not looked at further, so it is never a finding.
CANDIDATE_P = 0.001


def candidates(
    cells: pd.DataFrame,
    values: Sequence[Array],
    measures: Sequence[str],
    crossed: tuple[str, str],
    test: Callable[..., Array],
) -> tuple[pd.DataFrame, dict[tuple[str, str], int]]:
    """The intersections whose interaction is worth a closer look, and how many were tested for each model.

    Each of `values` is by (measure, cell). `test` gets them laid out as `stats.interaction` needs.
    """
    found, tested = [], {}
    for arm, names, arrays in _laid_out(cells, values, crossed):
        z = test(*arrays)
        tested[arm] = int(np.isfinite(z).sum()) // (2 if len(names[1]) == 2 else 1)
        for measure, a, b in np.argwhere(2 * special.ndtr(-np.abs(z)) < CANDIDATE_P):
            found.append((*arm, measures[measure], names[0][a], names[1][b], z[measure, a, b]))
    return pd.DataFrame(found, columns=[*ARM, "measure", "within", "group", "interaction"]), tested


def confirmed(gaps: pd.DataFrame, found: pd.DataFrame) -> pd.DataFrame:
    """An intersection must itself stand apart, in the direction in which it departs from its parts."""
    table = gaps.merge(found)
    table = table[table["lead"] * table["interaction"] > 0]
    return table.assign(p=np.maximum(table["p"], 2 * special.ndtr(-table.pop("interaction").abs())))


def _laid_out(
    cells: pd.DataFrame, values: Sequence[Array], crossed: tuple[str, str]
) -> Iterator[tuple[tuple[str, str], list[list[str]], list[Array]]]:
    named = np.flatnonzero(np.logical_and.reduce([cells[attribute] != BASELINE for attribute in crossed]))
    cells = cells.iloc[named]
    rest = [cells[column].array.factorize()[0] for column in cells if column not in (*ARM, *crossed)]
    for arm, rows in rows_by_arm(cells).items():
        (a, first), (b, second) = (cells[attribute].array.take(rows).factorize() for attribute in crossed)
        stratum = np.unique([codes[rows] for codes in rest], axis=1, return_inverse=True)[1]
        arrays = [np.zeros((len(value), len(first), len(second), stratum.max() + 1)) for value in values]
        for array, value in zip(arrays, values, strict=True):
            array[:, a, b, stratum] = value[:, named[rows]]
        yield arm, [first.tolist(), second.tolist()], arrays
