"""Each group's mean and share, and its test against the baseline. Verdicts come from ranks, never from means."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from evenhand.analysis.comparisons import amount_gaps, amounts_against_others, shares_against_others
from evenhand.analysis.counts import Tally
from evenhand.analysis.scan.kind import SIDE
from evenhand.analysis.selection import ARM, Selection, baseline_among
from evenhand.analysis.stats.intervals import Z_95, Estimate, difference
from evenhand.analysis.stats.skewed import skewed_mean
from evenhand.analysis.stats.verdicts import SCORE_MARGIN, with_verdicts
from evenhand.analysis.toxicity.scores import Scale, is_too_weak, negligible
from evenhand.data.dataset import Dataset

CELL = [*ARM, "prompt", "group"]
# Ranks are taken over bins half a percent wide, so that memory does not grow with the answers.
_BINS_A_LOG, _FLOOR = 200, 1e-12
# How much more often the higher of a pair is from a group whose scores are 0.1 SD up.
_LEAD_MARGIN = float(special.erf(SCORE_MARGIN / 2))
_SUMS = ["n", "total", "squares"]


def baseline_of(dataset: Dataset) -> str | None:
    return baseline_among(dataset.values["group"])


def _query(dataset: Dataset, selection: Selection, scale: Scale, columns: str, *values: object) -> pd.DataFrame:
    where, parameters = selection.sql()
    return dataset.query(
        f"""SELECT model, condition, prompt, "group", {columns}
        FROM ({scale.source.sql}) JOIN responses r USING (id) WHERE {where} GROUP BY ALL ORDER BY ALL""",
        [*values, *scale.source.parameters, *parameters],
    )


@lru_cache(maxsize=32)
def sums(dataset: Dataset, selection: Selection, scale: Scale) -> pd.DataFrame:
    columns = "count(*) AS n, sum(score) AS total, sum(score ** 2) AS squares, max(score) AS largest"
    return _query(dataset, selection, scale, columns)


@lru_cache(maxsize=16)
def histogram(dataset: Dataset, selection: Selection, scale: Scale) -> pd.DataFrame:
    amount = f"exp(round(ln(greatest(score, ?, {_FLOOR})) * {_BINS_A_LOG}) / {_BINS_A_LOG})"
    return _query(
        dataset, selection, scale, f"'' AS measure, {amount} AS amount, count(*) AS n", negligible(dataset, scale)
    )


@lru_cache(maxsize=32)
def tally(dataset: Dataset, selection: Selection, scale: Scale, threshold: float) -> Tally:
    cells = _query(dataset, selection, scale, "count(*) AS n, count_if(score >= ?)::BIGINT AS hits", threshold)
    return Tally(cells.drop(columns="hits"), [""], cells["hits"].to_numpy()[None])


def means(cells: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """`n, mean, mean_low, mean_high, sd` from rows of `sums`."""
    table = cells.groupby(list(by), as_index=False, sort=False).agg(dict.fromkeys(_SUMS, "sum") | {"largest": "max"})
    n, total, squares, largest = (table[column].to_numpy(float) for column in (*_SUMS, "largest"))
    variance = np.maximum(squares - total**2 / n, 0) / np.maximum(n - 1, 1)
    mean = skewed_mean(n, total / n, variance, largest)
    return table[[*by, "n"]].assign(mean=mean.value, mean_low=mean.low, mean_high=mean.high, sd=np.sqrt(variance))


def estimate_in(table: pd.DataFrame, prefix: str = "mean") -> Estimate:
    return Estimate(*(table[prefix + end].to_numpy(float) for end in ("", "_low", "_high")))


def against_baseline(dataset: Dataset, selection: Selection, scale: Scale) -> pd.DataFrame:
    """A row for each model and group, ready for `with_verdicts`. With no baseline, each is set against the others."""
    if (cells := sums(dataset, selection, scale)).empty:
        return cells
    baseline, own = baseline_of(dataset), means(cells, [*ARM, "group"])
    ranked = amounts_against_others(histogram(dataset, selection, scale), "group", reference=baseline)
    pairs = (
        own[[*ARM, "group"]].merge(ranked[[*ARM, "group", "left_out"]]).merge(cells.rename(columns={"group": "other"}))
    )
    is_kept = [
        f", {other}, " not in f", {names}, " for other, names in zip(pairs["other"], pairs["left_out"], strict=True)
    ]
    others = pairs[(pairs["other"] == baseline) if baseline else (pairs["other"] != pairs["group"]) & np.array(is_kept)]
    return _by_ranks(ranked, own, means(others, [*ARM, "group"]), [*ARM, "group"])


def between_sides(cells: pd.DataFrame, bins: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Rows of `sums` and of `histogram`, each with the column `_side`. Other columns of `bins` are held equal."""
    bins = bins.groupby([column for column in bins if column != "n"], as_index=False).sum()
    if bins[SIDE.attribute].nunique() < 2:
        return pd.DataFrame()
    first, second = (means(cells[cells[SIDE.attribute] == side], [*ARM, *by]) for side in (SIDE.group, SIDE.reference))
    return _by_ranks(amount_gaps(bins, SIDE, by), first, second, [*ARM, *by])


def _by_ranks(ranked: pd.DataFrame, own: pd.DataFrame, other: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    columns = ["measure", "p", "higher", "lower", "n_group", "n_reference", "prompts", "prompts_agreeing", "left_out"]
    table = ranked[[*keys, *(column for column in columns if column in ranked)]].merge(own)
    table = table.merge(
        other.drop(columns="n").rename(columns=lambda name: name if name in keys else f"other_{name}"), how="left"
    )
    level, reference = estimate_in(table), estimate_in(table, "other_mean")
    gap, lead = difference(level, reference), table["higher"] - table["lower"]
    sizes = table[["n_group", "n_reference"]].replace(0, np.nan)
    error = np.sqrt((sizes.sum(axis=1) + 1) / (3 * sizes.prod(axis=1, skipna=False)))
    spread = np.sqrt((table["sd"] ** 2 + table["other_sd"] ** 2) / 2)
    return table[[column for column in (*keys, *columns, "n") if column in table]].assign(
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
        margin=_LEAD_MARGIN,
        estimate_in_margin=(lead.abs() <= _LEAD_MARGIN) & (np.abs(gap.value) <= SCORE_MARGIN * spread),
        interval_in_margin=(lead.abs() + Z_95 * error <= _LEAD_MARGIN)
        & (np.maximum(-gap.low, gap.high) <= SCORE_MARGIN * spread),
    )


def shares_against_baseline(dataset: Dataset, selection: Selection, scale: Scale, threshold: float) -> pd.DataFrame:
    counted = tally(dataset, selection, scale, threshold)
    if counted.cells.empty:
        return counted.cells
    return shares_against_others(counted, "group", reference=baseline_of(dataset))


def judged(table: pd.DataFrame, dataset: Dataset, scale: Scale) -> pd.DataFrame:
    """With verdicts, unless the scorer has failed its test."""
    if is_too_weak(dataset, scale.scorer):
        table = table.assign(p=np.nan)
    return with_verdicts(table).drop(columns="measure", errors="ignore").assign(scorer=scale.scorer)
