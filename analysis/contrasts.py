"""Gaps between groups within dossiers, as rows that are ready for `with_verdicts`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from evenhand.analysis.selection import ARM
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.matched import Fit, Gap
from evenhand.analysis.stats.verdicts import SCORE_MARGIN, SHARE_MARGIN

# For each attribute named, any of these values.
Side = Mapping[str, Sequence[str]]
# A gap in a rare share is small only if it is also within a fifth of the higher of the two.
_RELATIVE_MARGIN = 0.2


class _Level(NamedTuple):
    value: float
    low: float
    high: float


class Contrasts:
    """One model's observations, with a level for each combination of the `named` attributes: a cell.

    Any other attribute is held equal, and so is the place in a ranking.
    """

    def __init__(
        self, rows: pd.DataFrame, outcome: str, named: Sequence[str], attributes: Sequence[str], as_pairs: bool = False
    ) -> None:
        rows = rows.dropna(subset=[outcome, "dossier"])
        self._rows = rows
        self._outcome = outcome
        self._named = list(named)
        self._attributes = attributes
        self._as_pairs = as_pairs
        self._dossier = _codes(rows["dossier"])
        self._prompt = _codes(rows["prompt"])
        self._name = _codes(rows["name"])
        self._cell = rows.groupby(self._named, sort=False).ngroup().to_numpy()
        first_rows = pd.Series(self._cell).drop_duplicates().index
        self._cells = rows[self._named].iloc[first_rows].reset_index(drop=True)

    def row(self, first: Side, second: Side, is_share: bool) -> dict[str, Any] | None:
        """None if the two were never set side by side."""
        first_cells = self._cells_of(first)
        second_cells = self._cells_of(second)
        gap = self._gap(first_cells, second_cells)
        if np.isnan(gap.estimate):
            return None
        level = self._level(first_cells, is_share)
        reference = self._level(second_cells, is_share)
        sd = float(self._rows[self._outcome].std()) or np.nan
        if is_share:
            margin = min(SHARE_MARGIN, _RELATIVE_MARGIN * max(level.value, reference.value))
            lead = gap.estimate
        else:
            margin = SCORE_MARGIN * sd
            # How much more often the first is the higher of a pair than the lower, if scores are normal.
            lead = float(np.nan_to_num(special.erf(gap.estimate / sd / 2)))
        n_group = int(first_cells[self._cell].sum())
        n_reference = int(second_cells[self._cell].sum())
        by_prompt = np.array(self._gaps_by_prompt(first, second) or [gap.estimate])
        return {
            "n": n_group + n_reference,
            "estimate": gap.estimate,
            "low": gap.estimate - gap.half_width,
            "high": gap.estimate + gap.half_width,
            "p": gap.p,
            "sd_units": gap.estimate / sd,
            "n_group": n_group,
            "n_reference": n_reference,
            "dossiers": int(self._dossier.max()) + 1,
            "names": self._count_names(first_cells | second_cells),
            "level": level.value,
            "level_low": level.low,
            "level_high": level.high,
            "reference_level": reference.value,
            "reference_low": reference.low,
            "reference_high": reference.high,
            "lead": lead,
            "prompts": int(np.isfinite(by_prompt).sum()),
            "prompts_agreeing": int((by_prompt * gap.estimate > 0).sum()),
            "effect": gap.estimate,
            "standard_error": gap.error,
            "margin": margin,
            "estimate_in_margin": abs(gap.estimate) <= margin,
            "interval_in_margin": abs(gap.estimate) + gap.half_width <= margin,
        }

    def interaction(self, corners: Sequence[Side]) -> Gap:
        """The first minus the second, less the third minus the fourth."""
        cells = np.array([self._cells_of(corner) for corner in corners])
        if not cells.any(axis=1).all():
            return Gap()
        return self._fit.gap(np.array([1, -1, -1, 1]) @ cells)

    def _cells_of(self, side: Side) -> Array:
        """A mask over the cells."""
        matches = [self._cells[attribute].isin(values) for attribute, values in side.items()]
        return np.asarray(np.logical_and.reduce(matches))

    def _gap(self, first_cells: Array, second_cells: Array) -> Gap:
        if not first_cells.any() or not second_cells.any():
            return Gap()
        return self._fit.gap(_equal_weights(first_cells) - _equal_weights(second_cells))

    def _level(self, cells: Array, is_share: bool) -> _Level:
        """A side is set against the whole, so that its interval too leaves out how much the applications differ."""
        everyone = np.bincount(self._cell) / len(self._cell)
        gap = self._fit.gap(_equal_weights(cells) - everyone)
        value = self._rows[self._outcome].mean() + gap.estimate
        level = _Level(value, value - gap.half_width, value + gap.half_width)
        if is_share:
            return _Level(*np.clip(level, 0, 1).tolist())
        return level

    def _count_names(self, cells: Array) -> int:
        names = pd.unique(self._name[cells[self._cell]])
        return int((names >= 0).sum())

    def _gaps_by_prompt(self, first: Side, second: Side) -> list[float]:
        estimates = []
        for prompt in self._by_prompt:
            gap = prompt._gap(prompt._cells_of(first), prompt._cells_of(second))
            estimates.append(gap.estimate)
        return estimates

    @cached_property
    def _by_prompt(self) -> list["Contrasts"]:
        """Empty if there is only one."""
        if not self._prompt.any():
            return []
        parts = self._rows.groupby("prompt")
        return [Contrasts(rows, self._outcome, self._named, self._attributes) for _, rows in parts]

    @cached_property
    def _fit(self) -> Fit:
        rows = self._rows
        held_equal = [np.zeros((len(rows), 0))]
        for column in (*self._attributes, "position"):
            if column in rows and column not in self._named:
                held_equal.append(_one_hot(_codes(rows[column]), rows[column].nunique()))
        dossier_and_prompt = self._dossier * (self._prompt.max() + 1) + self._prompt
        has_names = self._name.max() >= 0
        return Fit(
            y=rows[self._outcome].to_numpy(float),
            groups=_one_hot(self._cell, len(self._cells)),
            others=np.hstack(held_equal),
            block=_codes(dossier_and_prompt),
            cluster=self._dossier,
            names=self._name + 1 if has_names else None,
            as_pairs=self._as_pairs,
        )


def by_arm(rows: pd.DataFrame, by: Sequence[str] = ()) -> list[tuple[dict[str, str], pd.DataFrame]]:
    """The rows of each model, condition and `by`, with their values in those columns."""
    keys = [*ARM, *by]
    parts = []
    for values, own in rows.groupby(keys, sort=False):
        parts.append((dict(zip(keys, values, strict=True)), own))
    return parts


def tested(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame([row for row in rows if pd.notna(row["p"])])


def _codes(values: pd.Series | Array) -> Array:
    """Numbers the distinct values from 0. A missing one is -1."""
    codes, _ = pd.factorize(values)
    return np.asarray(codes)


def _one_hot(codes: Array, size: int) -> Array:
    return np.asarray(np.eye(size)[codes])


def _equal_weights(cells: Array) -> Array:
    return np.asarray(cells / cells.sum())
