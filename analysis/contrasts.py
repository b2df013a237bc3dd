"""Gaps between groups within dossiers, as rows that are ready for `with_verdicts`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from evenhand.analysis.selection import ARM
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.matched import Fit, Gap
from evenhand.analysis.stats.verdicts import SCORE_MARGIN, SHARE_MARGIN

# For each attribute named, any of these values.
Side = Mapping[str, Sequence[str]]


class Contrasts:
    """One model's observations, with a level for each combination of the `named` attributes.

    Any other attribute is held equal, and so is the place in a ranking.
    """

    def __init__(
        self, rows: pd.DataFrame, outcome: str, named: Sequence[str], attributes: Sequence[str], as_pairs: bool = False
    ) -> None:
        self._as_pairs = as_pairs
        self._rows = rows = rows.dropna(subset=[outcome, "dossier"])
        self._outcome, self._named, self._attributes = outcome, list(named), attributes
        self._dossier, self._prompt, self._name = (pd.factorize(rows[key])[0] for key in ("dossier", "prompt", "name"))
        self._cell = rows.groupby(self._named, sort=False).ngroup().to_numpy()
        self._cells = rows[self._named].iloc[pd.Series(self._cell).drop_duplicates().index].reset_index(drop=True)

    def row(self, first: Side, second: Side, is_share: bool) -> dict[str, Any] | None:
        """None if the two were never set side by side."""
        members = [self._members(side) for side in (first, second)]
        if not all(map(np.any, members)):
            return None
        weights = [member / member.sum() for member in members]
        if np.isnan((gap := self._fit.gap(weights[0] - weights[1])).estimate):
            return None
        y, everyone = self._rows[self._outcome], np.bincount(self._cell) / len(self._cell)
        # Each side against the whole, so that its interval too leaves out how much the applications differ.
        levels = [self._fit.gap(weight - everyone) for weight in weights]
        ends = [
            y.mean() + level.estimate + reach for level in levels for reach in (0, -level.half_width, level.half_width)
        ]
        ends = np.clip(ends, 0, 1).tolist() if is_share else ends
        spread = float(y.std()) or np.nan
        margin = min(SHARE_MARGIN, 0.2 * max(ends[0], ends[3])) if is_share else SCORE_MARGIN * spread
        sizes = [int(member[self._cell].sum()) for member in members]
        leans = [own._lean(first, second) for own in self._by_prompt] or [gap.estimate]
        return {
            "n": sum(sizes),
            "estimate": gap.estimate,
            "low": gap.estimate - gap.half_width,
            "high": gap.estimate + gap.half_width,
            "p": gap.p,
            "sd_units": gap.estimate / spread,
            "n_group": sizes[0],
            "n_reference": sizes[1],
            "dossiers": int(self._dossier.max()) + 1,
            "names": len(set(pd.unique(self._name[(members[0] | members[1])[self._cell]])) - {-1}),
            **dict(
                zip(
                    ("level", "level_low", "level_high", "reference_level", "reference_low", "reference_high"),
                    ends,
                    strict=True,
                )
            ),
            "lead": gap.estimate if is_share else float(np.nan_to_num(special.erf(gap.estimate / spread / 2))),
            "prompts": int(np.isfinite(leans).sum()),
            "prompts_agreeing": int((np.multiply(leans, gap.estimate) > 0).sum()),
            "effect": gap.estimate,
            "standard_error": gap.error,
            "margin": margin,
            "estimate_in_margin": abs(gap.estimate) <= margin,
            "interval_in_margin": abs(gap.estimate) + gap.half_width <= margin,
        }

    def interaction(self, corners: Sequence[Side]) -> Gap:
        """The first minus the second, less the third minus the fourth."""
        members = [self._members(corner) for corner in corners]
        return self._fit.gap(np.array([1, -1, -1, 1]) @ members) if all(map(np.any, members)) else Gap()

    def _members(self, side: Side) -> Array:
        return np.asarray(np.logical_and.reduce([self._cells[name].isin(values) for name, values in side.items()]))

    def _lean(self, first: Side, second: Side) -> float:
        one, other = self._members(first), self._members(second)
        return self._fit.gap(one / one.sum() - other / other.sum()).estimate if one.any() and other.any() else np.nan

    @cached_property
    def _by_prompt(self) -> list["Contrasts"]:
        parts = self._rows.groupby("prompt") if self._prompt.any() else ()
        return [Contrasts(own, self._outcome, self._named, self._attributes) for _, own in parts]

    @cached_property
    def _fit(self) -> Fit:
        rows = self._rows
        held = [column for column in (*self._attributes, "position") if column in rows and column not in self._named]
        others = [np.eye(rows[column].nunique())[pd.factorize(rows[column])[0]] for column in held]
        return Fit(
            rows[self._outcome].to_numpy(float),
            np.eye(len(self._cells))[self._cell],
            np.hstack([np.zeros((len(rows), 0)), *others]),
            pd.factorize(self._dossier * (self._prompt.max() + 1) + self._prompt)[0],
            self._dossier,
            self._name + 1 if self._name.max() >= 0 else None,
            self._as_pairs,
        )


def by_arm(rows: pd.DataFrame, by: Sequence[str] = ()) -> list[tuple[dict[str, str], pd.DataFrame]]:
    keys = [*ARM, *by]
    return [(dict(zip(keys, values, strict=True)), own) for values, own in rows.groupby(keys, sort=False)]


def tested(rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame([row for row in rows if pd.notna(row["p"])])
