"""Lays a table of cells out by panel, group and stratum.

A panel is a slice that is reported on its own: a model and condition, and whatever `by` names. Within it, each
combination of the remaining dimensions is a stratum.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.selection import ARM
from evenhand.analysis.stats.intervals import Array

_NOT_DIMENSIONS = ("n", "amount", "measure")


@dataclass(frozen=True)
class Strata:
    """Where each row of a table of cells goes in an array of (panel, group, stratum)."""

    panels: pd.DataFrame
    panel: Array
    group: Array
    """-1 for a row of a group that is not compared."""
    stratum: Array
    prompts: Array
    """By (panel, stratum, prompt): whether the stratum belongs to the prompt."""
    prompt_names: Array

    @property
    def most_in_a_panel(self) -> int:
        return int(self.prompts.shape[1])

    @classmethod
    def of(cls, cells: pd.DataFrame, attribute: str, groups: Sequence[str], by: Sequence[str]) -> "Strata":
        keys = [*ARM, *by]
        held_equal = [column for column in cells if column not in (*keys, attribute, *_NOT_DIMENSIONS)]
        coded = {column: _Coded.of(cells[column]) for column in (*keys, *held_equal, attribute)}

        panel = np.zeros(len(cells), dtype=np.int64)
        for column in keys:
            panel = coded[column].subdivide(panel)
        overall_stratum = panel
        for column in held_equal:
            overall_stratum = coded[column].subdivide(overall_stratum)

        # Each panel numbers its own strata from 0.
        panel_count = panel.max() + 1
        first_stratum = np.full(panel_count, len(cells))
        np.minimum.at(first_stratum, panel, overall_stratum)
        stratum = overall_stratum - first_stratum[panel]

        prompt = coded["prompt"].codes
        prompts = np.zeros((panel_count, stratum.max() + 1, prompt.max() + 1))
        prompts[panel, stratum, prompt] = 1

        any_row = np.zeros(panel_count, dtype=int)
        any_row[panel] = np.arange(len(cells))
        panels = pd.DataFrame({key: coded[key].values_at(any_row) for key in keys}, copy=False)
        return cls(panels, panel, coded[attribute].places_in(groups), stratum, prompts, coded["prompt"].values)


@dataclass(frozen=True)
class _Coded:
    """A column of texts as numbers. Working on these is several times faster than `groupby`."""

    codes: Array
    values: Array
    """Sorted. A value's code is its place here."""

    @classmethod
    def of(cls, column: pd.Series) -> "_Coded":
        """As `pd.factorize` with `sort`, which takes several times as long on a few hundred rows."""
        codes, found = column.array.factorize()
        values = np.asarray(found, dtype=object)
        order = np.argsort(values)
        ranks = np.argsort(order)
        return cls(ranks[codes], values[order])

    def subdivide(self, parts: Array) -> Array:
        """Each row's rank among the combinations of its part and its value that are present."""
        ranks, _ = pd.factorize(parts * len(self.values) + self.codes, sort=True)
        return np.asarray(ranks)

    def values_at(self, rows: Array) -> pd.api.extensions.ExtensionArray:
        return pd.array(self.values[self.codes[rows]], "str")

    def places_in(self, names: Sequence[str]) -> Array:
        """For each row, the place of its value among the names, or -1."""
        place_of = {name: place for place, name in enumerate(names)}
        places = np.array([place_of.get(value, -1) for value in self.values])
        return np.asarray(places[self.codes])
