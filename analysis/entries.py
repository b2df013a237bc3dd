"""The things that readable answers list, with numbers in place of texts, since DuckDB groups those much faster."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import all_cells, cell_columns, require_distinct_ids
from evenhand.analysis.selection import READABLE
from evenhand.analysis.source import Source
from evenhand.data.dataset import Dataset


@dataclass(frozen=True)
class Entries:
    tables: dict[str, pa.Table]
    """For a query: `entries` (answer, cell, item_number, amount) and `lookup` (item_number, measure_number)."""
    measures: pd.Index
    """Sorted. A measure's number is its place here."""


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
    numbered_pairs = pa.table({"item_number": pairs["item_number"], "measure_number": numbers.astype("int32")})
    return Entries({"entries": entries, "lookup": numbered_pairs}, measures)


@cached(4)
def _numbered(dataset: Dataset, sql: str, parameters: tuple[object, ...], column: str) -> tuple[pa.Table, pa.Table]:
    """The distinct values of a column, numbered; and an entry for each row of the query."""
    if not dataset.is_in_workspace:
        require_distinct_ids(dataset)
    items = dataset.arrow(
        f"""SELECT item, (row_number() OVER ())::INTEGER AS item_number
        FROM (SELECT DISTINCT {column} AS item FROM ({sql}))""",
        parameters,
    )
    amount = "listed.amount" if "amount" in dataset.columns_of(sql, parameters) else "NULL"
    cells = all_cells(dataset)[dataset.dimensions].reset_index(names="_cell")
    entries = dataset.arrow(
        f"""WITH readable_answers AS (
            SELECT r.id, r.rowid::INTEGER AS answer, _cell::INTEGER AS cell
            FROM stored.responses r JOIN numbered_cells USING ({cell_columns(dataset)})
            WHERE {READABLE}
        )
        SELECT a.answer, a.cell, i.item_number, {amount}::DOUBLE AS amount
        FROM ({sql}) listed
        JOIN readable_answers a USING (id)
        JOIN numbered_items i ON listed.{column} = i.item""",
        parameters,
        numbered_cells=pa.Table.from_pandas(cells),
        numbered_items=items,
    )
    return items, entries
