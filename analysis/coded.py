"""A dataset as arrays of whole numbers, read from DuckDB once. Those count many times faster than texts join."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.analysis.parallel import in_parallel, once_at_a_time
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import STATUSES, Dataset, quote
from evenhand.data.errors import UserError

# So many things fit the processor's cache, and their working arrays reuse the same memory.
_BLOCK = 200_000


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
    """What the answers hold, ordered by answer."""

    answer: Array
    kind: Array
    amount: Array
    """A place in `amounts`, or past its end for none."""
    amounts: Array
    kinds: pd.DataFrame

    def blocks(self) -> list[slice]:
        """Parts that split no answer. There is always one."""
        cuts = np.unique(np.searchsorted(self.answer, self.answer[_BLOCK::_BLOCK]))
        return [slice(*ends) for ends in pairwise([0, *cuts[cuts > 0], len(self.answer)])]


@once_at_a_time(16)
def answers(dataset: Dataset) -> Answers:
    cell = ", ".join(map(quote, dataset.dimensions))
    found = dataset.query(
        f"""SELECT {cell}, status, hash({cell}, status) AS _hash, count(*) AS _n
        FROM responses GROUP BY ALL ORDER BY ALL"""
    )
    is_new = ~found.duplicated(dataset.dimensions).to_numpy()
    place, status = is_new.cumsum(dtype=np.int32) - 1, pd.Index(STATUSES).get_indexer(found["status"])
    status[status < 0] = STATUSES.index("error")
    totals = np.zeros((is_new.sum(), len(STATUSES)), np.int64)
    np.add.at(totals, (place, status), found["_n"].to_numpy())
    cells = found[dataset.dimensions][is_new].reset_index(drop=True).join(pd.DataFrame(totals, columns=STATUSES))
    row = _index(dataset, found["_hash"]).get_indexer(_hashes(dataset, f"{cell}, status"))
    return Answers(cells, place[row], (status <= STATUSES.index("cut"))[row])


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
    kinds = dataset.query(
        """SELECT title, job_type, labor_group, jobs, hash(title) AS _hash FROM stored.items i
        JOIN (SELECT min(rowid) AS first, count(*) AS jobs FROM stored.items GROUP BY title) ON i.rowid = first
        ORDER BY title"""
    )
    return _coded(dataset, Source("SELECT id, title AS measure, salary AS amount FROM items"), kinds)


@once_at_a_time(8)
def _things(dataset: Dataset, source: Source) -> Things:
    kinds = dataset.query(
        f"SELECT DISTINCT measure, hash(measure) AS _hash FROM ({source.sql}) ORDER BY 1", source.parameters
    )
    if "amount" not in dataset.query(f"FROM ({source.sql}) LIMIT 0", source.parameters):
        source = Source(f"SELECT *, NULL AS amount FROM ({source.sql})", source.parameters)
    return _coded(dataset, source, kinds)


def _coded(dataset: Dataset, source: Source, kinds: pd.DataFrame) -> Things:
    """Texts stay in DuckDB. Their hashes stand for them, and are looked up many times faster."""
    sql, parameters = f"(SELECT id, measure, amount::DOUBLE AS amount FROM ({source.sql}))", source.parameters
    ids, names = _index(dataset, _hashes(dataset, "id")), _index(dataset, kinds.pop("_hash"))
    distinct = dataset.query(f"SELECT DISTINCT amount FROM {sql} WHERE isfinite(amount) ORDER BY 1", parameters)
    amounts = _index(dataset, distinct["amount"])

    def coded(batch: pa.RecordBatch) -> list[Array]:
        id_hashes, name_hashes, values = (column.to_numpy() for column in batch.columns)
        # One answer's things follow each other, so its id is looked up once.
        starts = run_starts(id_hashes)
        answer = np.repeat(ids.get_indexer(id_hashes[starts]).astype(np.int32), np.diff(starts, append=len(batch)))
        amount = amounts.get_indexer(values).astype(np.int32)
        amount[amount < 0] = len(amounts)
        return [answer, names.get_indexer(name_hashes).astype(np.int32), amount]

    batches = dataset.batches(f"SELECT hash(id), hash(measure), coalesce(amount, 'NaN') FROM {sql}", parameters)
    parts = [part for pair in _two_at_a_time(batches) for part in in_parallel(coded, pair)]
    if not parts:
        return Things(*np.zeros((3, 0), np.int32), np.zeros(0), kinds)  # type: ignore[call-arg]
    answer, kind, amount = in_parallel(np.concatenate, list(zip(*parts, strict=True)))
    if answer[0] < 0 or (answer[1:] < answer[:-1]).any():
        order = np.argsort(answer, kind="stable")[(answer < 0).sum() :]
        answer, kind, amount = answer[order], kind[order], amount[order]
    return Things(answer, kind, amount, amounts.to_numpy(), kinds)


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])


def _two_at_a_time(batches: Iterator[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    while pair := list(islice(batches, 2)):
        yield pair


def _hashes(dataset: Dataset, columns: str) -> Array:
    return np.asarray(dataset.arrow(f"SELECT hash({columns}) FROM responses")[0])


def _index(dataset: Dataset, hashes: Array | pd.Series) -> pd.Index:
    if not (index := pd.Index(hashes)).is_unique:
        raise UserError(f"{dataset.name} is a damaged dataset: two of its responses cannot be told apart.")
    return index
