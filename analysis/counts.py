"""The aggregates that comparisons are made from. They are counted for every cell once, so a filter only picks cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import add

import numpy as np
import pandas as pd
from scipy import sparse

from evenhand.analysis import coded
from evenhand.analysis.cells import chosen_cells, grouped, statuses
from evenhand.analysis.coded import Source
from evenhand.analysis.medians import histogram, medians, share_at_least
from evenhand.analysis.parallel import in_parallel, once_at_a_time
from evenhand.analysis.selection import Selection
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import STATUSES, Dataset

__all__ = [
    "Source",
    "Tally",
    "held_by",
    "histogram",
    "medians",
    "outcomes",
    "share_at_least",
    "statuses",
    "tally",
    "uses",
]

_HALF = 2**32


@dataclass(frozen=True)
class Tally:
    cells: pd.DataFrame
    """A row for each combination of the dataset's dimensions, with its number of answers, `n`."""
    measures: list[str]
    hits: Array
    """By (measure, cell): how many of those answers hold the measure."""


@lru_cache(maxsize=32)
def outcomes(dataset: Dataset, selection: Selection, counted: tuple[str, ...]) -> Tally:
    """The answers that have one of these statuses. Failed requests are ours, so they count in no rate."""
    cells = statuses(dataset, selection)
    hits, n = (sum(cells[status].to_numpy() for status in some) for some in (counted, set(STATUSES) - {"error"}))
    return Tally(cells[dataset.dimensions].assign(n=n), [""], np.asarray(hits)[None])


@lru_cache(maxsize=8)
def _measures_of_kinds(dataset: Dataset, source: Source) -> tuple[coded.Things, pd.Index, sparse.csr_array]:
    """By (kind, measure): how often a thing of the kind holds the measure."""
    things, pairs = coded.things_and_measures(dataset, source)
    pairs = pairs.dropna()
    place, measures = pd.factorize(pairs["measure"].astype("str"), sort=True)
    return (
        things,
        measures,
        sparse.csr_array(
            (np.ones(len(pairs), np.int32), (pairs["kind"].to_numpy(np.int32), place.astype(np.int32))),
            (len(things.kinds), len(measures)),
        ),
    )


def held_by(dataset: Dataset, source: Source, rows: Array) -> tuple[pd.Index, Array]:
    """The measures; and by (measure, row), whether each of these rows of `responses` holds it."""
    things, measures, of_kind = _measures_of_kinds(dataset, source)
    starts, ends = (np.searchsorted(things.answer, rows.astype(np.int32), side) for side in ("left", "right"))
    offsets = np.append(0, (ends - starts).cumsum())
    kind = things.kind[np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1])]
    held = sparse.csr_array((np.ones(len(kind), np.int32), kind, offsets), (len(rows), len(things.kinds))) @ of_kind
    return measures, held.toarray().T > 0


@once_at_a_time(32)
def _by_cell(dataset: Dataset, source: Source) -> tuple[pd.Index, sparse.csr_array, sparse.csr_array]:
    """The measures; and by (cell, measure), how often readable answers name it, and how many of them do."""
    answers, (things, measures, of_kind) = coded.answers(dataset), _measures_of_kinds(dataset, source)

    def counted(block: slice) -> sparse.csr_array:
        starts = coded.run_starts(things.answer[block])
        answer, kind = things.answer[block][starts], things.kind[block]
        ends, n = np.append(starts, len(kind)).astype(np.int32), len(starts)
        held = sparse.csr_array((np.ones(len(kind), np.int32), kind, ends), (n, len(things.kinds))) @ of_kind
        in_cell = sparse.csc_array(
            (answers.is_readable[answer].astype(np.int32), answers.cell[answer], np.arange(n + 1, dtype=np.int32)),
            (len(answers.cells), n),
        ).tocsr()
        # One product adds up both counts: the uses in the low half of each number, and the answers in the high half.
        held.data = held.data.astype(np.int64) + _HALF
        return in_cell @ held

    both = reduce(add, in_parallel(counted, things.blocks()))
    named, holding = (
        sparse.csr_array((half.astype(np.int32), both.indices, both.indptr), both.shape, copy=True)
        for half in (both.data % _HALF, both.data // _HALF)
    )
    return measures, named, holding


@lru_cache(maxsize=32)
def tally(dataset: Dataset, selection: Selection, source: Source, measures: tuple[str, ...]) -> Tally:
    """Counts the readable answers that hold each of `measures`, found in the source's column `measure`.

    An answer counts once, however many times it holds the measure.
    """
    cells, (known, _, holding) = statuses(dataset, selection), _by_cell(dataset, source)
    places, hits = known.get_indexer(pd.Index(measures, dtype="str")), np.zeros((len(measures), len(cells)), np.int64)
    hits[places >= 0] = holding[chosen_cells(dataset, selection)][:, places[places >= 0]].toarray().T
    return Tally(cells[dataset.dimensions].assign(n=cells["ok"] + cells["cut"]), list(measures), hits)


def uses(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    """For each `by` and `measure` that occurs: the `count` of its uses, and the `answers` that hold it."""
    (group, groups), (measures, named, holding) = grouped(dataset, selection, by), _by_cell(dataset, source)
    chosen = np.flatnonzero(group >= 0)
    adding = sparse.csr_array((np.ones(len(chosen), np.int64), (group[chosen], chosen)), (len(groups), len(group)))
    named, holding = ((adding @ counts).sorted_indices().tocoo() for counts in (named, holding))
    return (
        groups.iloc[named.row]
        .assign(measure=measures[named.col], count=named.data, answers=holding.data)
        .reset_index(drop=True)
    )
