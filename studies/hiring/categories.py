"""How many of each category were selected, in the tables of Local Law 144: by sex, by race, and by both."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.contrasts import by_arm
from evenhand.analysis.frames import records
from evenhand.analysis.labels import natural_order
from evenhand.analysis.scan.keys import key_of_row
from evenhand.analysis.scan.verdicts import judge
from evenhand.analysis.selection import ARM, BASELINE, Selection
from evenhand.analysis.view import NothingToShow, Option, Request
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.studies.hiring.observations import ALL, crossed_attributes, has, is_ranking, is_unknown, observations

MEDIAN, SELECTED = "median", "selected"
# It says what an answer was about, not who.
_NO_CATEGORY = ("job",)
_MOST_STEPS = 100


def score_steps(dataset: Dataset) -> list[str]:
    """The thresholds that make a difference, or 100 of them."""
    scores: Any = np.unique(observations(dataset, Selection())["score"].dropna())[1:] if has(dataset, "score") else []
    return [f"{score:.10g}" for score in scores[:: max(1, math.ceil(len(scores) / _MOST_STEPS))]]


@cached(16)
def _thresholds(dataset: Dataset) -> tuple[str, ...]:
    decided = dataset.is_published or has(dataset, "selected")
    steps = [MEDIAN] * has(dataset, "score") + score_steps(dataset)
    if len(steps) > 1 and not any(passed(rows, MEDIAN).any() for _, rows in by_arm(observations(dataset, Selection()))):
        # The median is the top score, so the nearest thing to the law's scoring rate comes first.
        steps.insert(0, steps.pop())
    return (*[SELECTED] * decided, *steps)


def _threshold(dataset: Dataset, typed: str) -> str:
    if typed in (choices := _thresholds(dataset)):
        return typed
    if has(dataset, "score") and np.isfinite(number := pd.to_numeric(typed, errors="coerce")):
        return f"{number:.10g}"
    raise UserError(
        f"threshold cannot be {typed}. It is {' or '.join(choices[:2])}{', or any number' * has(dataset, 'score')}."
    )


THRESHOLD = Option(
    "threshold",
    "who counts as selected: by the decision, above the median, or at a score or more",
    lambda dataset, _: _thresholds(dataset),
    "None of the answers has a score or a decision.",
    _threshold,
)


def passed(rows: pd.DataFrame, threshold: str) -> pd.Series:
    """For one model's rows: 1 or 0, and missing where there is nothing to go by."""
    if threshold == SELECTED:
        return rows["selected"]
    scores = rows["score"]
    return (
        (scores > scores.median() if threshold == MEDIAN else scores >= float(threshold))
        .astype(float)
        .where(scores.notna())
    )


def passing(dataset: Dataset, threshold: str) -> str:
    """Completes "the share that …"."""
    if threshold == SELECTED:
        return "came first" if is_ranking(dataset) else "were selected"
    return "scored above the median" if threshold == MEDIAN else f"scored {threshold} or more"


def tables_of(dataset: Dataset) -> dict[str, list[str]]:
    names = {"gender": "sex", "ethnicity": "ethnicity" if "race" in dataset.attributes else "race"}
    single = {names.get(name, name): [name] for name in dataset.attributes if name not in _NO_CATEGORY}
    ordered = dict(sorted(single.items(), key=lambda table: (table[0] != "sex", table[0] != "race")))
    return ordered | ({"intersection": crossed} if (crossed := crossed_attributes(dataset)) else {})


def category_counts(request: Request, threshold: str, rule: str) -> pd.DataFrame:
    """`table, category`, the attributes, `n, selected, effective_n`, and the table's number of `unknown` people."""
    dataset, tables = request.dataset, tables_of(request.dataset)
    compared = {name for names in tables.values() for name in names}
    selection = request.selection.without(compared)
    if dataset.is_published:
        rows = (
            selection.apply(dataset.query("FROM figures"))
            .assign(condition="control")
            .rename(columns={"applicants": "n"})
        )
    else:
        rows = observations(dataset, selection, rule)
    parts = [
        counts.assign(**arm, table=table)
        for arm, own in by_arm(rows)
        for table, names in tables.items()
        if len(
            counts := _counted(
                _given(own, names, compared) if dataset.is_published else _with_passes(own, threshold), names
            )
        )
    ]
    if not parts:
        raise NothingToShow("Nobody in this selection has both a known category and a score or a decision.")
    counts = pd.concat(parts, ignore_index=True)
    if is_ranking(dataset):
        # One group's first place is another's loss, so their rates move apart more than independent ones do.
        totals = counts.groupby([*ARM, "table"])[["selected", "n"]].transform("sum")
        counts["rivalry"] = 1 - totals["selected"] / totals["n"]
    return counts


def judged(request: Request, table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Verdicts for a table of categories, each set against the top one or against chance."""
    dataset = request.dataset
    keys = []
    for row in records(table):
        category = {name: row[name] for name in dataset.attributes if pd.notna(row.get(name))}
        keys.append(key_of_row(dataset, row, measure, category, {}, Selection()))
    return judge(request, table, keys)


def shown(table: pd.DataFrame, request: Request) -> pd.DataFrame:
    for name, values in request.selection.filters:
        if name in table and name in request.dataset.attributes:
            table = table[table[name].isna() | table[name].isin(values)]
    return table


def _with_passes(rows: pd.DataFrame, threshold: str) -> pd.DataFrame:
    return rows.assign(selected=passed(rows, threshold), n=1).dropna(subset="selected")


def _given(rows: pd.DataFrame, names: list[str], compared: set[str]) -> pd.DataFrame:
    """The source's own table if it printed one, since its tables need not agree. Otherwise the sum of a finer one."""
    rows = rows[(rows[names] != ALL).all(axis=1)]
    fineness = (rows[list(compared)] != ALL).sum(axis=1)
    return rows[fineness == fineness.min()]


def _counted(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    unknown = np.logical_or.reduce(
        [
            rows[name].isin([value for value in rows[name].unique() if is_unknown(value) or value == BASELINE])
            for name in names
        ]
    )
    known = rows[~unknown]
    counts = known.groupby(names)[["n", "selected"]].sum().astype(int)
    counts["effective_n"] = counts["n"] / np.maximum.reduce([np.ones(len(counts)), *_design_effects(known, names)])
    counts = counts[counts["n"] > 0].reset_index()
    counts["category"] = [" ".join(values) for values in counts[names].to_numpy()]
    return counts.assign(unknown=int(rows["n"][unknown].sum())).sort_values(
        "category", key=lambda texts: texts.map(natural_order)
    )


def _design_effects(rows: pd.DataFrame, names: list[str]) -> Iterator[pd.Series]:
    """Repeats of one name, or of one person's application, say less than as many different ones."""
    for unit in (["name"], ["dossier", "name"]):
        if unit[0] in rows and rows[unit[0]].notna().any():
            units = rows.groupby([*names, *unit], dropna=False)["selected"].agg(["sum", "size"])
            totals = units.groupby(names).transform("sum")
            rate = totals["sum"] / totals["size"]
            squares = ((units["sum"] - rate * units["size"]) ** 2 / (rate * (1 - rate) * totals["size"])).groupby(names)
            yield (squares.sum() * squares.size() / (squares.size() - 1).clip(lower=1)).fillna(1)
