"""The aggregates that comparisons are made from. DuckDB does the counting; no answer's text reaches Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from analysis.selection import READABLE, Selection
from analysis.stats.intervals import Z_95, Array
from data.dataset import STATUSES, Dataset, quote

# Below six answers no interval for a median can reach 95%.
_FEWEST_FOR_INTERVAL = 6


@dataclass(frozen=True)
class Source:
    """A query with the column `id`, which names a response, and its parameters."""

    sql: str
    parameters: tuple[object, ...] = ()


@dataclass(frozen=True)
class Tally:
    cells: pd.DataFrame
    """A row for each combination of the dataset's dimensions, with its number of answers, `n`."""
    measures: list[str]
    hits: Array
    """By (measure, cell): how many of those answers hold the measure."""


@lru_cache(maxsize=64)
def statuses(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    """For each cell, its number of responses in each status."""
    where, parameters = selection.sql()
    counts = ", ".join(f"count(*) FILTER (status = '{status}') AS {quote(status)}" for status in STATUSES)
    return dataset.query(
        f"SELECT {_columns(dataset.dimensions)}, {counts} FROM responses r WHERE {where} GROUP BY ALL ORDER BY ALL",
        parameters,
    )


@lru_cache(maxsize=32)
def tally(dataset: Dataset, selection: Selection, source: Source, measures: tuple[str, ...]) -> Tally:
    """Counts the readable answers that hold each of `measures`, found in the source's column `measure`.

    An answer counts once, however many times it holds the measure.
    """
    cells = statuses(dataset, selection)
    cells = cells[dataset.dimensions].assign(n=cells["ok"] + cells["cut"])
    where, parameters = selection.sql()
    found = dataset.query(
        f"""SELECT {_columns(dataset.dimensions)}, s.measure AS _measure, count(*) AS _hits
        FROM (SELECT DISTINCT id, measure FROM ({source.sql})) s JOIN responses r USING (id)
        WHERE {where} AND {READABLE} GROUP BY ALL""",
        [*source.parameters, *parameters],
    )
    found["_place"] = pd.Index(measures, dtype="str").get_indexer(found["_measure"])
    found = found[found["_place"] >= 0]
    hits = np.zeros((len(measures), len(cells)), dtype=np.int64)
    if len(found):
        found = found.merge(cells[dataset.dimensions].reset_index(names="_cell"))
        hits[found["_place"], found["_cell"]] = found["_hits"]
    return Tally(cells, list(measures), hits)


@lru_cache(maxsize=32)
def histogram(dataset: Dataset, selection: Selection, source: Source) -> pd.DataFrame:
    """For each cell and `measure`, how many answers (`n`) have each `amount`: the median of the answer's own."""
    where, parameters = selection.sql()
    return dataset.query(
        f"""SELECT {_columns(dataset.dimensions)}, s.measure, s.amount, count(*) AS n
        FROM (SELECT id, measure, median(amount) AS amount FROM ({source.sql}) GROUP BY ALL) s
        JOIN responses r USING (id) WHERE {where} GROUP BY ALL""",
        [*source.parameters, *parameters],
    )


def medians(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    """The median of all the source's amounts for each `by` and `measure`: `n` answers, `amounts, estimate, low, high`.

    The interval is Woodruff's: a pair of order statistics, as far from the middle as the share below the median is
    uncertain. That uncertainty is summed by answer, since the amounts in one answer move together.
    """
    where, parameters = selection.sql()
    keys = ", ".join([*map(quote, by), "measure"])
    return dataset.query(
        f"""WITH chosen AS (
            SELECT {_columns(by)}, s.measure, id, s.amount
            FROM ({source.sql}) s JOIN responses r USING (id) WHERE {where}
        ), middles AS (
            SELECT {keys}, median(amount) AS estimate, count(*) AS amounts, list_sort(list(amount)) AS sorted
            FROM chosen GROUP BY ALL
        ), answers AS (
            SELECT {keys}, id, count_if(amount <= estimate) - count(*) / 2 AS ties_low,
                count_if(amount < estimate) - count(*) / 2 AS ties_high
            FROM chosen JOIN middles USING ({keys}) GROUP BY ALL
        ), spreads AS (
            SELECT {keys}, count(*) AS n, sqrt(greatest(sum(ties_low ** 2), sum(ties_high ** 2))) AS spread
            FROM answers GROUP BY ALL
        ), ranked AS (
            SELECT *, ceil(amounts / 2 - {Z_95} * spread - amounts / n / 2)::BIGINT AS place,
                CASE WHEN n >= {_FEWEST_FOR_INTERVAL} AND place >= 1 THEN place END AS lowest
            FROM middles JOIN spreads USING ({keys})
        )
        SELECT {keys}, n, amounts, estimate, sorted[lowest] AS low, sorted[amounts + 1 - lowest] AS high
        FROM ranked ORDER BY ALL""",
        [*source.parameters, *parameters],
    )


def _columns(names: Sequence[str]) -> str:
    return ", ".join(f"r.{quote(name)}" for name in names)
