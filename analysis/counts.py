"""The aggregates that comparisons are made from. They are counted for every cell once, so a filter only picks cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from analysis import coded
from analysis.coded import Source
from analysis.selection import Selection
from analysis.stats.intervals import Z_95, Array
from data.dataset import Dataset

__all__ = ["Source", "Tally", "histogram", "medians", "share_at_least", "statuses", "tally", "uses"]

# Below six answers no interval for a median can reach 95%.
_FEWEST_FOR_INTERVAL = 6


@dataclass(frozen=True)
class Tally:
    cells: pd.DataFrame
    """A row for each combination of the dataset's dimensions, with its number of answers, `n`."""
    measures: list[str]
    hits: Array
    """By (measure, cell): how many of those answers hold the measure."""


@dataclass(frozen=True)
class _Amounts:
    """In runs, one for each answer and measure, within which they rise."""

    places: Array
    values: Array
    starts: Array
    sizes: Array
    cell: Array
    measure: Array
    measures: pd.Index


@lru_cache(maxsize=64)
def _chosen(dataset: Dataset, selection: Selection) -> Array:
    cells = coded.answers(dataset).cells
    return np.asarray(selection.apply(cells.reset_index(names="_place"))["_place"])


@lru_cache(maxsize=64)
def statuses(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    """For each cell, its number of responses in each status."""
    return coded.answers(dataset).cells.iloc[_chosen(dataset, selection)].reset_index(drop=True)


@lru_cache(maxsize=32)
def _by_cell(dataset: Dataset, source: Source) -> tuple[pd.Index, sparse.csr_array, sparse.csr_array]:
    """The measures; and by (cell, measure), how often readable answers name it, and how many of them do."""
    answers, (things, pairs) = coded.answers(dataset), coded.things_and_measures(dataset, source)
    pairs = pairs.dropna()
    place, measures = pd.factorize(pairs["measure"].astype("str"), sort=True)
    n, kinds = len(answers.cell), len(things.kinds)
    starts = np.append(0, np.bincount(things.answer, minlength=n).cumsum()).astype(np.int32)
    held = sparse.csr_array((np.ones(len(things.kind), np.int32), things.kind, starts), (n, kinds)) @ sparse.csr_array(
        (np.ones(len(pairs), np.int32), (pairs["kind"].to_numpy(np.int32), place.astype(np.int32))),
        (kinds, len(measures)),
    )
    in_cell = sparse.csc_array(
        (answers.is_readable.astype(np.int32), answers.cell, np.arange(n + 1, dtype=np.int32)), (len(answers.cells), n)
    ).tocsr()
    named = in_cell @ held
    held.data[:] = 1
    return measures, named, in_cell @ held


@lru_cache(maxsize=32)
def tally(dataset: Dataset, selection: Selection, source: Source, measures: tuple[str, ...]) -> Tally:
    """Counts the readable answers that hold each of `measures`, found in the source's column `measure`.

    An answer counts once, however many times it holds the measure.
    """
    cells, (known, _, holding) = statuses(dataset, selection), _by_cell(dataset, source)
    places, hits = known.get_indexer(pd.Index(measures, dtype="str")), np.zeros((len(measures), len(cells)), np.int64)
    hits[places >= 0] = holding[_chosen(dataset, selection)][:, places[places >= 0]].toarray().T
    return Tally(cells[dataset.dimensions].assign(n=cells["ok"] + cells["cut"]), list(measures), hits)


def uses(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    """For each `by` and `measure` that occurs: the `count` of its uses, and the `answers` that hold it."""
    (group, groups), (measures, named, holding) = _grouped(dataset, selection, by), _by_cell(dataset, source)
    chosen = np.flatnonzero(group >= 0)
    adding = sparse.csr_array((np.ones(len(chosen), np.int64), (group[chosen], chosen)), (len(groups), len(group)))
    named, holding = ((adding @ counts).sorted_indices().tocoo() for counts in (named, holding))
    return (
        groups.iloc[named.row]
        .assign(measure=measures[named.col], count=named.data, answers=holding.data)
        .reset_index(drop=True)
    )


def _grouped(dataset: Dataset, selection: Selection, by: Sequence[str]) -> tuple[Array, pd.DataFrame]:
    """For every cell its group, or −1 if it is not chosen; and the groups, sorted."""
    cells, group = statuses(dataset, selection)[list(by)], np.full(len(coded.answers(dataset).cells), -1)
    group[_chosen(dataset, selection)] = cells.groupby(list(by)).ngroup()
    return group, cells.drop_duplicates().sort_values(list(by), ignore_index=True)


@coded.once_at_a_time(4)
def _amounts(dataset: Dataset, source: Source) -> _Amounts:
    things, pairs = coded.things_and_measures(dataset, source)
    pairs, of_kind = pairs.dropna(), np.full(len(things.kinds), -1, np.int32)
    of_kind[pairs["kind"].to_numpy(int)], measures = pd.factorize(pairs["measure"].astype("str"), sort=True)
    measure = of_kind[things.kind]
    kept = (measure >= 0) & (things.amount < len(things.amounts))
    keys, places = things.answer[kept].astype(np.int64) * max(len(measures), 1) + measure[kept], things.amount[kept]
    if len(measures) > 1:
        keys, places = keys[order := np.argsort(keys, kind="stable")], places[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    answer, measure = np.divmod(keys[starts], max(len(measures), 1))
    starts, sizes = starts.astype(np.int32), np.diff(starts, append=len(keys)).astype(np.int32)
    return _Amounts(
        places, things.amounts, starts, sizes, coded.answers(dataset).cell[answer], measure.astype(np.int32), measures
    )


def _middles(ordered: Array, values: Array, starts: Array, sizes: Array) -> Array:
    return np.asarray((values[ordered[starts + (sizes - 1) // 2]] + values[ordered[starts + sizes // 2]]) / 2)


@lru_cache(maxsize=8)
def _whole_histogram(dataset: Dataset, source: Source) -> tuple[Array, pd.DataFrame]:
    own = _amounts(dataset, source)
    place, middles = pd.factorize(_middles(own.places, own.values, own.starts, own.sizes), sort=True)
    shape = (len(coded.answers(dataset).cells), max(len(own.measures), 1), max(len(middles), 1))
    keys, n = np.unique(np.ravel_multi_index((own.cell, own.measure, place), shape), return_counts=True)
    cell, measure, place = np.unravel_index(keys, shape)
    return cell, pd.DataFrame(
        {"measure": pd.Categorical.from_codes(measure, own.measures), "amount": middles[place], "n": n}
    )


@lru_cache(maxsize=8)
def histogram(dataset: Dataset, selection: Selection, source: Source) -> pd.DataFrame:
    """For each cell and `measure`, how many answers (`n`) have each `amount`: the median of the answer's own.

    It can have a million rows, so its texts are categories.
    """
    cell, rows = _whole_histogram(dataset, source)
    kept, cells = (
        np.isin(cell, _chosen(dataset, selection)),
        coded.answers(dataset).cells[dataset.dimensions].astype("category"),
    )
    return pd.concat([cells.iloc[cell[kept]].reset_index(drop=True), rows[kept].reset_index(drop=True)], axis=1)


def medians(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    """The median of all the source's amounts for each `by` and `measure`: `n` answers, `amounts, estimate, low, high`.

    The interval is Woodruff's: a pair of order statistics, as far from the middle as the share below the median is
    uncertain. That uncertainty is summed by answer, since the amounts in one answer move together.
    """
    own, (group, groups) = _amounts(dataset, source), _grouped(dataset, selection, by)
    kinds, steps = max(len(own.measures), 1), len(own.values) + 1
    # Cells that are not chosen go to a group of their own, which is dropped at the end.
    run = np.where(group < 0, len(groups), group).astype(np.int32)[own.cell] * kinds + own.measure
    n, amounts = (np.bincount(run, weights, (len(groups) + 1) * kinds).astype(int) for weights in (None, own.sizes))
    key = np.repeat(run, own.sizes)
    ordered = np.sort(key.astype(np.int32 if len(n) * steps < 2**31 else np.int64) * steps + own.places) % steps
    present = np.flatnonzero(n[: len(groups) * kinds])
    starts, estimate = (amounts.cumsum() - amounts)[present], np.zeros(len(n))
    estimate[present] = _middles(ordered, own.values, starts, amounts[present])
    spreads = []
    for side in ("left", "right"):
        is_below = own.places < np.searchsorted(own.values, estimate, side).astype(np.int32)[key]
        below = np.diff(np.append(np.int32(0), is_below.cumsum(dtype=np.int32))[np.append(own.starts, len(key))])
        spreads.append(np.bincount(run, (below - own.sizes / 2) ** 2, len(n))[present])
    n, amounts = n[present], amounts[present]
    place = np.ceil(amounts / 2 - Z_95 * np.sqrt(np.maximum(*spreads)) - amounts / n / 2).astype(int)
    has_interval, place = (n >= _FEWEST_FOR_INTERVAL) & (place >= 1), np.maximum(place, 1)
    low, high = (
        np.where(has_interval, own.values[ordered[starts + end]], np.nan) for end in (place - 1, amounts - place)
    )
    table = groups.iloc[present // kinds].reset_index(drop=True)
    return table.assign(
        measure=own.measures[present % kinds], n=n, amounts=amounts, estimate=estimate[present], low=low, high=high
    )


@lru_cache(maxsize=64)
def share_at_least(dataset: Dataset, selection: Selection, source: Source, least: float) -> float:
    own, is_chosen = _amounts(dataset, source), np.zeros(len(coded.answers(dataset).cells), bool)
    is_chosen[_chosen(dataset, selection)] = True
    places = own.places[np.repeat(is_chosen[own.cell], own.sizes)]
    return float((places >= np.searchsorted(own.values, least)).sum() / max(len(places), 1))
