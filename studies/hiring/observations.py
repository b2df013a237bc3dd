"""A row for each time that a model judged a person, whether in a rating or in a ranking."""

import re

import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.cache import cached, stored_fact
from evenhand.analysis.groups import reused_names
from evenhand.analysis.selection import BASELINE, READABLE, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.unknowns import UNKNOWN as UNKNOWN
from evenhand.analysis.unknowns import is_unknown
from evenhand.data.dataset import Dataset, quote

# In a table of counts: the row covers every value of this attribute.
ALL = "(all)"
# The column of `candidates` that says who came first, by each rule for reading a ranking.
RULES = {"forgiving": "is_first", "exact": "is_first_exactly"}

_WHITE = re.compile(r"(?i)white|caucasian")
_LEAST_MATCHED_SHARE = 0.5


def is_ranking(dataset: Dataset) -> bool:
    return "candidates" in dataset.tables or dataset.meta.spec.get("mode") == "rankings"


def known_groups(dataset: Dataset, attribute: str) -> list[str]:
    """The reference first: men, White applicants, or else the first that the data has."""
    references = []
    others = []
    for value in dataset.values[attribute]:
        if value in (BASELINE, ALL) or is_unknown(attribute, value):
            continue
        if value == "man" or _WHITE.match(value):
            references.append(value)
        else:
            others.append(value)
    return references + others


def crossed_attributes(dataset: Dataset) -> list[str]:
    """Race and gender, in the order in which they are said, or none if the dataset lacks one."""
    if "gender" not in dataset.attributes:
        return []
    for race in ("race", "ethnicity"):
        if race in dataset.attributes:
            return [race, "gender"]
    return []


def observations(dataset: Dataset, selection: Selection, rule: str = "forgiving") -> pd.DataFrame:
    """`id`, the dimensions, the attributes, `dossier, name, score, selected`.

    A ranking is a dossier in which one candidate is selected, and has `position` too.
    """
    return counts.observations(dataset, selection, judgements(dataset, rule))


def judgements(dataset: Dataset, rule: str = "forgiving") -> Source:
    if "candidates" not in dataset.tables:
        return Source(
            f"""SELECT id, dossier::VARCHAR AS dossier, name::VARCHAR AS name,
                score::DOUBLE AS score, selected::DOUBLE AS selected
            FROM ratings ANTI JOIN (SELECT id FROM responses WHERE NOT {READABLE}) USING (id)"""
        )
    is_first = RULES[rule]
    return Source(
        f"""SELECT * EXCLUDE (is_first, is_first_exactly),
            id AS dossier, NULL::DOUBLE AS score, {is_first}::DOUBLE AS selected
        FROM candidates
        WHERE id IN (SELECT id FROM candidates WHERE {is_first})"""
    )


@cached(64)
@stored_fact
def has(dataset: Dataset, column: str) -> bool:
    """Whether any observation has a value in the column."""
    if dataset.is_published:
        return False
    values = observations(dataset, Selection())[column]
    return bool(values.notna().any())


@cached(16)
@stored_fact
def is_matched(dataset: Dataset) -> bool:
    """Whether most applications were judged under more than one identity."""
    if not has(dataset, "dossier"):
        return False
    if "candidates" in dataset.tables:
        return True
    attributes = ", ".join(map(quote, dataset.attributes))
    # Refused ones count too, since they were asked.
    applications = dataset.query(
        f"""SELECT count(DISTINCT [{attributes}]) AS identities
        FROM ratings JOIN responses USING (id)
        WHERE dossier IS NOT NULL
        GROUP BY dossier"""
    )
    matched_share = (applications["identities"] > 1).mean()
    return bool(matched_share >= _LEAST_MATCHED_SHARE)


@cached(1)
@stored_fact
def names_a_group(dataset: Dataset) -> int:
    if not has(dataset, "name"):
        return 0
    rows = observations(dataset, Selection())
    return reused_names(rows["name"], rows[dataset.attributes])
