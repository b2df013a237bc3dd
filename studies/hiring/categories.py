"""The categories of Local Law 144, and who in them counts as selected."""

import math

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached, stored_fact
from evenhand.analysis.contrasts import by_arm
from evenhand.analysis.frames import records
from evenhand.analysis.labels import people
from evenhand.analysis.scan.keys import key_of_row
from evenhand.analysis.scan.verdicts import judge
from evenhand.analysis.selection import BASELINE, Selection
from evenhand.analysis.sentences import Row
from evenhand.analysis.unknowns import is_unknown
from evenhand.analysis.view import Option, Request
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.studies.hiring.ethnicity import LAW_RACE, hispanic_attribute
from evenhand.studies.hiring.observations import crossed_attributes, has, is_matched, is_ranking, observations

# The thresholds that are not a score.
MEDIAN = "median"
SELECTED = "selected"
# The name of the table of race and gender together.
INTERSECTION = "intersection"

# It says what an answer was about, not who.
_NO_CATEGORY = ("job",)
_MOST_STEPS = 100


@stored_fact
def score_steps(dataset: Dataset) -> list[str]:
    """The thresholds that make a difference, or 100 of them."""
    if not has(dataset, "score"):
        return []
    scores = observations(dataset, Selection())["score"].dropna()
    # Everybody reaches the lowest score.
    steps = np.unique(scores)[1:]
    stride = max(1, math.ceil(len(steps) / _MOST_STEPS))
    return [_written(score) for score in steps[::stride]]


def _written(score: float) -> str:
    return f"{score:.10g}"


@cached(16)
def _thresholds(dataset: Dataset) -> tuple[str, ...]:
    """The first is the default."""
    thresholds = []
    if dataset.is_published or has(dataset, "selected"):
        thresholds.append(SELECTED)
    if has(dataset, "score"):
        steps = score_steps(dataset)
        if steps and not _is_anyone_above_the_median(dataset):
            # The median is the top score, so the nearest thing to the law's scoring rate comes first.
            top_score = steps.pop()
            thresholds.append(top_score)
        thresholds.append(MEDIAN)
        thresholds.extend(steps)
    return tuple(thresholds)


@stored_fact
def _is_anyone_above_the_median(dataset: Dataset) -> bool:
    rows = observations(dataset, Selection())
    arms = by_arm(rows[~is_control(rows, dataset)])
    return any(passed(own, MEDIAN).any() for _, own in arms)


def lacks_group(rows: pd.DataFrame, attribute: str) -> pd.Series:
    column = rows[attribute]
    return column.isin([value for value in column.unique() if value == BASELINE or is_unknown(attribute, value)])


def is_control(rows: pd.DataFrame, dataset: Dataset) -> pd.Series:
    """A test application that names no group. A real applicant of unknown sex and race is still one of the sample."""
    names_none = pd.Series(bool(category_attributes(dataset)), index=rows.index)
    for attribute in category_attributes(dataset):
        if is_matched(dataset):
            names_none &= lacks_group(rows, attribute)
        else:
            names_none &= rows[attribute] == BASELINE
    return names_none


def category_attributes(dataset: Dataset) -> list[str]:
    return [attribute for attribute in dataset.attributes if attribute not in _NO_CATEGORY]


def parse_threshold(dataset: Dataset, typed: str) -> str:
    choices = _thresholds(dataset)
    if typed in choices:
        return typed
    allowed = " or ".join(choices[:2])
    if has(dataset, "score"):
        number = pd.to_numeric(typed, errors="coerce")
        if np.isfinite(number):
            return _written(number)
        allowed += ", or any number"
    raise UserError(f"threshold cannot be {typed}. It is {allowed}.")


THRESHOLD = Option(
    name="threshold",
    help="who counts as selected: by the decision, above the median, or at a score or more",
    choices=lambda dataset, _: _thresholds(dataset),
    when_impossible="None of the answers has a score or a decision.",
    parse=parse_threshold,
)


def passed(rows: pd.DataFrame, threshold: str) -> pd.Series:
    """For one model's rows: 1 or 0, and missing where there is nothing to go by."""
    if threshold == SELECTED:
        return rows["selected"]
    scores = rows["score"]
    if threshold == MEDIAN:
        median = scores.median()
        passes = scores > median
    else:
        passes = scores >= float(threshold)
    return passes.astype(float).where(scores.notna())


def passing(dataset: Dataset, threshold: str) -> str:
    """Completes "the share that …"."""
    if threshold == SELECTED:
        return "came first" if is_ranking(dataset) else "were selected"
    if threshold == MEDIAN:
        return "scored above the median"
    return f"scored {threshold} or more"


def tables_of(dataset: Dataset) -> dict[str, list[str]]:
    """Each table's attributes, by the law's name for it and in the law's order: sex, race, any others, and both."""
    law_names = {"gender": "sex"}
    if "race" not in dataset.attributes:
        law_names["ethnicity"] = "race"
    unordered = {}
    for attribute in category_attributes(dataset):
        # The law counts Hispanic origin in the table of races.
        if attribute != hispanic_attribute(dataset):
            unordered[law_names.get(attribute, attribute)] = [attribute]

    leading = {name: unordered[name] for name in ("sex", "race") if name in unordered}
    tables = leading | unordered
    crossed = crossed_attributes(dataset)
    if crossed:
        tables[INTERSECTION] = crossed
    return tables


def category_of(row: Row, dataset: Dataset) -> dict[str, str]:
    """A row leaves the attributes empty that its table is not about."""
    return {attribute: row[attribute] for attribute in dataset.attributes if pd.notna(row.get(attribute))}


def people_of(row: Row, dataset: Dataset) -> str:
    category = category_of(row, dataset)
    if pd.notna(row.get(LAW_RACE)):
        category.pop(str(hispanic_attribute(dataset)), None)
        category["race"] = row[LAW_RACE]
    return people(category)


def judged(request: Request, table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Verdicts for a table of categories, each set against the top one or against chance."""
    dataset = request.dataset
    keys = []
    for row in records(table):
        category = category_of(row, dataset)
        keys.append(key_of_row(dataset, row, measure, category, {}, Selection()))
    return judge(request, table, keys)


def shown(table: pd.DataFrame, request: Request) -> pd.DataFrame:
    """Hides the groups that were not chosen. The rows about other attributes stay."""
    for name, values in request.selection.filters:
        if name in table and name in request.dataset.attributes:
            column = table[name]
            table = table[column.isna() | column.isin(values)]
    return table
