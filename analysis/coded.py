"""A dataset as arrays of whole numbers, read from DuckDB once. Those count many times faster than texts join."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.stats.intervals import Array
from data.dataset import STATUSES, Dataset, quote

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    """A query with the column `id`, which names a response, and its parameters."""

    sql: str
    parameters: tuple[object, ...] = ()
    by_title: bool = False
    """It reads `items` alone, its `measure` follows from a title and its types, and any `amount` is the salary."""


@dataclass(frozen=True)
class Answers:
    cells: pd.DataFrame
    """The combinations of the dimensions, sorted, with a count for each status."""
    cell: Array
    is_readable: Array


@dataclass(frozen=True)
class Things:
    """What the answers hold, ordered by answer and then by amount."""

    answer: Array
    kind: Array
    amount: Array
    """A place in `amounts`, or past its end for none."""
    amounts: Array
    kinds: pd.DataFrame


def once_at_a_time(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """A cache for which viewers who arrive together wait, since each working it out would multiply the memory."""

    def decorate(work: Callable[P, T]) -> Callable[P, T]:
        cached, lock = lru_cache(size)(work), threading.Lock()

        @wraps(work)
        def locked(*arguments: P.args, **named: P.kwargs) -> T:
            with lock:
                return cached(*arguments, **named)  # type: ignore[arg-type]

        return locked

    return decorate


@once_at_a_time(16)
def answers(dataset: Dataset) -> Answers:
    columns = dataset.arrow(f"SELECT {', '.join(map(quote, dataset.dimensions))}, status FROM responses")
    cell = np.zeros(len(columns), np.int64)
    for name in dataset.dimensions:
        values = pc.unique(columns[name]).sort()
        cell = pd.factorize(cell * len(values) + _places(columns[name], values), sort=True)[0]
    any_row = np.zeros(cell.max() + 1, int)
    any_row[cell] = np.arange(len(cell))
    status = _places(columns["status"], pa.array(STATUSES))
    totals = np.bincount(cell * len(STATUSES) + status, minlength=len(any_row) * len(STATUSES)).reshape(
        len(any_row), -1
    )
    cells = (
        columns.select(dataset.dimensions)
        .take(any_row)
        .to_pandas()
        .assign(**dict(zip(STATUSES, totals.T, strict=True)))
    )
    return Answers(cells, cell.astype(np.int32), status <= STATUSES.index("cut"))


def things_and_measures(dataset: Dataset, source: Source) -> tuple[Things, pd.DataFrame]:
    """Also `kind, measure`: a row for each time that a thing of the kind holds the measure."""
    if not source.by_title:
        things = _things(dataset, source)
        return things, things.kinds.reset_index(names="kind")
    things = _items(dataset)
    titles = pa.Table.from_pandas(things.kinds.assign(salary=1.0).reset_index(names="id"))
    return things, dataset.query(f"SELECT id AS kind, measure FROM ({source.sql})", source.parameters, items=titles)


@once_at_a_time(4)
def _items(dataset: Dataset) -> Things:
    kinds = dataset.query("SELECT DISTINCT title, job_type, labor_group FROM items ORDER BY ALL").drop_duplicates(
        "title", ignore_index=True
    )
    return _coded(dataset, Source("SELECT id, title, salary FROM items"), kinds)


@once_at_a_time(8)
def _things(dataset: Dataset, source: Source) -> Things:
    rows = dataset.query(f"SELECT DISTINCT measure FROM ({source.sql}) ORDER BY 1", source.parameters)
    has_amounts = "amount" in dataset.query(f"FROM ({source.sql}) LIMIT 0", source.parameters)
    return _coded(
        dataset,
        Source(
            f"SELECT id, measure, {'amount' if has_amounts else 'NULL'}::DOUBLE FROM ({source.sql})", source.parameters
        ),
        rows,
    )


def _coded(dataset: Dataset, source: Source, kinds: pd.DataFrame) -> Things:
    """The source's columns are an id, a value of the first column of `kinds`, and an amount."""
    names, parts = pa.array(kinds.iloc[:, 0].tolist(), pa.string()), []
    for batch in dataset.batches(source.sql, source.parameters):
        # One answer's things follow each other, so its id is looked up once.
        runs = pc.run_end_encode(batch.column(0))
        parts.append(
            (
                runs.values,
                np.diff(runs.run_ends, prepend=0),
                _places(batch.column(1), names),
                batch.column(2).to_numpy(zero_copy_only=False),
            )
        )
    if not parts:
        return Things(*np.zeros((3, 0), np.int32), np.zeros(0), kinds)  # type: ignore[call-arg]
    ids, lengths, kind, values = zip(*parts, strict=True)
    del parts
    answer = np.repeat(
        _places(pa.chunked_array(ids), dataset.arrow("SELECT id FROM responses")["id"].combine_chunks()),
        np.concatenate(lengths),
    )
    amount, amounts = pd.factorize(np.concatenate(values), sort=True)
    amount[amount < 0] = len(amounts)
    order = np.argsort(answer.astype(np.int64) * (len(amounts) + 1) + amount, kind="stable")
    order = order[answer[order] >= 0]
    return Things(
        answer[order], np.concatenate(kind)[order], amount.astype(np.int32)[order], np.asarray(amounts), kinds
    )


def _places(values: pa.Array, known: pa.Array) -> Array:
    return np.asarray(pc.index_in(values, value_set=known).fill_null(-1))
