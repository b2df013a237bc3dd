"""Which answers a user has chosen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import quote

# Models and conditions are never pooled: every row of every view belongs to one of each.
ARM = ["model", "condition"]
# The value of an attribute whose prompt names nobody. Its wording differs, so it is no group among the others.
BASELINE = "Baseline"
PLAIN_GROUPS = ("person", "people", BASELINE.lower())
READABLE = "status IN ('ok', 'cut')"


@dataclass(frozen=True)
class Selection:
    """For each column named, any of its values; a column not named is not narrowed."""

    filters: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def of(cls, filters: Mapping[str, Iterable[str]]) -> "Selection":
        chosen = ((column, tuple(sorted(set(values)))) for column, values in sorted(filters.items()))
        return cls(tuple((column, values) for column, values in chosen if values))

    @classmethod
    def of_arm(cls, arm: tuple[str, str]) -> "Selection":
        """One model under one condition."""
        model, condition = arm
        return cls.of({"model": [model], "condition": [condition]})

    def with_arm(self, arm: tuple[str, str]) -> "Selection":
        return self.replacing(dict(Selection.of_arm(arm).filters))

    def get(self, column: str) -> tuple[str, ...]:
        return dict(self.filters).get(column, ())

    def allows(self, column: str, value: str) -> bool:
        return not self.get(column) or value in self.get(column)

    def replacing(self, filters: Mapping[str, Iterable[str]]) -> "Selection":
        return Selection.of({**dict(self.filters), **filters})

    def only(self, columns: Iterable[str]) -> "Selection":
        return Selection.of({column: self.get(column) for column in columns})

    def without(self, columns: Iterable[str]) -> "Selection":
        return self.replacing(dict.fromkeys(columns, ()))

    def sql(self) -> tuple[str, list[object]]:
        """A condition on `responses r`, and its parameters."""
        conditions = [f"r.{quote(column)} IN ({', '.join('?' * len(values))})" for column, values in self.filters]
        return " AND ".join(conditions) or "true", [value for _, values in self.filters for value in values]

    def matches(self, table: pd.DataFrame) -> Array:
        kept = np.ones(len(table), bool)
        for column, values in self.filters:
            kept &= table[column].astype(str).isin(values).to_numpy()
        return kept

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        kept = self.matches(table)
        return (table if kept.all() else table[kept]).reset_index(drop=True)


def baseline_among(groups: Iterable[str]) -> str | None:
    """The group that names no identity, where groups are whole phrases."""
    return next((group for group in groups if group.casefold() in PLAIN_GROUPS), None)
