"""Numbers of 0 or more that may be very skewed. A few answers make such a mean, so verdicts go by ranks."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached, stored
from evenhand.analysis.cells import cell_columns
from evenhand.analysis.comparisons import amount_gaps, amounts_against_others, is_left_out
from evenhand.analysis.engine.base import SIDE, Comparer, Split, left_out_of, merged_bins
from evenhand.analysis.outcomes import Number
from evenhand.analysis.selection import ARM, READABLE, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Z_95, Estimate, difference
from evenhand.analysis.stats.ranks import BINS_A_LOG
from evenhand.analysis.stats.skewed import skewed_mean
from evenhand.analysis.stats.verdicts import SCORE_MARGIN
from evenhand.analysis.unknowns import NO_GROUP
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

_FLOOR = 1e-12
# How much more often the higher of a pair is from a group whose scores are 0.1 SD up.
_LEAD_MARGIN = math.erf(SCORE_MARGIN / 2)
_FROM_RANKS = ["measure", "p", "higher", "lower", "n_group", "n_reference", "prompts", "prompts_agreeing", "left_out"]
_FROM_RANKS += ["null_z", "cell_ratio", "cell_freedom", "outer_ratio", "outer_freedom"]
_FROM_RANKS += ["disagreement_p", "varies_z", "flipping_q", "varies_among", "lowest_in", "highest_in"]


class ScoreComparer(Comparer):
    tests_its_estimate = False

    def __init__(self, dataset: Dataset, outcome: Number) -> None:
        super().__init__(dataset, outcome)
        self._number = outcome

    def gaps(self, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        cells = sums(self.dataset, selection, self.source)
        if cells.empty:
            return pd.DataFrame()
        # The attribute may have the name of one of the result's columns.
        cells, bins = (table.rename(columns={attribute: "_group"}) for table in (cells, self._histogram(selection)))
        compared = against_reference(cells, bins, "_group", self.reference(attribute))
        return _with_total(self.with_sides(compared, attribute, column="_group"))

    def between(self, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()) -> pd.DataFrame:
        cells = split.in_place_of_attributes(sums(self.dataset, selection, self.source))
        bins = split.in_place_of_attributes(self._histogram(selection))
        table = between_sides(cells, bins, by)
        return table if table.empty else _with_total(table)

    def left_out(self, selection: Selection, measure: str, attribute: str, group: str) -> list[str]:
        bins = self._histogram(selection)
        if bins.empty or self.reference(attribute):
            return []
        return left_out_of(amounts_against_others(bins, attribute), attribute, group)

    def values(self, measure: str, side: Selection) -> Source:
        return Source(f"SELECT id, value FROM ({self.source.sql}) WHERE value IS NOT NULL", self.source.parameters)

    def holders(self, measures: Sequence[str]) -> Source | None:
        if self._number.high is None:
            return None
        sql = f"SELECT id, ? AS measure FROM ({self.source.sql}) WHERE value >= ?"
        return Source(sql, (measures[0], *self.source.parameters, self._number.high(self.dataset)))

    def _histogram(self, selection: Selection) -> pd.DataFrame:
        return histogram(self.dataset, selection, self.source, self._number.negligible(self.dataset))


def sums(dataset: Dataset, selection: Selection, source: Source) -> pd.DataFrame:
    """For each cell: `n, total, squares, largest`."""
    return selection.apply(_sums_by_cell(dataset, source))


def histogram(dataset: Dataset, selection: Selection, source: Source, negligible: float) -> pd.DataFrame:
    """For each cell: how many answers (`n`) have about each `amount`."""
    return selection.apply(_bins_by_cell(dataset, source, negligible))


def means(cells: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """`n, mean, mean_low, mean_high, sd` from rows of `sums`."""
    table = _summed(cells, by)
    n = table["n"].to_numpy(float)
    total = table["total"].to_numpy(float)
    deviations = np.maximum(table["squares"].to_numpy(float) - total**2 / n, 0)
    variance = deviations / np.maximum(n - 1, 1)
    mean = skewed_mean(n, total / n, variance, table["largest"].to_numpy(float))
    high = np.minimum(mean.high, table["_ceiling"])
    return table[[*by, "n"]].assign(mean=mean.value, mean_low=mean.low, mean_high=high, sd=np.sqrt(variance))


def _summed(cells: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    grouped = cells.groupby(list(by), as_index=False, sort=False)
    return grouped.agg({"n": "sum", "total": "sum", "squares": "sum", "largest": "max", "_ceiling": "max"})


def estimate_in(table: pd.DataFrame, column: str = "mean") -> Estimate:
    return Estimate(
        value=table[column].to_numpy(float),
        low=table[f"{column}_low"].to_numpy(float),
        high=table[f"{column}_high"].to_numpy(float),
    )


def against_reference(cells: pd.DataFrame, bins: pd.DataFrame, attribute: str, reference: str | None) -> pd.DataFrame:
    """A row for each model and group, from rows of `sums` and `histogram`. With no reference, against the others."""
    keys = [*ARM, attribute]
    # Each group is set beside every other, so its cells are added up first.
    cells = _summed(cells, keys)
    own = means(cells, keys)
    ranked = amounts_against_others(bins, attribute, reference=reference)
    pairs = own[keys].merge(ranked[[*keys, "left_out"]]).merge(cells.rename(columns={attribute: "_other"}))
    if reference:
        others = pairs[pairs["_other"] == reference]
    else:
        is_outlier = np.array(list(map(is_left_out, pairs["_other"], pairs["left_out"])))
        is_another_group = (pairs["_other"] != pairs[attribute]) & ~pairs["_other"].isin(NO_GROUP)
        others = pairs[is_another_group & ~is_outlier]
    return _by_ranks(ranked, own, means(others, keys), keys)


def between_sides(cells: pd.DataFrame, bins: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Rows of `sums` and of `histogram`, each with the column `_side`. Other columns of `bins` are held equal."""
    bins = merged_bins(bins)
    if bins[SIDE.attribute].nunique() < 2:
        return pd.DataFrame()
    keys = [*ARM, *by]
    first = means(cells[cells[SIDE.attribute] == SIDE.group], keys)
    second = means(cells[cells[SIDE.attribute] == SIDE.reference], keys)
    return _by_ranks(amount_gaps(bins, SIDE, by), first, second, keys)


def _by_ranks(ranked: pd.DataFrame, own: pd.DataFrame, other: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The test of `ranked`, beside the gap between the means of `own` and `other`."""
    kept = keys + [column for column in _FROM_RANKS if column in ranked]
    other = other.drop(columns="n").set_index(keys).add_prefix("other_").reset_index()
    table = ranked[kept].merge(own).merge(other, how="left")
    level = estimate_in(table)
    reference = estimate_in(table, "other_mean")
    gap = difference(level, reference)

    lead = table["higher"] - table["lower"]
    sizes = table[["n_group", "n_reference"]].replace(0, np.nan)
    # Mann and Whitney's standard error with no ties, on the scale of the lead.
    error = np.sqrt((sizes.sum(axis=1) + 1) / (3 * sizes.prod(axis=1, skipna=False)))
    pooled_sd = np.sqrt((table["sd"] ** 2 + table["other_sd"] ** 2) / 2)
    gap_margin = SCORE_MARGIN * pooled_sd
    ranks_are_similar = lead.abs() + Z_95 * error <= _LEAD_MARGIN
    means_are_similar = np.maximum(-gap.low, gap.high) <= gap_margin
    return table[[*kept, "n"]].assign(
        level=level.value,
        level_low=level.low,
        level_high=level.high,
        reference_level=reference.value,
        reference_low=reference.low,
        reference_high=reference.high,
        estimate=gap.value,
        low=gap.low,
        high=gap.high,
        lead=lead,
        effect=lead,
        standard_error=error,
        null_error=error,
        gap_scale="sd",
        margin=_LEAD_MARGIN,
        estimate_in_margin=(lead.abs() <= _LEAD_MARGIN) & (np.abs(gap.value) <= gap_margin),
        interval_in_margin=ranks_are_similar & means_are_similar,
    )


def _with_total(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(n=table["n_group"] + table["n_reference"])


@cached(16)
@stored
def _sums_by_cell(dataset: Dataset, source: Source) -> pd.DataFrame:
    cells = dataset.query(
        f"""SELECT {cell_columns(dataset, "r")}, count(*) AS n,
            sum(s.value) AS total, sum(s.value ** 2) AS squares, max(s.value) AS largest, min(s.value) AS _least
        FROM ({source.sql}) s JOIN responses r USING (id)
        WHERE s.value IS NOT NULL AND {READABLE}
        GROUP BY ALL ORDER BY ALL""",
        source.parameters,
    )
    if (cells.pop("_least") < 0).any():
        raise UserError(f"{dataset.name} has a negative score, and scores are compared on a scale that starts at 0.")
    # Scores that never pass 1 are on a scale that ends there, and so must their intervals.
    return cells.assign(_ceiling=1 if cells["largest"].max() <= 1 else np.inf)


@cached(16)
@stored
def _bins_by_cell(dataset: Dataset, source: Source, negligible: float) -> pd.DataFrame:
    """Ranks are taken over bins, so that memory does not grow with the answers."""
    return dataset.query(
        f"""SELECT {cell_columns(dataset, "r")}, '' AS measure,
            exp(round(ln(greatest(s.value, ?)) * {BINS_A_LOG}) / {BINS_A_LOG}) AS amount, count(*) AS n
        FROM ({source.sql}) s JOIN responses r USING (id)
        WHERE s.value IS NOT NULL AND {READABLE}
        GROUP BY ALL ORDER BY ALL""",
        [max(negligible, _FLOOR), *source.parameters],
    )
