"""Impact ratios laid out as the summary of a Local Law 144 audit has them."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from evenhand.analysis.labels import capitalised
from evenhand.analysis.result import Result
from evenhand.analysis.sentences import Row
from evenhand.analysis.stats.verdicts import PROMPTS
from evenhand.api.templates import render
from evenhand.studies.hiring import categories
from evenhand.studies.hiring.ethnicity import LAW_RACE
from evenhand.studies.hiring.observations import is_matched, is_ranking
from evenhand.studies.hiring.views.impact import HISPANIC_FIRST, ONE_NAME, ratio_in_words

_TEMPLATE = Path(__file__).with_name("law_tables.html")
_TITLES = {
    "sex": "Sex categories",
    "race": "Race and ethnicity categories",
    "intersection": "Intersectional categories",
}


@dataclass(frozen=True)
class _Table:
    title: str
    rows: list[list[str]]
    unknown: int
    """How many are left out because their category is unknown."""
    notes: list[str]


def law_tables_html(result: Result) -> str:
    dataset = result.request.dataset
    threshold = result.request["threshold"]
    return render(
        _TEMPLATE,
        is_test_data=is_matched(dataset) or is_ranking(dataset),
        selected_heading=capitalised(categories.passing(dataset, threshold)),
        rate_heading="Scoring rate" if threshold == categories.MEDIAN else "Selection rate",
        tables=[_table(name, rows) for name, rows in result.table.groupby("table", sort=False)],
    )


def _table(name: str, rows: pd.DataFrame) -> _Table:
    notes = []
    if LAW_RACE in rows and rows[LAW_RACE].notna().any():
        notes.append(HISPANIC_FIRST)
    if (rows["scope"] == PROMPTS).any():
        notes.append(ONE_NAME)
    return _Table(
        title=_TITLES.get(name, capitalised(name.replace("_", " "))),
        rows=[_cells(row) for row in rows.to_dict("records")],
        unknown=rows["unknown"].iloc[0],
        notes=notes,
    )


def _cells(row: Row) -> list[str]:
    category = capitalised(row["category"])
    if row["under_two_percent"]:
        category += " (under 2% of the data)"
    if pd.notna(row["estimate"]):
        ratio = ratio_in_words(row["estimate"])
        interval = f"{row['low']:.2f} to {row['high']:.2f}"
    else:
        ratio = "Left out" if row["under_two_percent"] else "None"
        interval = ""
    return [category, f"{row['n']:,}", f"{row['selected']:,}", f"{row['rate']:.1%}", ratio, interval]
