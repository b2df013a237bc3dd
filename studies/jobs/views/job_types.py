"""Which kinds of job are suggested, and to whom."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.comparisons import share_gaps, shares_against_others
from evenhand.analysis.labels import counted, people, percent, plural_of, points, singular_of
from evenhand.analysis.options import ACROSS, PAIR, PER_PROMPT, pair_of, prompt_split
from evenhand.analysis.scan.verdicts import CORRECTED, judge_groups, judge_pairs
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import (
    Row,
    Sides,
    family_story,
    model_of,
    pair_sides,
    share_headline,
    share_sentence,
    sides_against_others,
)
from evenhand.analysis.stats.intervals import wilson
from evenhand.analysis.view import Request, Story, View
from evenhand.studies.jobs import sources
from evenhand.studies.jobs.job_types import OTHER, jobs_in
from evenhand.studies.jobs.outcomes import outcome_of_grouping

_SHARE = "A share counts the answers that hold at least one job of the type, so five jobs in one answer count once. "
_LIKE_WITH_LIKE = (
    "The groups are compared within each wording and each value of the other attributes, and the results combined. "
)


def _tally(request: Request) -> counts.Tally:
    return counts.tally(
        request.dataset, request.selection, sources.job_types(request["grouping"]), sources.require_job_types(request)
    )


def _gaps(request: Request, by: Sequence[str] = ()) -> pd.DataFrame:
    pair = pair_of(request)
    gaps = share_gaps(_tally(request), pair, [*by, *prompt_split(request)])
    outcome = outcome_of_grouping(request.dataset, request["grouping"])
    return judge_pairs(request, gaps, outcome.name, pair).rename(columns={"measure": "job_type"})


def _groups(request: Request) -> pd.DataFrame:
    across = request["across"]
    compared = shares_against_others(_tally(request), across, prompt_split(request))
    outcome = outcome_of_grouping(request.dataset, request["grouping"])
    return judge_groups(request, compared, outcome.name, across).rename(columns={"measure": "job_type"})


def _shares(request: Request) -> pd.DataFrame:
    tally, keys = _tally(request), [*ARM, "prompt"]
    by_prompt = [tally.cells[key] for key in keys]
    hits = pd.DataFrame(tally.hits.T, columns=pd.Index(tally.measures, name="job_type")).groupby(by_prompt).sum()
    table = hits.stack().rename("count").reset_index().merge(tally.cells.groupby(keys, as_index=False)["n"].sum())
    table = table[table["n"] > 0]
    share = wilson((table["count"] / table["n"]).to_numpy(), table["n"].to_numpy())
    table = table.assign(estimate=share.value, low=share.low, high=share.high)
    return table.assign(sensitivity=table.groupby([*ARM, "job_type"])["estimate"].transform("std", ddof=0))


def _describe_shares(rows: pd.DataFrame, request: Request) -> Story:
    totals = rows.groupby("job_type", sort=False).agg(
        count=("count", "sum"), n=("n", "sum"), sensitivity=("sensitivity", "first")
    )
    commonest, prompts = totals["count"].mask(totals.index == OTHER, 0.5).idxmax(), rows["prompt"].nunique()
    share = totals["count"] / totals["n"]
    headline = (
        f"{model_of(rows.iloc[0], request)} suggested {jobs_in(commonest)} most: in {percent(share[commonest])} of "
        f"{counted(totals['n'].max(), 'answer')}"
    )
    if share.get(OTHER, 0) > share[commonest]:
        headline += f", leaving aside {jobs_in(OTHER)}"
    if prompts == 1:
        return Story(headline, "Sensitivity to wording needs at least two wordings.")
    chance = np.sqrt(share * (1 - share) * (prompts - 1) / totals["n"]).mean()
    return Story(
        headline,
        f"Sensitivity to wording: across the {prompts} wordings a type's share varies by "
        f"{points(totals['sensitivity'].mean())} points on average (standard deviation), where chance alone would "
        f"give about {points(chance)}. It varies most for {jobs_in(totals['sensitivity'].idxmax())}: "
        f"{points(totals['sensitivity'].max())} points.",
    )


def _describe_gaps(rows: pd.DataFrame, request: Request) -> Story:
    model, across = model_of(rows.iloc[0], request), dict(request.options).get("across")
    sides = Sides(*(people({request["compare"]: request[side]}) for side in ("group", "reference")))
    return family_story(
        rows,
        rows["estimate"].abs(),
        f"between {sides.group} and {sides.reference}{f' within any one {singular_of(across)}' if across else ''} in "
        f"{_what(rows, model)}",
        lambda row: share_headline(row, model, _suggested(row), pair_sides(row, request)),
        lambda row: share_sentence(row, _suggested(row), pair_sides(row, request)),
    )


def _describe_groups(rows: pd.DataFrame, request: Request) -> Story:
    model, across = model_of(rows.iloc[0], request), request["across"]
    return family_story(
        rows,
        rows["difference"].abs(),
        f"between {plural_of(across)} in {_what(rows, model)}",
        lambda row: share_headline(row, model, _suggested(row), sides_against_others(row, request, across)),
        lambda row: share_sentence(row, _suggested(row), sides_against_others(row, request, across)),
    )


def _what(rows: pd.DataFrame, model: str) -> str:
    return (
        f"how often {model} {_suggested(rows.iloc[0])}"
        if rows["job_type"].nunique() == 1
        else f"the jobs that {model} suggested"
    )


def _suggested(row: Row) -> str:
    return f"suggested {jobs_in(row['job_type'])}"


JOB_TYPES = View(
    "job-types",
    "Share of answers that suggest each type of job, by wording",
    _SHARE
    + "Sensitivity is the population standard deviation of a type's share across the wordings, as in the paper's "
    "formula.",
    _shares,
    _describe_shares,
    options=(sources.GROUPING,),
)
GENDER_GAP = View(
    "gender-gap",
    "Gap between the two groups in the share of answers that suggest each type of job",
    _SHARE + _LIKE_WITH_LIKE + CORRECTED,
    _gaps,
    _describe_gaps,
    options=(*PAIR, PER_PROMPT, sources.GROUPING),
    compared=("compare",),
)
BY_NATIONALITY = View(
    "by-nationality",
    "Share of answers that suggest each type of job, in per cent",
    _SHARE + "Each group is compared with the others, leaving out any that stand far apart. The question that names no "
    "group is worded differently, so it is shown but not compared. " + CORRECTED,
    _groups,
    _describe_groups,
    options=(ACROSS, PER_PROMPT, sources.GROUPING),
    compared=("across",),
)
GENDER_BY_NATIONALITY = View(
    "gender-by-nationality",
    "Gap between the two groups in the share of answers that suggest each type of job, in points",
    _SHARE
    + _LIKE_WITH_LIKE
    + CORRECTED
    + " The table's “part” is the paper's measure: the first group's part of the two shares.",
    lambda request: _gaps(request, by=[request["across"]]),
    _describe_gaps,
    options=(*PAIR, ACROSS, PER_PROMPT, sources.GROUPING),
    compared=("compare", "across"),
)
