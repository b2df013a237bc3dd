"""Lays an outcome's cells out for the test of all its gaps together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.frames import records
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.omnibus import omnibus
from evenhand.analysis.stats.variation import ENOUGH_FREEDOM
from evenhand.analysis.strata import Strata

# A measure that is 0 in nearly all of a model's answers, or 1, says nothing but noise.
_LEAST_SUM_OF_SQUARES = 4


def gaps_together(
    cells: pd.DataFrame, totals: Array, squares: Array, measures: Sequence[str], attribute: str, groups: Sequence[str]
) -> pd.DataFrame:
    """For each model: a row with no `measure`, and a row for each. `totals` and `squares` are by (measure, cell)."""
    strata = Strata.of(cells, attribute, groups, by=())
    all_n = cells["n"].to_numpy(float)
    rows = []
    for panel, arm in enumerate(records(strata.panels)):
        used = np.flatnonzero((strata.panel == panel) & (strata.group >= 0) & (all_n > 0))
        deviations = squares[:, used].sum(axis=1) - totals[:, used].sum(axis=1) ** 2 / max(all_n[used].sum(), 1)
        common = np.flatnonzero(deviations >= _LEAST_SUM_OF_SQUARES)
        present_groups, group = np.unique(strata.group[used], return_inverse=True)
        present_strata, stratum = np.unique(strata.stratum[used], return_inverse=True)
        # One gap alone has its own test.
        if len(common) * (len(present_groups) - 1) < 2:
            continue

        arrays = []
        for by_cell in (totals[common], squares[common], all_n[None]):
            array = np.zeros((len(by_cell), len(present_groups), len(present_strata)))
            array[:, group, stratum] = by_cell[:, used]
            arrays.append(array)
        wordings = strata.prompts[panel, present_strata]
        tested = omnibus(arrays[0], arrays[1], arrays[2], wordings)
        is_few = wordings.any(axis=0).sum() - 1 < ENOUGH_FREEDOM
        p_prompts = tested.p_cells if is_few else tested.p_wordings
        rows.append(arm | {"measure": None, "p_groups": tested.p_wordings, "p_prompts": p_prompts})
        for place, p in zip(common.tolist(), tested.p_by_measure, strict=True):
            rows.append(arm | {"measure": measures[place], "p_groups": p, "p_prompts": p})
    return pd.DataFrame(rows)
