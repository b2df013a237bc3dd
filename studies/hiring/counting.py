"""How many of each category were selected, in the tables of Local Law 144: by sex, by race, and by both."""

from itertools import chain

import numpy as np
import pandas as pd

from evenhand.analysis.contrasts import by_arm
from evenhand.analysis.labels import natural_order
from evenhand.analysis.selection import ARM, BASELINE, Selection
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.view import NothingToShow, Request
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring.categories import passed, tables_of
from evenhand.studies.hiring.observations import ALL, is_ranking, is_unknown, observations


def category_counts(request: Request, threshold: str, rule: str) -> pd.DataFrame:
    """`table, category`, the attributes, `n, selected, effective_n`, and the table's number of `unknown` people."""
    dataset = request.dataset
    tables = tables_of(dataset)
    compared = set(chain.from_iterable(tables.values()))
    rows = _rows(dataset, request.selection.without(compared), rule)

    parts = []
    for arm, arm_rows in by_arm(rows):
        for table, attributes in tables.items():
            if dataset.is_published:
                table_rows = _published_table(arm_rows, attributes, compared)
            else:
                table_rows = _with_decisions(arm_rows, threshold)
            counts = _table_counts(table_rows, attributes)
            if not counts.empty:
                parts.append(counts.assign(**arm, table=table))
    if not parts:
        raise NothingToShow("Nobody in this selection has both a known category and a score or a decision.")

    counts = pd.concat(parts, ignore_index=True)
    if is_ranking(dataset):
        # One group's first place is another's loss, so their rates move apart more than independent ones do.
        totals = counts.groupby([*ARM, "table"])[["selected", "n"]].transform("sum")
        counts["rivalry"] = 1 - totals["selected"] / totals["n"]
    return counts


def _rows(dataset: Dataset, selection: Selection, rule: str) -> pd.DataFrame:
    if not dataset.is_published:
        return observations(dataset, selection, rule)
    figures = selection.apply(dataset.query("FROM figures"))
    return figures.assign(condition="control").rename(columns={"applicants": "n"})


def _with_decisions(rows: pd.DataFrame, threshold: str) -> pd.DataFrame:
    rows = rows.assign(selected=passed(rows, threshold), n=1)
    return rows.dropna(subset="selected")


def _published_table(figures: pd.DataFrame, attributes: list[str], compared: set[str]) -> pd.DataFrame:
    """The source's own table if it printed one, since its tables need not agree. Otherwise the rows of a finer one."""
    is_split_by_each = (figures[attributes] != ALL).all(axis=1)
    figures = figures[is_split_by_each]
    splits = (figures[list(compared)] != ALL).sum(axis=1)
    return figures[splits == splits.min()]


def _table_counts(rows: pd.DataFrame, attributes: list[str]) -> pd.DataFrame:
    has_unknown = _has_unknown_category(rows, attributes)
    known = rows[~has_unknown]
    counts = known.groupby(attributes)[["n", "selected"]].sum().astype(int)

    # Repeats of one name, or of one person's application, say less than as many different ones.
    design_effect = np.ones(len(counts))
    if _is_recorded(known, "name"):
        design_effect = np.maximum(design_effect, _design_effect(known, attributes, cluster=["name"]))
    if _is_recorded(known, "dossier"):
        design_effect = np.maximum(design_effect, _design_effect(known, attributes, cluster=["dossier", "name"]))
    counts["effective_n"] = counts["n"] / design_effect

    counts = counts[counts["n"] > 0].reset_index()
    counts["category"] = [" ".join(values) for values in counts[attributes].to_numpy()]
    counts["unknown"] = int(rows["n"][has_unknown].sum())
    return counts.sort_values("category", key=lambda names: names.map(natural_order))


def _has_unknown_category(rows: pd.DataFrame, attributes: list[str]) -> Array:
    has_unknown = np.zeros(len(rows), dtype=bool)
    for attribute in attributes:
        column = rows[attribute]
        unknown_values = [value for value in column.unique() if is_unknown(value) or value == BASELINE]
        has_unknown |= column.isin(unknown_values).to_numpy()
    return has_unknown


def _is_recorded(rows: pd.DataFrame, column: str) -> bool:
    return column in rows and bool(rows[column].notna().any())


def _design_effect(rows: pd.DataFrame, attributes: list[str], cluster: list[str]) -> Array:
    """For each category: the variance of its rate with these clusters, over that with independent rows."""
    clusters = rows.groupby([*attributes, *cluster], dropna=False)["selected"].agg(["sum", "size"])
    totals = clusters.groupby(attributes).transform("sum")
    rate = totals["sum"] / totals["size"]
    residuals = clusters["sum"] - rate * clusters["size"]
    binomial_variance = rate * (1 - rate) * totals["size"]
    squares = (residuals**2 / binomial_variance).groupby(attributes)

    cluster_count = squares.size()
    degrees_of_freedom = (cluster_count - 1).clip(lower=1)
    design_effect = squares.sum() * cluster_count / degrees_of_freedom
    return np.asarray(design_effect.fillna(1))
