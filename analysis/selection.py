"""Which answers a user has chosen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import quote

# Models and conditions are never pooled: every row of every view belongs to one of each.
ARM = ["model", "condition"]
# One model under one condition.
Arm = tuple[str, str]
# The value of an attribute whose prompt names nobody. Its wording differs, so it is no group among the others.
BASELINE = "Baseline"
PLAIN_GROUPS = ("person", "people", BASELINE.lower())
READABLE = "status IN ('ok', 'cut')"
NO_MATCH = "No answers match this selection. Widen the filters."


@dataclass(frozen=True)
class Selection:
    """For each column named, any of its values; a column not named is not narrowed."""

    filters: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def of(cls, filters: Mapping[str, Iterable[str]]) -> "Selection":
        """Columns and values are sorted, so that the same choice always gives an equal selection."""
        chosen = []
        for column in sorted(filters):
            values = tuple(sorted(set(filters[column])))
            if values:
                chosen.append((column, values))
        return cls(tuple(chosen))

    @classmethod
    def of_arm(cls, arm: Arm) -> "Selection":
        model, condition = arm
        return cls.of({"model": [model], "condition": [condition]})

    def with_arm(self, arm: Arm) -> "Selection":
        return self.replacing(dict(Selection.of_arm(arm).filters))

    def get(self, column: str) -> tuple[str, ...]:
        return dict(self.filters).get(column, ())

    def allows(self, column: str, value: str) -> bool:
        chosen = self.get(column)
        return not chosen or value in chosen

    def replacing(self, filters: Mapping[str, Iterable[str]]) -> "Selection":
        return Selection.of({**dict(self.filters), **filters})

    def only(self, columns: Iterable[str]) -> "Selection":
        return Selection.of({column: self.get(column) for column in columns})

    def without(self, columns: Iterable[str]) -> "Selection":
        return self.replacing(dict.fromkeys(columns, ()))

    def sql(self) -> tuple[str, list[object]]:
        """A condition on `responses r`, and its parameters."""
        conditions = []
        parameters: list[object] = []
        for column, values in self.filters:
            placeholders = ", ".join(["?"] * len(values))
            conditions.append(f"r.{quote(column)} IN ({placeholders})")
            parameters += values
        return " AND ".join(conditions) or "true", parameters

    def matches(self, table: pd.DataFrame) -> Array:
        kept = np.ones(len(table), bool)
        for column, values in self.filters:
            kept &= table[column].astype(str).isin(values).to_numpy()
        return kept

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        kept = self.matches(table)
        if not kept.all():
            table = table[kept]
        return table.reset_index(drop=True)


def baseline_among(groups: Iterable[str]) -> str | None:
    """The group that names no identity, where groups are whole phrases."""
    for group in groups:
        if group.casefold() in PLAIN_GROUPS:
            return group
    return None
