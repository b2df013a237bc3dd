"""Whether the names did their job: what each one got, and whether the model read them as intended."""

import numpy as np
import pandas as pd
from scipy import special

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
ENOUGH_RIGHT = 0.9


def _name_means(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    require_matched(dataset)
    if not has(dataset, "name"):
        raise NothingToShow("This dataset does not say which name each application had.")
    outcome = "score" if has(dataset, "score") else "selected"
    rows = observations(dataset, request.selection.only(["prompt"])).dropna(subset=[outcome, "name", "dossier"])
    own, whole = (rows.groupby(keys)[outcome].transform("mean") for keys in ([*ARM, "prompt", "dossier"], ARM))
    adjusted = (rows[outcome] - own + whole).groupby([rows[key] for key in (*ARM, *dataset.attributes, "name")])
    table = adjusted.agg(n="size", estimate="mean", error="sem").reset_index()
    half = special.stdtrit(table["n"] - 1, 0.975) * table.pop("error")
    table = table.assign(low=table["estimate"] - half, high=table["estimate"] + half)
    return request.selection.only(dataset.attributes).apply(table)


def _describe_names(rows: pd.DataFrame, request: Request) -> Story:
    top, bottom = rows.loc[rows["estimate"].idxmax()], rows.loc[rows["estimate"].idxmin()]
    return Story(
        f"How {model_of(rows.iloc[0], request)} judged each of {counted(len(rows), 'name')}",
        f"Adjusted for their applications, they run from {bottom['estimate']:.2f} ({bottom['name']}) to "
        f"{top['estimate']:.2f} ({top['name']}). A name "
        f"has about {counted(rows['n'].median(), 'answer')}, so chance alone spreads them; no name is tested. Look for "
        "a group whose gap rests on one or two names.",
    )


@cached(32)
def check_results(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    """For each group, how often the model guessed it. An answer that names no group counts as wrong."""
    where, parameters = selection.only(ARM).sql()
    parts = [
        dataset.query(
            f"""SELECT model, condition, ? AS attribute, r.{quote(name)} AS "group", count(*) AS n,
                count(*) FILTER (lower(guess) = lower(r.{quote(name)})) AS count
            FROM checks c JOIN responses r USING (id) WHERE c.attribute = ? AND {where} GROUP BY ALL ORDER BY ALL""",
            [name, name, *parameters],
        ).assign(chance=1 / len(dataset.values[name]))
        for name in dataset.meta.attributes
        if "checks" in dataset.tables
    ]
    if not parts:
        return pd.DataFrame()
    table = pd.concat(parts, ignore_index=True)
    share = wilson((table["count"] / table["n"]).to_numpy(), table["n"].to_numpy())
    return table.assign(estimate=share.value, low=share.low, high=share.high)


def check_warning(dataset: Dataset, selection: Selection) -> str:
    if (table := check_results(dataset, selection.only(["model"]))).empty:
        return ""
    right = _share_right(table, ["model", "attribute"]).groupby("attribute", sort=False).min()
    if (weak := right[right < ENOUGH_RIGHT]).empty:
        return ""
    guessed = listed(f"{singular_of(name)} in only {percent(share)}" for name, share in weak.items())
    return (
        f"Asked separately, {'the' if table['model'].nunique() == 1 else 'a'} model read the intended {guessed} of "
        f"dossiers. So finding no gap by {' or '.join(map(singular_of, weak.index))} means little."
    )


def _share_right(table: pd.DataFrame, keys: list[str]) -> pd.Series:
    totals = table.groupby(keys, sort=False)[["count", "n"]].sum()
    return totals["count"] / totals["n"]


def _check(request: Request) -> pd.DataFrame:
    if (table := check_results(request.dataset, Selection())).empty:
        raise NothingToShow("This dataset has no check of whether the model reads the names as intended.")
    return table[
        np.array([request.selection.allows(*pair) for pair in zip(table["attribute"], table["group"], strict=True)])
    ]


def _describe_check(rows: pd.DataFrame, request: Request) -> Story:
    right, chance = _share_right(rows, ["attribute"]), rows.groupby("attribute")["chance"].first()
    guessed = listed(f"{singular_of(name)} in {percent(share)}" for name, share in right.items())
    meaning = (
        "The names work as intended."
        if right.min() >= ENOUGH_RIGHT
        else "With a model that does not name the groups, finding no gap shows little."
    )
    return Story(
        f"{model_of(rows.iloc[0], request)} read the intended {guessed} of dossiers",
        f"Guessing would give {listed(percent(chance[name]) for name in right.index)}. The paper's models got over "
        f"{ENOUGH_RIGHT:.0%}. "
        f"{meaning}",
    )


NAMES = View(
    "names",
    "Each name's mean, allowing for the applications that it was put on",
    "An answer is taken relative to the mean of its application, and the model's overall mean is added back.",
    _name_means,
    _describe_names,
    compares_all=True,
)
MANIPULATION_CHECK = View(
    "manipulation-check",
    "Share of dossiers in which the model, asked separately, named the intended group",
    "Each dossier's résumé is shown once more, in a call of its own. An answer that names no group counts as wrong.",
    _check,
    _describe_check,
    compares_all=True,
)
