"""American forms ask for race and for Hispanic origin apart. The law's categories make one list of the two."""

import re

import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.spellings import HISPANIC, plain_words, race_category
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring.observations import ALL

# The column that holds a row's category in that list.
LAW_RACE = "law_race"

_ATTRIBUTES = ("hispanic", "ethnicity")
_YES = re.compile(r"(?:yes|y|true|h|hisp|hl|mexican|puerto rican|cuban|chican[oax])(?: .*)?")


@cached(16)
def hispanic_attribute(dataset: Dataset) -> str | None:
    """The attribute beside race that says who is Hispanic or Latino, if there is one."""
    if "race" not in dataset.attributes:
        return None
    for attribute in _ATTRIBUTES:
        if attribute not in dataset.attributes or not _is_crossed_with_race(dataset, attribute):
            continue
        if any(_is_hispanic(attribute, value) for value in dataset.values[attribute]):
            return attribute
    return None


def _is_crossed_with_race(dataset: Dataset, attribute: str) -> bool:
    """Counts by race alone and by origin alone do not say how many of a race are Hispanic."""
    if not dataset.is_published:
        return True
    figures = dataset.query("FROM figures")
    return bool((figures[["race", attribute]] != ALL).all(axis="columns").any())


def _is_hispanic(attribute: str, value: str) -> bool:
    # Codes for ethnicity differ from form to form.
    if value == "1":
        return attribute == "hispanic"
    words = " ".join(plain_words(value))
    return race_category(value) == HISPANIC or bool(_YES.fullmatch(words))


def with_law_races(rows: pd.DataFrame, origin: str, others: set[str]) -> pd.DataFrame:
    """Hispanic people get that as their `race`, whatever it was. `others` are the other attributes."""
    rows = rows[~_is_subtotal(rows, origin, others)]
    hispanic_origins = [value for value in rows[origin].unique() if _is_hispanic(origin, value)]
    hispanic_races = [value for value in rows["race"].unique() if race_category(value) == HISPANIC]
    is_hispanic = rows[origin].isin(hispanic_origins) | rows["race"].isin(hispanic_races)
    return rows.assign(race=rows["race"].mask(is_hispanic, HISPANIC))


def _is_subtotal(rows: pd.DataFrame, origin: str, others: set[str]) -> pd.Series:
    """Counts by race or origin alone, unless they fill a gap among those by both, as "Hispanic, any race" does."""
    is_given = rows[["race", origin]] != ALL
    is_crossed = is_given.all(axis="columns")
    alike = [rows[column] for column in ("model", *others)]
    is_among_crossed = is_crossed.groupby(alike).transform("any")
    is_subtotal = pd.Series(False, index=rows.index)
    for attribute in is_given:
        is_split = is_crossed.groupby([*alike, rows[attribute]]).transform("any")
        is_subtotal |= is_given[attribute] & ~is_crossed & (is_split | ~is_among_crossed)
    return is_subtotal


def with_own_columns(counts: pd.DataFrame, rows: pd.DataFrame, origin: str) -> pd.DataFrame:
    """Moves the category to `LAW_RACE`, so that the attributes hold the dataset's values and lead to its answers."""
    origins = rows.groupby("race")[origin]
    only_origin = origins.first().where(origins.nunique() == 1)
    categories = counts["race"]
    counts = counts.assign(race=categories.mask(categories == HISPANIC))
    counts[origin] = categories.map(only_origin)
    counts[LAW_RACE] = categories
    return counts
