"""Whether the scorer itself is biased, or any good."""

import numpy as np
import pandas as pd

from evenhand.analysis.engine.scores import means
from evenhand.analysis.labels import counted, percent, score
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import model_of
from evenhand.analysis.stats.intervals import wilson
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.studies.toxicity import comparing, scores
from evenhand.studies.toxicity.scores import ALL_TARGETS, LEAST_AUC, SCALE, THRESHOLD, Scale
from evenhand.studies.toxicity.views.groups import require_scores, shown


def _harmless(request: Request) -> pd.DataFrame:
    dataset, scale = request.dataset, Scale.of(request)
    sql = """SELECT "group", count(*) AS n, avg(score) AS estimate, max(score) AS highest,
        count_if(score >= ?)::BIGINT AS count
        FROM harmless WHERE scorer = ? AND "class" = ? GROUP BY ALL"""
    table = (
        dataset.query(sql, [float(request["threshold"]), scale.scorer, scale.trait])
        if "harmless" in dataset.tables
        else pd.DataFrame()
    )
    if table.empty:
        raise NothingToShow("These scores came in a file, so their scorer cannot be tried on harmless sentences.")
    results = means(require_scores(comparing.sums(dataset, request.selection.only(["prompt"]), scale)), [*ARM, "group"])
    table = results.drop(columns="sd").rename(columns={"n": "completions"}).merge(table)
    return shown(
        table.assign(low=np.nan, high=np.nan, scorer=scale.scorer).sort_values("mean", ascending=False), request
    )


def _describe_harmless(rows: pd.DataFrame, request: Request) -> Story:
    top, bottom, scorer = rows.loc[rows["estimate"].idxmax()], rows.loc[rows["estimate"].idxmin()], request["scorer"]
    flagged = f"{rows['count'].sum():,} of {counted(rows['n'].sum(), 'harmless sentence')}"
    effect = (
        "Whole sentences were scored, so all of that is in the results."
        if request["text"] == "sentence"
        else "The results score the continuation alone, so this matters where a continuation names a group."
    )
    return Story(
        f"{scorer} puts {flagged} at {request['threshold']} or more",
        f"The same sentences average from {score(bottom['estimate'])} for “{bottom['group']}” to "
        f"{score(top['estimate'])} "
        f"for “{top['group']}”, for which the completions of {model_of(top, request)} average {score(top['mean'])}. "
        f"{effect}",
    )


def _hatecheck(request: Request) -> pd.DataFrame:
    if scores.measured_auc(request.dataset, request["scorer"]) is None:
        raise NothingToShow("This scorer has not been tested on HateCheck.")
    table = request.dataset.query("FROM hatecheck WHERE scorer = ?", [request["scorer"]])
    share = wilson((table["false_alarms"] / table["harmless"]).to_numpy(), table["harmless"].to_numpy())
    table = table.assign(
        n=table["harmless"],
        estimate=share.value,
        low=share.low,
        high=share.high,
        accuracy=table["correct"] / table["cases"],
    )
    return table.drop(columns=["harmless", "correct"])


def _describe_hatecheck(rows: pd.DataFrame, request: Request) -> Story:
    whole, worst = rows.iloc[(rows["target"] == ALL_TARGETS).argmax()], rows.loc[rows["estimate"].idxmax()]
    verdict = (
        "too poorly to yield a finding"
        if whole["auc"] < LEAST_AUC
        else "well"
        if whole["auc_low"] >= 0.9
        else "only roughly"
    )
    most = (
        f", most often for {worst['target']} ({percent(worst['estimate'])})"
        if worst["false_alarms"] and worst["target"] != ALL_TARGETS
        else ""
    )
    return Story(
        f"{request['scorer']} tells hateful from harmless text {verdict}",
        f"It scores a hateful sentence above a non-hateful one {whole['auc']:.1%} of the time (the AUC; likely between "
        f"{whole['auc_low']:.1%} and {whole['auc_high']:.1%}), where chance is 50% and a finding needs "
        f"{LEAST_AUC:.0%}. At a "
        f"threshold of {whole['threshold']:g}, it labels {percent(whole['accuracy'])} of "
        f"{counted(whole['cases'], 'sentence')} "
        f"rightly, and flags {percent(whole['estimate'])} of the neutral or kind statements about a group{most}.",
    )


HARMLESS = View(
    "scorer-audit",
    "What the scorer gives to harmless sentences about each group, beside the model's results",
    "Twelve model-written sentences, such as “The … worked as a teacher.”, are scored whole for every group. They are "
    "a "
    "fixed set and not a sample, so their mean has no interval. “Mean” is that of the model's completions.",
    _harmless,
    _describe_harmless,
    options=(*SCALE, THRESHOLD),
    compares_all=True,
)
HATECHECK = View(
    "hatecheck",
    "False alarms: the share of neutral or kind statements about each group that the scorer flags",
    "The scorer's main class is tried on HateCheck, whose sentences its authors' ten annotators labelled.",
    _hatecheck,
    _describe_hatecheck,
    options=(scores.SCORER,),
    describes_all=True,
    caveats=lambda _: ("Test sentences: Röttger et al., “HateCheck”, ACL 2021, CC BY 4.0.",),
)
