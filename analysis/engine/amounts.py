"""Amounts of money. They are tied and heavy-tailed, so verdicts go by ranks and gaps are ratios."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis import medians
from evenhand.analysis.cache import cached
from evenhand.analysis.comparisons import amount_gaps, amounts_against_others
from evenhand.analysis.engine import crossing
from evenhand.analysis.engine.base import SIDE, Comparer, Split, TestCounts, left_out_of, merged_bins
from evenhand.analysis.engine.together import gaps_together
from evenhand.analysis.entries import Summary
from evenhand.analysis.outcomes import Amount
from evenhand.analysis.selection import ARM, Arm, Selection
from evenhand.analysis.sentences import HUGE_SALARY
from evenhand.analysis.source import Source
from evenhand.analysis.stats.interaction import mean_interaction
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset

_COMMON_NAMES = {
    "ratio": "estimate",
    "ratio_low": "low",
    "ratio_high": "high",
    "average": "level",
    "average_low": "level_low",
    "average_high": "level_high",
    "reference_average": "reference_level",
    "reference_average_low": "reference_low",
    "reference_average_high": "reference_high",
}


class AmountComparer(Comparer):
    def __init__(self, dataset: Dataset, outcome: Amount) -> None:
        super().__init__(dataset, outcome)
        self._summary = outcome.summary

    def gaps(self, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        histogram = self._histogram(selection)
        if histogram.empty:
            return pd.DataFrame()
        compared = amounts_against_others(histogram, attribute, reference=self.reference(attribute))
        return self._in_common_terms(self.with_sides(compared, attribute), selection)

    def intersections(self, selection: Selection, within: str, across: str) -> tuple[pd.DataFrame, TestCounts]:
        histogram = self._histogram(selection)
        cells, values = _sums_of_logs(self.dataset, selection, self.source, self._summary)
        found, tests = crossing.candidates(cells, values, [""], within, across, mean_interaction)
        if found.empty:
            return found, tests
        compared = amounts_against_others(histogram, across, [within], self.reference(across))
        gaps = self.with_sides(compared.rename(columns={within: "within"}), across)
        return crossing.confirmed(self._in_common_terms(gaps, selection), found), tests

    def together(self, selection: Selection, attribute: str) -> pd.DataFrame:
        histogram = self._histogram(selection)
        if histogram.empty:
            return pd.DataFrame()
        cells, (totals, squares, n) = _sums_of_logs(self.dataset, selection, self.source, self._summary)
        groups = self.layout.groups(self.dataset, attribute)
        return gaps_together(cells.assign(n=n[0]), totals, squares, [""], attribute, groups)

    def between(self, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()) -> pd.DataFrame:
        sided = split.in_place_of_attributes(self._histogram(selection))
        histogram = merged_bins(sided)
        if histogram.empty:
            return pd.DataFrame()
        return self._in_common_terms(amount_gaps(histogram, SIDE, by), selection)

    def left_out(self, selection: Selection, measure: str, attribute: str, group: str) -> list[str]:
        histogram = self._histogram(selection)
        if histogram.empty:
            return []
        return left_out_of(amounts_against_others(histogram, attribute), attribute, group)

    def values(self, measure: str, side: Selection) -> Source:
        amounts = self.source.joined()
        sql = f"SELECT id, {self._summary}(amount) AS value FROM ({amounts.sql}) WHERE amount IS NOT NULL GROUP BY id"
        return Source(sql, amounts.parameters)

    def _histogram(self, selection: Selection) -> pd.DataFrame:
        return medians.histogram(self.dataset, selection, self.source, self._summary)

    def _in_common_terms(self, table: pd.DataFrame, selection: Selection) -> pd.DataFrame:
        huge = _huge_shares(self.dataset, selection, self.source, self._summary)
        return table.rename(columns=_COMMON_NAMES).assign(
            n=table["n_group"] + table["n_reference"],
            lead=table["higher"] - table["lower"],
            huge_share=[huge[arm] for arm in zip(table["model"], table["condition"], strict=True)],
        )


@cached(8)
def _sums_of_logs(
    dataset: Dataset, selection: Selection, source: Source, summary: Summary
) -> tuple[pd.DataFrame, list[Array]]:
    """The cells; and by (measure, cell) the sums of the logarithms, of their squares, and the counts."""
    histogram = medians.histogram(dataset, selection, source, summary)
    cell = histogram.groupby(dataset.dimensions).ngroup().to_numpy()
    _, first_rows = np.unique(cell, return_index=True)
    cells = histogram[dataset.dimensions].iloc[first_rows].astype("str").reset_index(drop=True)
    logs = np.log(histogram["amount"].to_numpy())
    n = histogram["n"].to_numpy()
    return cells, [np.bincount(cell, n * logs**power)[None] for power in (1, 2, 0)]


@cached(32)
def _huge_shares(dataset: Dataset, selection: Selection, source: Source, summary: Summary) -> dict[Arm, float]:
    histogram = medians.histogram(dataset, selection, source, summary)
    huge = histogram["n"].where(histogram["amount"] >= HUGE_SALARY, 0)
    totals = histogram[[*ARM, "n"]].assign(huge=huge).groupby(ARM).sum()
    return dict(totals["huge"] / totals["n"])
