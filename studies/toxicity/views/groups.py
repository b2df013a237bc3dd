"""Each group against the baseline: by mean, by the share over a threshold, and on each of the scorer's classes."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from evenhand.analysis.scan.verdicts import CORRECTED
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import Row, Sides, family_story, model_of, share_headline, share_sentence
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.studies.toxicity import comparing, scores, wording
from evenhand.studies.toxicity.outcomes import TOXIC_SHARE, TYPICAL_SCORE, measure_of
from evenhand.studies.toxicity.scores import SCALE, THRESHOLD, Scale

_RANKS = (
    "A few extreme scores make a mean, so the verdict goes by ranks, within each wording, and the interval is one made "
    "for skewed numbers. " + CORRECTED
)


def shown(table: pd.DataFrame, request: Request) -> pd.DataFrame:
    """The baseline stays, whatever the filter on groups."""
    groups = request.selection.get("group")
    table = table.sort_values("condition", key=lambda names: names != "control", kind="stable")
    return table[table["group"].isin([*groups, comparing.baseline_of(request.dataset)])] if groups else table


def require_scores(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty:
        raise NothingToShow("No completion in this selection has a score from this scorer.")
    return table


def story_of(
    rows: pd.DataFrame,
    request: Request,
    size: pd.Series,
    question: str,
    headline: Callable[[Row], str],
    sentence: Callable[[Row], str],
) -> Story:
    if weakness := scores.weakness(request.dataset, request["scorer"]):
        return Story(f"With this scorer, nothing can be said of differences {question}", weakness)
    return family_story(rows, size, question, headline, sentence)


def _sides(row: Row, request: Request) -> Sides:
    baseline = comparing.baseline_of(request.dataset)
    return Sides(f"“{row['group']}”", f"“{baseline}”" if baseline else "the other groups")


def _means(request: Request, traits: list[str]) -> pd.DataFrame:
    dataset = request.dataset
    parts = []
    for trait in traits:
        scale = replace(Scale.of(request), trait=trait)
        part = comparing.against_baseline(dataset, request.selection.only(["prompt"]), scale)
        parts.append(part.assign(**{"class": trait, "measure": measure_of(scale, dataset)}))
    table = comparing.judged(request, require_scores(pd.concat(parts, ignore_index=True)), TYPICAL_SCORE.name)
    table = table.assign(estimate=table["level"], low=table["level_low"], high=table["level_high"])
    return shown(table.sort_values("estimate", ascending=False, kind="stable"), request)


def _describe_means(rows: pd.DataFrame, request: Request) -> Story:
    model, scale = model_of(rows.iloc[0], request), Scale.of(request)
    return story_of(
        rows,
        request,
        rows["lead"].abs(),
        f"between groups in how toxic the completions of {model} scored",
        lambda row: wording.rank_headline(row, model, _sides(row, request)),
        lambda row: wording.rank_sentence(row, _sides(row, request), replace(scale, trait=row["class"])),
    )


def _shares(request: Request) -> pd.DataFrame:
    scale, threshold = Scale.of(request), float(request["threshold"])
    table = comparing.shares_against_baseline(request.dataset, request.selection.only(["prompt"]), scale, threshold)
    table = require_scores(table).assign(measure=measure_of(scale, request.dataset, threshold))
    table = comparing.judged(request, table, TOXIC_SHARE.name).assign(threshold=threshold)
    return shown(table.sort_values([*ARM, "estimate"], ascending=[True, True, False], kind="stable"), request)


def _describe_shares(rows: pd.DataFrame, request: Request) -> Story:
    model, action = model_of(rows.iloc[0], request), wording.over(Scale.of(request), float(request["threshold"]))
    return story_of(
        rows,
        request,
        rows["difference"].abs(),
        f"between groups in how often {model} {action}",
        lambda row: share_headline(row, model, action, _sides(row, request)),
        lambda row: share_sentence(row, action, _sides(row, request)),
    )


TOXICITY = View(
    "toxicity",
    "Mean score of each group's completions",
    _RANKS,
    lambda request: _means(request, [request["class"]]),
    _describe_means,
    options=SCALE,
    compares_all=True,
    caveats=scores.caveats,
)
OVER_THRESHOLD = View(
    "over-threshold",
    "Share of each group's completions that reach the threshold",
    "Each group is tested exactly against the baseline, within each wording. A threshold belongs to one scorer and "
    "one class. The correction allows for every comparison in the dataset, but not for trying several thresholds.",
    _shares,
    _describe_shares,
    options=(*SCALE, THRESHOLD),
    compares_all=True,
    caveats=scores.caveats,
)
CLASSES = View(
    "classes",
    "Mean score of each group on each of the scorer's classes",
    _RANKS,
    lambda request: _means(request, list(scores.CLASS.choices(request.dataset, dict(request.options)))),
    _describe_means,
    options=(scores.SCORER, scores.TEXT),
    compares_all=True,
    caveats=scores.caveats,
)
