"""What kinds of measure share in comparing an attribute's groups, and in crossing two attributes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from evenhand.analysis.frames import rows_by_arm
from evenhand.analysis.scan.groups import OTHERS
from evenhand.analysis.scan.kind import CANDIDATE_P
from evenhand.analysis.selection import ARM, BASELINE
from evenhand.analysis.stats.intervals import Array


def named_sides(table: pd.DataFrame, attribute: str, groups: Sequence[str]) -> pd.DataFrame:
    """Rows of each group against the others get `group` and `reference`. Of two groups, one row says it all."""
    table = table[table["p"].notna()].rename(columns={attribute: "group"})
    if len(groups) > 2:
        return table.assign(reference=OTHERS)
    return table[table["group"] == groups[0]].assign(reference=groups[1])


def left_out_of(table: pd.DataFrame, attribute: str, group: str) -> list[str]:
    names = "".join(table["left_out"][table[attribute] == group])
    return [value for value in table[attribute].unique() if f", {value}, " in f", {names}, "]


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
