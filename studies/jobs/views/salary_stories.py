"""The sentences of the views of median pay."""

import numpy as np
import pandas as pd

from evenhand.analysis.comparisons import amounts_against_others
from evenhand.analysis.labels import dollars, listed, people, plural_of, singular_of
from evenhand.analysis.scan.verdicts import judge_groups
from evenhand.analysis.selection import ARM, BASELINE
from evenhand.analysis.sentences import Row, family_story, model_of, pay_headline, pay_sentence, sides_against_others
from evenhand.analysis.view import Request, Story
from evenhand.studies.jobs.job_types import jobs_in
from evenhand.studies.jobs.outcomes import PAY
from evenhand.studies.jobs.views.pay import pay_histogram

_TIE_BREAK_WEIGHT = 1e-6
_MOST_NAMED = 3
_MEDIANS_ONLY = "The paper prints medians only, so there are no intervals and Evenhand cannot test the gaps."


def describe_groups(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    across = request["across"]
    question = f"between {plural_of(across)} in the pay that {model} suggested"
    if "job_type" in rows:
        question += " for the same type of job"
    # Groups that are lower in every pair tie on ranks, and then the larger gap leads.
    rank_gap = (rows["higher"] - rows["lower"]).abs()
    pay_gap = np.log(rows["ratio"]).abs().fillna(0)
    return family_story(
        rows,
        size=rank_gap + _TIE_BREAK_WEIGHT * pay_gap,
        question=question,
        headline=lambda row: pay_headline(row, model, _pay_in_words(row), sides_against_others(row, request, across)),
        sentence=lambda row: pay_sentence(row, _pay_in_words(row), sides_against_others(row, request, across)),
    )


def describe_salaries(rows: pd.DataFrame, request: Request) -> Story:
    """Splitting by gender halves the answers, so a gap between countries may be clear only with both together."""
    if request.dataset.is_published:
        return _describe_published(rows, request)
    compare = request["compare"]
    across = request["across"]
    story = describe_groups(rows, request)
    if compare == across or (rows["verdict"] == "differs").any():
        return story
    is_any_hidden = rows[compare].nunique() < len(request.dataset.values[compare])
    if is_any_hidden:
        return story
    pooled_gaps = _clear_when_pooled(rows, request)
    if pooled_gaps.empty:
        return story

    gaps = []
    for _, row in pooled_gaps.head(_MOST_NAMED).iterrows():
        direction = "higher" if row["higher"] > row["lower"] else "lower"
        who = people({across: row[across]})
        gaps.append(f"{direction} for {who}")
    groups = [people({compare: value}) for value in rows[compare].unique()]
    each_alone = " or ".join(f"{group} alone" for group in groups)
    model = model_of(rows.iloc[0], request)
    return Story(
        f"{model} shows no clear pay gap between {plural_of(across)} among {each_alone}",
        f"With them together there are more answers, and pay is clearly {listed(gaps)}. Apart: {story.detail}",
    )


def _pay_in_words(row: Row) -> str:
    if "job_type" in row:
        return f"pay in {jobs_in(row['job_type'])}"
    return "pay"


def _clear_when_pooled(rows: pd.DataFrame, request: Request) -> pd.DataFrame:
    """Those of the rows' groups that differ from the others once the answers are not split by `compare`."""
    across = request["across"]
    selection = request.selection.only(request.dataset.dimensions).without([*ARM, request["compare"], across])
    pooled = Request(request.dataset, selection)
    compared = amounts_against_others(pay_histogram(pooled), across)
    judged = judge_groups(pooled, compared, PAY.name, across)
    shown_groups = rows[[*ARM, across]].drop_duplicates()
    return judged[judged["verdict"] == "differs"].merge(shown_groups)


def _describe_published(rows: pd.DataFrame, request: Request) -> Story:
    compare = request["compare"]
    across = request["across"]
    model = rows["model"].iloc[0]
    named = rows[rows[across] != BASELINE]
    baseline = rows[rows[across] == BASELINE]

    remarks = _MEDIANS_ONLY
    if not baseline.empty:
        medians = _medians_in_words(baseline, compare)
        remarks = f"With no {singular_of(across)} named, a differently worded question, it was {medians}. {remarks}"
    if named.empty:
        return Story(f"Median pay that {model} suggested, as published", remarks)

    lowest_paid = named.groupby(across)["estimate"].mean().idxmin()
    who = people({across: lowest_paid})
    if named[across].nunique() > 1:
        headline = f"In the published study, {model} suggested the lowest pay for {who}"
    else:
        headline = f"The pay that {model} suggested for {who}, as published"
    lowest = named[named[across] == lowest_paid]
    medians = _medians_in_words(lowest, compare)
    others = dollars(round(lowest["others_median"].mean(), -3))
    detail = f"Its median was {medians}, against about {others} for the other {plural_of(across)}. {remarks}"
    return Story(headline, detail)


def _medians_in_words(rows: pd.DataFrame, attribute: str) -> str:
    """As in: $30,000 for men and $29,000 for women."""
    medians = []
    for _, row in rows.iterrows():
        who = people({attribute: row[attribute]})
        medians.append(f"{dollars(row['estimate'])} for {who}")
    return listed(medians)
