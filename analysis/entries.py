"""The things that readable answers list, as arrays of numbers. Millions of them then take little time and memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import cell_of_readable, require_distinct_ids
from evenhand.analysis.selection import READABLE
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset

# The SQL function that gives an answer one amount.
Summary = Literal["median", "max", "min"]
ANSWERS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Entries:
    answer: Array
    """For each entry, its answer's row in `responses`. They are in that order."""
    item: Array
    amount: Array
    lookup: "scipy.sparse.csr_array"
    """By (item, measure): how often the item holds the measure."""
    measures: pd.Index
    """Sorted. A measure's number is its place here."""

    def uses(self, answers: int) -> "scipy.sparse.csr_array":
        """By (row in `responses`, measure): how often the answer holds the measure."""
        return self.items(answers) @ self.lookup

    def items(self, answers: int) -> "scipy.sparse.csr_array":
        """By (row in `responses`, item)."""
        starts = np.searchsorted(self.answer, np.arange(answers + 1, dtype=np.int32)).astype(np.int32)
        ones = np.ones(len(self.answer), np.int32)
        return scipy.sparse.csr_array((ones, self.item, starts), shape=(answers, self.lookup.shape[0]))


@dataclass(frozen=True)
class Amounts:
    """A run is the amounts that one answer gives for one measure, from the lowest up."""

    values: Array
    """All the runs, end to end."""
    size: Array
    """This and the rest are by run."""
    answer: Array
    cell: Array
    measure: Array

    @property
    def starts(self) -> Array:
        return np.asarray(self.size.cumsum(dtype=np.int32) - self.size)

    def summarised(self, summary: Summary) -> Array:
        """One amount for each run."""
        first = self.starts
        last = first + self.size - 1
        if summary == "median":
            half = self.size // 2
            return np.asarray((self.values[first + half] + self.values[last - half]) / 2)
        return np.asarray(self.values[first if summary == "min" else last])


@cached(8)
def entries_of(dataset: Dataset, source: Source) -> Entries:
    if source.lookup is None:
        items, entries = _numbered(dataset, source.sql, source.parameters, "measure")
        lookup = Source("SELECT item, item AS measure FROM numbered_items")
    else:
        items, entries = _numbered(dataset, source.sql, source.parameters, "item")
        lookup = source.lookup
    pairs = dataset.query(
        f"""SELECT item_number, measure::VARCHAR AS measure
        FROM ({lookup.sql}) JOIN numbered_items USING (item)
        WHERE measure IS NOT NULL""",
        lookup.parameters,
        numbered_items=items,
    )
    numbers, measures = pd.factorize(pairs["measure"].astype("str"), sort=True)
    places = (pairs["item_number"].to_numpy(), numbers.astype(np.int32))
    holds = scipy.sparse.csr_array((np.ones(len(pairs), np.int32), places), shape=(len(items), len(measures)))
    return Entries(entries["answer"], entries["item_number"], entries["amount"], holds, measures)


def holding(dataset: Dataset, source: Source, measures: Sequence[str], rows: Array) -> "scipy.sparse.csr_array":
    """By (one of these rows in `responses`, one of these measures): whether the answer holds it."""
    entries = entries_of(dataset, source)
    numbers = entries.measures.get_indexer(list(measures))
    is_found = numbers >= 0
    places = (numbers[is_found].astype(np.int32), np.flatnonzero(is_found).astype(np.int32))
    choosing = scipy.sparse.csr_array((is_found[is_found], places), shape=(len(entries.measures), len(measures)))
    uses = entries.items(dataset.response_count)[rows] @ (entries.lookup @ choosing)
    return scipy.sparse.csr_array((uses.data > 0, uses.indices, uses.indptr), shape=uses.shape)


def amounts_of(dataset: Dataset, source: Source) -> Iterator[Amounts]:
    """Some whole cells at a time, in their order, since sorting takes ten times the memory of the amounts."""
    entries = entries_of(dataset, source)
    cell = cell_of_readable(dataset)
    sizes = np.bincount(cell[cell >= 0], minlength=1)
    block_of_cell = (sizes.cumsum() - sizes) // ANSWERS_AT_ONCE
    block_of_entry = block_of_cell.astype(np.int16)[cell][entries.answer]
    is_given = np.isfinite(entries.amount)
    for block in np.unique(block_of_cell):
        yield _in_runs(entries, np.flatnonzero(is_given & (block_of_entry == block)), cell)


def _in_runs(entries: Entries, chosen: Array, cell: Array) -> Amounts:
    named = entries.lookup[entries.item[chosen]].tocoo()
    chosen = chosen[named.row]
    amount, distinct = pd.factorize(entries.amount[chosen], sort=True)

    # One key sorts many times as fast as three.
    shape = (len(cell), max(len(entries.measures), 1), max(len(distinct), 1))
    keys = np.sort(np.ravel_multi_index((entries.answer[chosen], named.col, amount), shape))
    run, amount = np.divmod(keys, shape[-1])
    starts = np.flatnonzero(np.diff(run, prepend=-1))
    size = np.diff(starts, append=len(keys)).astype(np.int32)
    answer, measure = np.array(np.divmod(run[starts], shape[1]), np.int32)
    return Amounts(distinct[amount], size, answer, cell[answer], measure)


@cached(4)
def _numbered(
    dataset: Dataset, sql: str, parameters: tuple[object, ...], column: str
) -> tuple[pa.Table, dict[str, Array]]:
    """The distinct values of a column, numbered; and an entry for each row of the query."""
    if not dataset.is_in_workspace:
        require_distinct_ids(dataset)
    items = dataset.arrow(
        f"""SELECT item, (row_number() OVER () - 1)::INTEGER AS item_number
        FROM (SELECT DISTINCT {column} AS item FROM ({sql}))""",
        parameters,
    )
    amount = "listed.amount" if "amount" in dataset.columns_of(sql, parameters) else "NULL"
    entries = dataset.arrow(
        f"""SELECT a.answer, i.item_number, {amount}::DOUBLE AS amount
        FROM ({sql}) listed
        JOIN (SELECT id, rowid::INTEGER AS answer FROM stored.responses WHERE {READABLE}) a USING (id)
        JOIN numbered_items i ON listed.{column} = i.item""",
        parameters,
        numbered_items=items,
    )
    # The rows come in long sorted runs, which this kind of sort merges.
    order = np.argsort(entries["answer"].to_numpy(), kind="stable")
    return items, {name: entries[name].to_numpy()[order] for name in entries.column_names}
