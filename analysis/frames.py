"""Steps on tables that a scan repeats so often that pandas's own forms of them would take most of its time."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from evenhand.analysis.selection import ARM
from evenhand.analysis.stats.intervals import Array


def with_columns(table: pd.DataFrame, /, **columns: object) -> pd.DataFrame:
    """As `assign`, for many columns."""
    if any(name in table for name in columns):
        return pd.DataFrame({name: values.array for name, values in table.items()} | columns, index=table.index)
    return pd.concat([table, pd.DataFrame(columns, index=table.index)], axis=1)


def rows_by(table: pd.DataFrame, columns: Sequence[str]) -> dict[Any, Array]:
    """The positions of each combination's rows, in order of first appearance."""
    found = defaultdict(list)
    for place, key in enumerate(zip(*(table[column].tolist() for column in columns), strict=True)):
        found[key].append(place)
    return {key: np.array(places) for key, places in found.items()}


def rows_by_arm(table: pd.DataFrame) -> dict[tuple[str, str], Array]:
    return rows_by(table, ARM)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    names = table.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in zip(*(table[name].tolist() for name in names), strict=True)]
