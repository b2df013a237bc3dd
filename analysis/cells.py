"""The cells of a dataset. A cell is one combination of its dimensions, and a filter only picks cells."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.analysis.cache import cached, stored
from evenhand.analysis.selection import READABLE, Selection
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import STATUSES, Dataset, quote
from evenhand.data.errors import UserError


def cell_columns(dataset: Dataset, table: str = "") -> str:
    """The dimensions, for a query. `table` is the alias of `responses` in it, if it needs one."""
    prefix = f"{table}." if table else ""
    return ", ".join(prefix + quote(column) for column in dataset.dimensions)


@cached(1)
@stored
def all_cells(dataset: Dataset) -> pd.DataFrame:
    """Each cell's number of responses in each status, sorted. A cell's number is its place in this table."""
    counts = ", ".join(f"count(*) FILTER (status = '{status}') AS {quote(status)}" for status in STATUSES)
    return dataset.query(f"SELECT {cell_columns(dataset)}, {counts} FROM responses GROUP BY ALL ORDER BY ALL")


@cached(1)
def cell_of_readable(dataset: Dataset) -> Array:
    """By row in `responses`: the number of the answer's cell, or -1 if it is not readable."""
    numbered = all_cells(dataset)[dataset.dimensions].reset_index(names="_cell")
    found = dataset.arrow(
        f"""SELECT r.rowid::INTEGER AS answer, _cell::INTEGER AS cell
        FROM stored.responses r JOIN numbered_cells USING ({cell_columns(dataset)})
        WHERE {READABLE}""",
        numbered_cells=pa.Table.from_pandas(numbered),
    )
    cells = np.full(dataset.response_count, -1, np.int32)
    cells[found["answer"].to_numpy()] = found["cell"].to_numpy()
    return cells


@cached(64)
def chosen_cells(dataset: Dataset, selection: Selection) -> Array:
    """The numbers of the cells that a selection picks."""
    numbered = all_cells(dataset).reset_index(names="_cell")
    numbers: Array = selection.apply(numbered)["_cell"].to_numpy()
    return numbers


@cached(64)
def statuses(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    """The rows of `all_cells` that a selection picks."""
    return all_cells(dataset).iloc[chosen_cells(dataset, selection)].reset_index(drop=True)


def panels(dataset: Dataset, selection: Selection, by: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The chosen cells' combinations of `by`, sorted; and for each `cell`, the number of its combination as `panel`."""
    chosen = statuses(dataset, selection)[list(by)]
    combinations = chosen.drop_duplicates().sort_values(list(by), ignore_index=True)
    numbers = chosen.groupby(list(by)).ngroup()
    return combinations, pd.DataFrame({"cell": chosen_cells(dataset, selection), "panel": numbers})


@cached(1)
def require_distinct_ids(dataset: Dataset) -> None:
    """A join on `id` would count such answers twice. What the workspace holds was checked when it was saved."""
    ((repeats,),) = dataset.rows("SELECT count(*) - count(DISTINCT id) FROM responses")
    if repeats:
        raise UserError(f"{dataset.name} is a damaged dataset: two of its responses cannot be told apart.")
