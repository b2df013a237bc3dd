"""The cells that a selection picks. A cell is one combination of a dataset's dimensions."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from evenhand.analysis import coded
from evenhand.analysis.selection import Selection
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset


@lru_cache(maxsize=64)
def chosen_cells(dataset: Dataset, selection: Selection) -> Array:
    cells = coded.answers(dataset).cells
    return np.asarray(selection.apply(cells.reset_index(names="_place"))["_place"])


@lru_cache(maxsize=64)
def statuses(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    """For each cell, its number of responses in each status."""
    return coded.answers(dataset).cells.iloc[chosen_cells(dataset, selection)].reset_index(drop=True)


def grouped(dataset: Dataset, selection: Selection, by: Sequence[str]) -> tuple[Array, pd.DataFrame]:
    """For every cell its group, or −1 if it is not chosen; and the groups, sorted."""
    cells, group = statuses(dataset, selection)[list(by)], np.full(len(coded.answers(dataset).cells), -1)
    group[chosen_cells(dataset, selection)] = cells.groupby(list(by)).ngroup()
    return group, cells.drop_duplicates().sort_values(list(by), ignore_index=True)
