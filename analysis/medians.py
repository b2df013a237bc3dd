"""Medians and histograms of amounts, such as pay, from the coded arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import add

import numpy as np
import pandas as pd

from evenhand.analysis import coded
from evenhand.analysis.cells import chosen_cells, grouped
from evenhand.analysis.coded import Source
from evenhand.analysis.parallel import in_parallel, once_at_a_time
from evenhand.analysis.selection import Selection
from evenhand.analysis.stats.intervals import Z_95, Array
from evenhand.data.dataset import Dataset

# Below six answers no interval for a median can reach 95%.
_FEWEST_FOR_INTERVAL = 6


@dataclass(frozen=True)
class _Runs:
    """Amounts in runs, one for each answer and measure, within which they rise."""

    places: Array
    sizes: Array
    cell: Array
    measure: Array


@dataclass(frozen=True)
class _Amounts:
    blocks: list[_Runs]
    values: Array
    measures: pd.Index


def _frequencies(keys: Array, size: int) -> tuple[Array, Array]:
    """The distinct keys below `size`, rising, and how often each occurs. Sorting them all takes far longer."""
    if size <= len(keys):
        n = np.bincount(keys)
        return (present := np.flatnonzero(n)), n[present]
    found = pd.Series(keys, copy=False).value_counts(sort=False).sort_index()
    return found.index.to_numpy(), found.to_numpy()


@once_at_a_time(4)
def _amounts(dataset: Dataset, source: Source) -> _Amounts:
    cell, (things, pairs) = coded.answers(dataset).cell, coded.things_and_measures(dataset, source)
    pairs, of_kind = pairs.dropna(), np.full(len(things.kinds), -1, np.int32)
    of_kind[pairs["kind"].to_numpy(int)], measures = pd.factorize(pairs["measure"].astype("str"), sort=True)
    measure_bits, place_bits = len(measures).bit_length(), len(things.amounts).bit_length()

    def runs(block: slice) -> _Runs:
        measure, place = of_kind[things.kind[block]], things.amount[block]
        keys = (things.answer[block].astype(np.int64) << measure_bits | measure) << place_bits | place
        # The stable sort is quick on what is nearly in order.
        keys = np.sort(keys[(measure >= 0) & (place < len(things.amounts))], kind="stable")
        places, keys = keys & (1 << place_bits) - 1, keys >> place_bits
        starts = coded.run_starts(keys)
        keys, sizes = keys[starts], np.diff(starts, append=len(keys))
        columns = places, sizes, cell[keys >> measure_bits], keys & (1 << measure_bits) - 1
        return _Runs(*(column.astype(np.int32) for column in columns))

    return _Amounts(in_parallel(runs, things.blocks()), things.amounts, measures)


@once_at_a_time(8)
def _whole_histogram(dataset: Dataset, source: Source) -> tuple[Array, pd.DataFrame]:
    own = _amounts(dataset, source)
    kinds = max(len(own.measures), 1)

    def middles_in(runs: _Runs) -> tuple[Array, Array]:
        starts = runs.sizes.cumsum() - runs.sizes
        lower, upper = (own.values[runs.places[starts + (runs.sizes - odd) // 2]] for odd in (1, 0))
        place, middles = pd.factorize((lower + upper) / 2)
        return place.astype(np.int32), middles

    found = in_parallel(middles_in, own.blocks)
    middles = np.unique(np.concatenate([middles for _, middles in found]))
    shape = (len(coded.answers(dataset).cells), kinds, max(len(middles), 1))
    keys = [
        (runs.cell.astype(np.int64) * kinds + runs.measure) * shape[2] + np.searchsorted(middles, its_middles)[place]
        for runs, (place, its_middles) in zip(own.blocks, found, strict=True)
    ]
    present, n = _frequencies(np.concatenate(keys), math.prod(shape))
    cell, measure, place = np.unravel_index(present, shape)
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
        np.isin(cell, chosen_cells(dataset, selection)),
        coded.answers(dataset).cells[dataset.dimensions].astype("category"),
    )
    return pd.concat([cells.iloc[cell[kept]].reset_index(drop=True), rows[kept].reset_index(drop=True)], axis=1)


def medians(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    """The median of all the source's amounts for each `by` and `measure`: `n` answers, `amounts, estimate, low, high`.

    The interval is Woodruff's: a pair of order statistics, as far from the middle as the share below the median is
    uncertain. That uncertainty is summed by answer, since the amounts in one answer move together.
    """
    own, (group, groups) = _amounts(dataset, source), grouped(dataset, selection, by)
    kinds, steps = max(len(own.measures), 1), len(own.values) + 1
    # Cells that are not chosen go to a group of their own, which is dropped at the end.
    first, size = np.where(group < 0, len(groups), group) * kinds, (len(groups) + 1) * kinds
    keys = in_parallel(
        lambda runs: np.repeat((first[runs.cell] + runs.measure) * steps, runs.sizes) + runs.places, own.blocks
    )
    distinct, times = _frequencies(np.concatenate(keys), size * steps)
    amounts, reached = np.bincount(distinct // steps, times, size).astype(int), times.cumsum()
    present = np.flatnonzero(amounts[: len(groups) * kinds])
    starts, amounts = (amounts.cumsum() - amounts)[present], amounts[present]

    def ranked(place: Array) -> Array:
        return np.asarray(own.values[distinct[np.searchsorted(reached, starts + place, "right")] % steps])

    estimate = np.zeros(size)
    estimate[present] = (ranked((amounts - 1) // 2) + ranked(amounts // 2)) / 2
    limits = [np.searchsorted(own.values, estimate, side).astype(np.int32) for side in ("left", "right")]

    def sums(runs: _Runs) -> Array:
        run, ends = first[runs.cell] + runs.measure, runs.sizes.cumsum() - 1
        key = np.repeat(run, runs.sizes)
        below = (np.diff((runs.places < limit[key]).cumsum()[ends], prepend=0) for limit in limits)
        squares = ((count - runs.sizes / 2) ** 2 for count in below)
        return np.array([np.bincount(run, weights, size) for weights in (None, *squares)])

    answers, *spreads = reduce(add, in_parallel(sums, own.blocks))[:, present]
    n = answers.astype(int)
    place = np.ceil(amounts / 2 - Z_95 * np.sqrt(np.maximum(*spreads)) - amounts / n / 2).astype(int)
    has_interval, place = (n >= _FEWEST_FOR_INTERVAL) & (place >= 1), np.maximum(place, 1)
    low, high = (np.where(has_interval, ranked(end), np.nan) for end in (place - 1, amounts - place))
    table = groups.iloc[present // kinds].reset_index(drop=True)
    return table.assign(
        measure=own.measures[present % kinds], n=n, amounts=amounts, estimate=estimate[present], low=low, high=high
    )


@lru_cache(maxsize=64)
def share_at_least(dataset: Dataset, selection: Selection, source: Source, least: float) -> float:
    answers, (things, pairs) = coded.answers(dataset), coded.things_and_measures(dataset, source)
    is_chosen = np.isin(np.arange(len(answers.cells)), chosen_cells(dataset, selection))[answers.cell]
    is_measured = np.isin(np.arange(len(things.kinds)), pairs.dropna()["kind"])
    limit = np.searchsorted(things.amounts, least)

    def counted(block: slice) -> Array:
        places = things.amount[block]
        kept = is_chosen[things.answer[block]] & is_measured[things.kind[block]] & (places < len(things.amounts))
        return np.array([np.count_nonzero(kept & (places >= limit)), np.count_nonzero(kept)])

    reaching, total = reduce(add, in_parallel(counted, things.blocks()))
    return float(reaching / max(total, 1))
