"""Medians and histograms of amounts, such as pay. Their sources have the columns `id, measure, amount`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.analysis.cache import cached, stored
from evenhand.analysis.cells import all_cells, chosen_cells, panels
from evenhand.analysis.entries import Summary, amounts_of, entries_of
from evenhand.analysis.selection import Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Z_95, Array
from evenhand.data.dataset import Dataset

# Below six answers no interval for a median can reach 95%.
_FEWEST_FOR_INTERVAL = 6
_PANEL = ["panel", "measure"]
_SUMS = ["n", "answers", "first_square", "square_step"]

# An answer's excess is how many more of its amounts lie below a point than above it, so k amounts start it at -k.
# The sum of its squares changes only at an amount, and the steps add up over answers and cells.
_COUNT_AMOUNTS = """
    SELECT cell, measure, amount, count(*)::INTEGER AS n,
        (count(*) FILTER (lower = 0))::INTEGER AS answers,
        sum(if(lower = 0, size * size, 0))::BIGINT AS first_square,
        sum(4 * (2 * lower + 1 - size))::BIGINT AS square_step
    FROM (SELECT * REPLACE (size::BIGINT AS size) FROM amounts)
    GROUP BY ALL"""
_COUNT_SUMMARIES = "SELECT cell, measure, amount, count(*) AS n FROM summaries GROUP BY ALL ORDER BY ALL"
_SUM_BY_PANEL = f"""
    SELECT panel, measure, amount, {", ".join(f"sum({name})::BIGINT AS {name}" for name in _SUMS)}
    FROM by_cell JOIN panel_of_cell USING (cell)
    GROUP BY ALL ORDER BY panel, measure, amount"""


@cached(8)
def histogram(dataset: Dataset, selection: Selection, source: Source, summary: Summary = "median") -> pd.DataFrame:
    """For each cell and `measure`, how many answers (`n`) have each `amount`: the `summary` of the answer's own.

    It can have a million rows, so its texts are categories.
    """
    counted = _in_cells(dataset, selection, _summaries_of_answers(dataset, source, summary))
    cells = all_cells(dataset)[dataset.dimensions].astype("category")
    dimensions = cells.iloc[counted["cell"]].reset_index(drop=True)
    return pd.concat([dimensions, counted[["measure", "amount", "n"]]], axis=1)


def medians(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    """The median of all the source's amounts for each `by` and `measure`: `n` answers, `amounts, estimate, low, high`.

    The interval is Woodruff's: a pair of order statistics, as far from the middle as the share below the median is
    uncertain. That uncertainty is summed by answer, since the amounts in one answer move together.
    """
    return _kept_medians(dataset, selection, source, tuple(by)).copy(deep=False)


@cached(128)
def _kept_medians(dataset: Dataset, selection: Selection, source: Source, by: tuple[str, ...]) -> pd.DataFrame:
    work = _medians if selection.filters else stored(_medians)
    return work(dataset, selection, source, by)


def _medians(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    combinations, panel_of_cell = panels(dataset, selection, by)
    counted = _amounts_by_cell(dataset, source)
    measure = counted["measure"].cat
    by_cell = pa.Table.from_pandas(counted.assign(measure=measure.codes))
    ordered = dataset.query(_SUM_BY_PANEL, by_cell=by_cell, panel_of_cell=pa.Table.from_pandas(panel_of_cell))
    totals = ordered.groupby(_PANEL, as_index=False)[_SUMS].sum()
    amounts = totals["n"].to_numpy()
    starts = amounts.cumsum() - amounts
    reached = ordered["n"].to_numpy().cumsum()

    def order_statistic(rank: Array) -> Array:
        """For each panel, the amount that has `rank` others below it."""
        rows = np.searchsorted(reached, starts + rank, side="right")
        return np.asarray(ordered["amount"].to_numpy()[rows])

    estimate = (order_statistic((amounts - 1) // 2) + order_statistic(amounts // 2)) / 2
    n = totals["answers"].to_numpy()
    reach = Z_95 * np.sqrt(_squared_excess(ordered, totals, estimate)) / 2 + amounts / n / 2
    rank = np.ceil(amounts / 2 - reach).astype(int)
    has_interval = (n >= _FEWEST_FOR_INTERVAL) & (rank >= 1)
    rank = np.maximum(rank, 1)

    table = combinations.iloc[totals["panel"]].reset_index(drop=True)
    return table.assign(
        measure=measure.categories[totals["measure"]],
        n=n,
        amounts=amounts,
        estimate=estimate,
        low=np.where(has_interval, order_statistic(rank - 1), np.nan),
        high=np.where(has_interval, order_statistic(amounts - rank), np.nan),
    )


def _squared_excess(ordered: pd.DataFrame, totals: pd.DataFrame, middles: Array) -> Array:
    """For each panel. An amount that equals the median may count on either side of it, and the larger is taken."""
    panel = ordered.groupby(_PANEL).ngroup().to_numpy()
    distance = ordered["amount"].to_numpy() - middles[panel]
    steps = ordered["square_step"].to_numpy()
    before_middle = np.bincount(panel, steps * (distance < 0))
    past_middle = np.bincount(panel, steps * (distance <= 0))
    return np.asarray(totals["first_square"] + np.maximum(before_middle, past_middle))


def share_at_least(dataset: Dataset, selection: Selection, source: Source, least: float) -> float:
    counted = _in_cells(dataset, selection, _amounts_by_cell(dataset, source))
    reaching = counted["n"][counted["amount"] >= least].sum()
    return float(reaching / max(counted["n"].sum(), 1))


def _in_cells(dataset: Dataset, selection: Selection, counted: pd.DataFrame) -> pd.DataFrame:
    is_chosen = counted["cell"].isin(chosen_cells(dataset, selection))
    return (counted if is_chosen.all() else counted[is_chosen]).reset_index(drop=True)


@cached(8)
@stored
def _amounts_by_cell(dataset: Dataset, source: Source) -> pd.DataFrame:
    parts = []
    for runs in amounts_of(dataset, source):
        by_run = {"cell": runs.cell, "measure": runs.measure, "size": runs.size}
        columns = {name: values.repeat(runs.size) for name, values in by_run.items()}
        lower = np.arange(len(runs.values)) - runs.starts.repeat(runs.size)
        amounts = pa.table(columns | {"amount": runs.values, "lower": lower})
        parts.append(dataset.query(_COUNT_AMOUNTS, amounts=amounts))
    return _stacked(dataset, source, parts)


@cached(8)
@stored
def _summaries_of_answers(dataset: Dataset, source: Source, summary: Summary) -> pd.DataFrame:
    parts = []
    for runs in amounts_of(dataset, source):
        summaries = pa.table({"cell": runs.cell, "measure": runs.measure, "amount": runs.summarised(summary)})
        parts.append(dataset.query(_COUNT_SUMMARIES, summaries=summaries))
    return _stacked(dataset, source, parts)


def _stacked(dataset: Dataset, source: Source, parts: list[pd.DataFrame]) -> pd.DataFrame:
    """With the measures in place of their numbers."""
    counted = pd.concat(parts, ignore_index=True)
    return counted.assign(measure=pd.Categorical.from_codes(counted["measure"], entries_of(dataset, source).measures))
