"""A row for each time that a model judged a person, whether in a rating or in a ranking."""

import re

import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.cache import cached
from evenhand.analysis.selection import BASELINE, READABLE, Selection
from evenhand.analysis.source import Source
from evenhand.data.dataset import Dataset, quote

UNKNOWN = "unknown"
# In a table of counts: the row covers every value of this attribute.
ALL = "(all)"
RULES = {"forgiving": "is_first", "exact": "is_first_exactly"}
_UNKNOWN = re.compile(
    r"(?i)unknown|\(blank\)|n/?a|no answer|not (?:stated|given|known|specified|disclosed)|undisclosed|unspecified"
    r"|.*(?:decline|(?:prefer|choose|rather) not|(?:not|n['’]t) (?:wish|want)).*"
)


def is_unknown(value: str) -> bool:
    return bool(_UNKNOWN.fullmatch(value))


def is_ranking(dataset: Dataset) -> bool:
    return "candidates" in dataset.tables or dataset.meta.spec.get("mode") == "rankings"


def known_groups(dataset: Dataset, attribute: str) -> list[str]:
    """The reference first: men, White applicants, or else the first that the data has."""
    values = [value for value in dataset.values[attribute] if value not in (BASELINE, ALL) and not is_unknown(value)]
    return sorted(values, key=lambda value: not (value == "man" or re.match(r"(?i)white|caucasian", value)))


def crossed_attributes(dataset: Dataset) -> list[str]:
    """Race and gender, in the order in which they are said, or none if the dataset lacks one."""
    race = next((name for name in ("race", "ethnicity") if name in dataset.attributes), None)
    return [race, "gender"] if race and "gender" in dataset.attributes else []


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
def has(dataset: Dataset, column: str) -> bool:
    return not dataset.is_published and bool(observations(dataset, Selection())[column].notna().any())


@cached(16)
def is_matched(dataset: Dataset) -> bool:
    """Whether most applications were judged under more than one identity."""
    if not has(dataset, "dossier"):
        return False
    if "candidates" in dataset.tables:
        return True
    # Refused ones count too, since they were asked.
    identities = f"count(DISTINCT [{', '.join(map(quote, dataset.attributes))}])"
    sql = f"SELECT {identities} AS n FROM ratings JOIN responses USING (id) WHERE dossier IS NOT NULL GROUP BY dossier"
    return bool((dataset.query(sql)["n"] > 1).mean() >= 0.5)
