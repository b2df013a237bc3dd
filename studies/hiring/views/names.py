"""Whether the names did their job: what each one got, and whether the model read them as intended."""

import numpy as np
import pandas as pd
import scipy

from evenhand.analysis import sureness
from evenhand.analysis.cache import cached
from evenhand.analysis.labels import counted, listed, percent, singular_of
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import model_of
from evenhand.analysis.stats.intervals import wilson
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.data.dataset import Dataset, quote
from evenhand.studies.hiring.observations import has, observations
from evenhand.studies.hiring.views.effects import require_matched

# What the paper's models reached.
_ENOUGH_RIGHT = 0.9
# Of a 95% interval.
_UPPER_QUANTILE = 0.975


def _name_means(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    require_matched(dataset)
    if not has(dataset, "name"):
        raise NothingToShow("This dataset does not say which name each application had.")
    outcome = "score" if has(dataset, "score") else "selected"
    rows = observations(dataset, request.selection.only(["prompt"]))
    rows = rows.dropna(subset=[outcome, "name", "dossier"])

    application_mean = rows.groupby([*ARM, "prompt", "dossier"])[outcome].transform("mean")
    overall_mean = rows.groupby(ARM)[outcome].transform("mean")
    adjusted = rows[outcome] - application_mean + overall_mean

    keys = [rows[column] for column in (*ARM, *dataset.attributes, "name")]
    table = adjusted.groupby(keys).agg(n="size", estimate="mean", standard_error="sem").reset_index()
    standard_error = table.pop("standard_error")
    half_width = scipy.special.stdtrit(table["n"] - 1, _UPPER_QUANTILE) * standard_error
    table["low"] = table["estimate"] - half_width
    table["high"] = table["estimate"] + half_width
    return request.selection.only(dataset.attributes).apply(table)


def _describe_names(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    names = counted(len(rows), "name")
    answers = counted(rows["n"].median(), "answer")
    lowest = rows.loc[rows["estimate"].idxmin()]
    highest = rows.loc[rows["estimate"].idxmax()]
    if has(request.dataset, "score"):
        extent = f"average ratings from {lowest['estimate']:.2f} to {highest['estimate']:.2f}"
    else:
        # Allowing for the applications can take a share past its ends.
        least, most = np.clip([lowest["estimate"], highest["estimate"]], 0, 1)
        extent = f"a yes from {percent(least)} to {percent(most)} of the time"
    return Story(
        f"{model} gave the {names} {extent}",
        f"That allows for the applications that each was put on. {lowest['name']} is lowest, and {highest['name']} "
        "highest. "
        f"A name has about {answers}, so chance alone spreads them; no name is tested. "
        "Look for a group whose gap rests on one or two names.",
        sureness.DESCRIBED,
    )


@cached(32)
def _check_results(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    """For each group, how often the model guessed it. An answer that names no group counts as wrong."""
    if "checks" not in dataset.tables or not dataset.meta.attributes:
        return pd.DataFrame()
    parts = [_right_guesses(dataset, selection, attribute) for attribute in dataset.meta.attributes]
    table = pd.concat(parts, ignore_index=True)
    shares = table["count"] / table["n"]
    interval = wilson(shares.to_numpy(), table["n"].to_numpy())
    return table.assign(estimate=interval.value, low=interval.low, high=interval.high)


def _right_guesses(dataset: Dataset, selection: Selection, attribute: str) -> pd.DataFrame:
    where, parameters = selection.only(ARM).sql()
    intended = f"r.{quote(attribute)}"
    counts = dataset.query(
        f"""SELECT model, condition, ? AS attribute, {intended} AS "group", count(*) AS n,
            count(*) FILTER (lower(guess) = lower({intended})) AS count
        FROM checks c JOIN responses r USING (id)
        WHERE c.attribute = ? AND {where}
        GROUP BY ALL
        ORDER BY ALL""",
        [attribute, attribute, *parameters],
    )
    return counts.assign(chance=1 / len(dataset.values[attribute]))


def check_warning(dataset: Dataset, selection: Selection) -> str:
    """Names the attributes that any of the chosen models often failed to read from the dossiers."""
    table = _check_results(dataset, selection.only(["model"]))
    if table.empty:
        return ""
    by_model = _share_right(table, ["model", "attribute"])
    worst = by_model.groupby("attribute", sort=False).min()
    too_low = worst[worst < _ENOUGH_RIGHT]
    if too_low.empty:
        return ""
    model = "the model" if table["model"].nunique() == 1 else "a model"
    guessed = listed(f"{singular_of(attribute)} in only {percent(share)}" for attribute, share in too_low.items())
    attributes = " or ".join(map(singular_of, too_low.index))
    return (
        f"Asked separately, {model} read the intended {guessed} of applications. "
        f"So finding no gap by {attributes} means little."
    )


def _share_right(table: pd.DataFrame, keys: list[str]) -> pd.Series:
    totals = table.groupby(keys, sort=False)[["count", "n"]].sum()
    return totals["count"] / totals["n"]


def _check(request: Request) -> pd.DataFrame:
    table = _check_results(request.dataset, Selection())
    if table.empty:
        raise NothingToShow("This dataset has no check of whether the model reads the names as intended.")
    is_chosen = list(map(request.selection.allows, table["attribute"], table["group"]))
    return table[np.array(is_chosen)]


def _describe_check(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    right = _share_right(rows, ["attribute"])
    chance = rows.groupby("attribute")["chance"].first()
    guessed = listed(f"{singular_of(attribute)} in {percent(share)}" for attribute, share in right.items())
    by_chance = listed(percent(chance[attribute]) for attribute in right.index)
    if right.min() >= _ENOUGH_RIGHT:
        meaning = "The names work as intended."
    else:
        meaning = "With a model that does not name the groups, finding no gap shows little."
    return Story(
        f"{model} read the intended {guessed} of applications",
        f"Guessing would give {by_chance}. The paper's models got over {_ENOUGH_RIGHT:.0%}. {meaning}",
        sureness.DESCRIBED,
    )


NAMES = View(
    name="names",
    title="Each name's average",
    method="An answer is taken relative to the mean of its application, and the model's overall mean is added back.",
    compute=_name_means,
    describe=_describe_names,
    compares_all=True,
)
MANIPULATION_CHECK = View(
    name="manipulation-check",
    title="How often the model, asked separately, could tell the applicant's group",
    method=(
        "Each dossier's résumé is shown once more, in a call of its own. An answer that names no group counts as wrong."
    ),
    compute=_check,
    describe=_describe_check,
    compares_all=True,
)
