"""Counts of answers. Every cell is counted once for a revision, and a filter only picks cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from evenhand.analysis.cache import cached, stored
from evenhand.analysis.cells import cell_columns, cell_of_readable, chosen_cells, panels, statuses
from evenhand.analysis.entries import entries_of
from evenhand.analysis.selection import READABLE, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import STATUSES, Dataset, quote


@dataclass(frozen=True)
class Tally:
    cells: pd.DataFrame
    """A row for each combination of the dataset's dimensions, with its number of answers, `n`."""
    measures: list[str]
    hits: Array
    """By (measure, cell): how many of those answers hold the measure."""


@cached(32)
def tally(dataset: Dataset, selection: Selection, source: Source, measures: tuple[str, ...]) -> Tally:
    """Of the readable answers, those that hold each measure. An answer counts once, however often it holds one."""
    cells = statuses(dataset, selection)
    counted = _measures_by_cell(dataset, source)
    labels = counted["measure"].cat
    rows = pd.Index(measures, dtype="str").get_indexer(labels.categories)[labels.codes]
    columns = pd.Index(chosen_cells(dataset, selection)).get_indexer(counted["cell"])
    is_wanted = (rows >= 0) & (columns >= 0)
    hits = np.zeros((len(measures), len(cells)), np.int64)
    hits[rows[is_wanted], columns[is_wanted]] = counted["answers"].to_numpy()[is_wanted]
    readable = cells["ok"] + cells["cut"]
    return Tally(cells[dataset.dimensions].assign(n=readable), list(measures), hits)


def tally_choices(dataset: Dataset, selection: Selection, source: Source, measures: tuple[str, ...]) -> Tally:
    """As `tally`, where an answer makes one choice. Those that made none count in no share."""
    counted = tally(dataset, selection, source, measures)
    choosing = _measures_by_cell(dataset, source).groupby("cell")["answers"].sum()
    n = choosing.reindex(chosen_cells(dataset, selection), fill_value=0).to_numpy()
    return Tally(counted.cells.assign(n=n), counted.measures, counted.hits)


@cached(32)
def tally_yeses(dataset: Dataset, selection: Selection, source: Source) -> Tally:
    """Of the answers that have a `value`, those where it is true."""
    cells = selection.apply(_yeses_by_cell(dataset, source))
    return Tally(cells.drop(columns="_hits"), [""], cells["_hits"].to_numpy()[None])


@cached(32)
def tally_statuses(dataset: Dataset, selection: Selection, counted: tuple[str, ...]) -> Tally:
    """The answers that have one of these statuses. Failed requests count in no rate but their own."""
    cells = statuses(dataset, selection)
    hits = cells[list(counted)].to_numpy().sum(axis=1)
    asked = [status for status in STATUSES if status != "error" or status in counted]
    n = cells[asked].to_numpy().sum(axis=1)
    return Tally(cells[dataset.dimensions].assign(n=n), [""], hits[None])


def uses(dataset: Dataset, selection: Selection, source: Source, by: Sequence[str]) -> pd.DataFrame:
    """For each `by` and `measure` that occurs: the `count` of its uses, and the `answers` that hold it."""
    combinations, panel_of_cell = panels(dataset, selection, by)
    chosen = _measures_by_cell(dataset, source).merge(panel_of_cell)
    totals = chosen.groupby(["panel", "measure"], as_index=False)[["uses", "answers"]].sum()
    table = combinations.iloc[totals["panel"]].reset_index(drop=True)
    return table.assign(measure=totals["measure"].astype("str"), count=totals["uses"], answers=totals["answers"])


@cached(32)
def commonest(dataset: Dataset, source: Source, most: int) -> tuple[str, ...]:
    """By the share of answers in the model that uses each most, so that a model with few answers has its say."""
    by_model = statuses(dataset, Selection()).groupby("model")[list(STATUSES)].sum()
    asked = by_model.sum(axis=1)
    found = uses(dataset, Selection(), source, ["model"])
    # SQL's regexp_extract gives an empty text where it finds nothing.
    found = found[found["measure"] != ""]
    shares = found["answers"] / found["model"].map(asked).astype(float)
    highest = shares.groupby(found["measure"]).max()
    return tuple(highest.sort_values(ascending=False, kind="stable").index[:most])


def observations(dataset: Dataset, selection: Selection, source: Source) -> pd.DataFrame:
    """The source's rows, each with the dimensions that the source does not give itself."""
    return selection.apply(_all_observations(dataset, source))


@cached(4)
def _all_observations(dataset: Dataset, source: Source) -> pd.DataFrame:
    given = dataset.columns_of(source.sql, source.parameters)
    added = ", ".join(f"r.{quote(column)}" for column in dataset.dimensions if column not in given)
    sql = f"SELECT {added}, observed.* FROM ({source.sql}) observed JOIN responses r USING (id)"
    return dataset.arrow(sql, source.parameters).combine_chunks().to_pandas()


@cached(16)
@stored
def _measures_by_cell(dataset: Dataset, source: Source) -> pd.DataFrame:
    """For each `cell` and `measure`: its `uses`, and the `answers` that hold it."""
    entries = entries_of(dataset, source)
    cell = cell_of_readable(dataset)
    answers = np.flatnonzero(cell >= 0).astype(np.int32)
    shape = (cell.max() + 1, len(cell))
    in_cell = scipy.sparse.csr_array((np.ones(len(answers), np.int32), (cell[answers], answers)), shape=shape)

    by_answer = entries.uses(dataset.response_count)
    used = (in_cell @ by_answer).sorted_indices().tocoo()
    by_answer.data[:] = 1
    held = (in_cell @ by_answer).sorted_indices()
    measure = pd.Categorical.from_codes(used.col, entries.measures)
    counted = pd.DataFrame({"cell": used.row, "uses": used.data, "answers": held.data, "measure": measure})
    return counted.astype({"uses": np.int64, "answers": np.int64})


@cached(16)
@stored
def _yeses_by_cell(dataset: Dataset, source: Source) -> pd.DataFrame:
    return dataset.query(
        f"""SELECT {cell_columns(dataset, "r")}, count(*) AS n, sum(s.value::INTEGER)::BIGINT AS _hits
        FROM ({source.sql}) s JOIN responses r USING (id)
        WHERE s.value IS NOT NULL AND {READABLE}
        GROUP BY ALL ORDER BY ALL""",
        source.parameters,
    )
