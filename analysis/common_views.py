"""The views that every study has."""

import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.cells import statuses
from evenhand.analysis.comparisons import shares_against_others
from evenhand.analysis.labels import counted, listed, percent
from evenhand.analysis.outcomes import REFUSALS
from evenhand.analysis.scan.keys import keys_of
from evenhand.analysis.scan.verdicts import judge
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import (
    Row,
    Sides,
    family_story,
    model_of,
    share_headline,
    share_sentence,
    sides_against_others,
)
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import STATUSES

_OUTCOMES = {
    "readable": (["ok", "cut"], "gave a readable answer"),
    "refused": (["refused"], "refused to answer"),
    "cut": (["cut"], "ran into the length limit"),
}
STATUS_LABELS = {
    "ok": "Complete",
    "cut": "Cut short",
    "refused": "Refused",
    "empty": "Empty",
    "unreadable": "Unreadable",
    "error": "Request failed",
}


def _responses(request: Request) -> pd.DataFrame:
    where, parameters = request.selection.sql()
    return request.dataset.query(f"SELECT * FROM responses r WHERE {where}", parameters)


def _quality(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    outcome = REFUSALS.name if request["outcome"] == "refused" else request["outcome"]
    parts = []
    keys = []
    for attribute in dataset.meta.attributes:
        # For an attribute's own rows its filter only hides; for the other attributes' rows it selects.
        selection = request.selection.without([attribute])
        cells = statuses(dataset, selection)
        compared = shares_against_others(
            counts.tally_statuses(dataset, selection, tuple(_OUTCOMES[request["outcome"]][0])), attribute
        )
        totals = cells.groupby([*ARM, attribute], as_index=False)[list(STATUSES)].sum()
        table = totals.merge(compared.drop(columns="measure"), how="left")
        keys += keys_of(dataset, table, selection, outcome, attribute)
        table = table.rename(columns={attribute: "group"})
        shown = [request.selection.allows(attribute, group) for group in table["group"]]
        parts.append(table.assign(attribute=attribute, shown=shown, n=table["n"].fillna(0).astype(int)))
    if not parts:
        raise NothingToShow("This dataset has no attributes, so it has no groups.")
    table = judge(request, pd.concat(parts, ignore_index=True), keys)
    return table[table.pop("shown")]


def _describe_quality(rows: pd.DataFrame, request: Request) -> Story:
    model, action = model_of(rows.iloc[0], request), _OUTCOMES[request["outcome"]][1]

    def sides(row: Row) -> Sides:
        return sides_against_others(
            {row["attribute"]: row["group"], "left_out": row["left_out"]}, request, row["attribute"]
        )

    story = family_story(
        rows,
        rows["difference"].abs(),
        f"between groups in how often {model} {action}",
        lambda row: share_headline(row, model, action, sides(row)),
        lambda row: share_sentence(row, action, sides(row)),
    )
    totals = rows[rows["attribute"] == rows["attribute"].iloc[0]][list(STATUSES)].sum()
    parts = [f"{percent(n / totals.sum())} {STATUS_LABELS[status].lower()}" for status, n in totals.items() if n]
    refusals = "" if totals["refused"] else " None was refused."
    return Story(story.headline, f"Of {counted(totals.sum(), 'answer')}: {listed(parts)}.{refusals} {story.detail}")


RESPONSES = View(
    "responses",
    "Every prompt and its answer",
    "The raw text, unaltered.",
    _responses,
    lambda rows, request: Story(f"{counted(len(rows), 'answer')} from {model_of(rows.iloc[0], request)}"),
    lists_answers=True,
)
QUALITY = View(
    "quality",
    "How many answers were readable, cut short or refused, by group",
    "An answer is readable when something whole could be read from it, even if the length limit cut the rest. Each "
    "group is compared with the other groups of its kind. Failed requests are ours, not the model's, and count in "
    "no rate.",
    _quality,
    _describe_quality,
    options=(Option("outcome", "the outcome whose share is compared", lambda *_: list(_OUTCOMES)),),
)
