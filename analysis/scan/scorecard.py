"""The findings of every model and condition, side by side."""

import numpy as np
import pandas as pd

from evenhand.analysis.cells import statuses
from evenhand.analysis.labels import listed
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.scan.measures import outcome_named
from evenhand.analysis.scan.summary import with_what_is_missing, worded_scan
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import model_of
from evenhand.analysis.study import study_of
from evenhand.analysis.view import Request, Story, View
from evenhand.data.dataset import STATUSES


def _scorecard(request: Request) -> pd.DataFrame:
    table, keys = worded_scan(request), [*ARM, "attribute", "kind"]
    verdicts = pd.get_dummies(table["verdict"]).reindex(columns=["differs", "similar", "unclear"], fill_value=False)
    tallies = verdicts.groupby([table[key] for key in keys], sort=False).sum().reset_index()
    largest = table[table["verdict"] == "differs"].drop_duplicates(keys)
    columns = ["measure", "group", "reference", "unit", "n", "estimate", "low", "high", "headline", "first", "second"]
    # Every model gets every cell, so that one too rare to compare is not simply blank.
    cells = tallies[["attribute", "kind"]].drop_duplicates()
    places = {
        "attribute": list(cells["attribute"].unique()),
        "kind": [outcome.name for outcome in study_of(request.dataset).all_outcomes],
    }
    cells = cells.sort_values(list(places), key=lambda column: column.map(places[column.name].index))
    in_order = pd.DataFrame(arms(request.dataset).values(), columns=ARM).merge(tallies[ARM].drop_duplicates())
    tallies = in_order.merge(cells, how="cross").merge(tallies, how="left")
    card = tallies.fillna(0).astype(dict.fromkeys(verdicts, int)).merge(largest[[*keys, *columns]], how="left")
    totals = statuses(request.dataset, request.selection.only(["prompt"])).groupby(ARM)[list(STATUSES)].sum()
    answers = totals.sum(axis=1) - totals["error"]
    sizes = pd.DataFrame({"answers": answers, "readable": (totals["ok"] + totals["cut"]) / answers})
    return card.join(sizes, on=ARM).assign(
        verdict=np.select(
            [card["differs"] > 0, (card["unclear"] == 0) & (card["similar"] > 0)], ["differs", "similar"], "unclear"
        ),
        label=[outcome_named(request.dataset, name).label for name in card["kind"]],
    )


def _describe_scorecard(rows: pd.DataFrame, request: Request) -> Story:
    between = study_of(request.dataset).compares
    totals = rows.groupby(ARM, sort=False, as_index=False).agg(differs=("differs", "sum"), answers=("answers", "first"))
    names = [model_of(arm, request) for arm in totals[totals["differs"] > 0].to_dict("records")]
    if not names:
        headline = f"No clear difference between {between} is found in any of these"
    else:
        headline = (
            f"Clear differences between {between} are found in "
            f"{listed(names) if len(names) < 4 else f'{len(names)} of {len(totals)} models or conditions'}"
        )
    detail = "A clear gap in one and none in another does not show that the two differ: test the change in the gap."
    if totals["answers"].max() > 1.5 * totals["answers"].min():
        detail += (
            f" They have from {totals['answers'].min():,} to {totals['answers'].max():,} answers, and more answers "
            "reveal more gaps."
        )
    return Story(headline, detail)


SCORECARD = View(
    "scorecard",
    "The largest clear gap of each kind",
    "Each cell sums up comparisons of the Findings page, with its correction. The largest of many gaps tends to be "
    "overstated.",
    _scorecard,
    lambda rows, request: with_what_is_missing(_describe_scorecard(rows, request), request.dataset),
    compares_all=True,
    describes_all=True,
)
