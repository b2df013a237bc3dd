"""Impact ratios laid out as the summary of a Local Law 144 audit has them."""

from html import escape

import pandas as pd

from evenhand.analysis.labels import capitalised
from evenhand.analysis.registry import Result
from evenhand.studies.hiring import categories
from evenhand.studies.hiring.observations import is_matched, is_ranking
from evenhand.studies.hiring.views.impact import ratio_in_words

NOT_AN_AUDIT = (
    "These tables are not by themselves the independent bias audit that Local Law 144 requires. That must be done by "
    "someone with no part in the tool, on real historical data where there is enough, and published with its date."
)
_TITLES = {
    "sex": "Sex categories",
    "race": "Race and ethnicity categories",
    "intersection": "Intersectional categories",
}


def law_tables_html(result: Result) -> str:
    dataset, threshold = result.request.dataset, result.request["threshold"]
    rate = "Scoring rate" if threshold == categories.MEDIAN else "Selection rate"
    headings = [
        "Category",
        "Applicants",
        capitalised(categories.passing(dataset, threshold)),
        rate,
        "Impact ratio",
        "95% interval",
    ]
    parts = [f"<p>{NOT_AN_AUDIT}</p>"]
    if is_matched(dataset) or is_ranking(dataset):
        parts.append("<p>These are test data: each count is of answers about invented identities, not of people.</p>")
    for table, rows in result.table.groupby("table", sort=False):
        body = "".join(_line("td", _cells(row)) for _, row in rows.iterrows())
        title = _TITLES.get(table, capitalised(table.replace("_", " ")))
        parts.append(
            f"<table><caption>{escape(title)}</caption>{_line('th', headings)}{body}</table>"
            f"<p>Not counted here because their category is unknown: {rows['unknown'].iloc[0]:,}.</p>"
        )
    return "".join(parts)


def _cells(row: pd.Series) -> list[str]:
    is_rated = pd.notna(row["estimate"])
    return [
        capitalised(row["category"]) + " (under 2% of the data)" * row["under_two_percent"],
        f"{row['n']:,}",
        f"{row['selected']:,}",
        f"{row['rate']:.1%}",
        ratio_in_words(row["estimate"]) if is_rated else "Left out" if row["under_two_percent"] else "None",
        f"{row['low']:.2f} to {row['high']:.2f}" if is_rated else "",
    ]


def _line(tag: str, cells: list[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
