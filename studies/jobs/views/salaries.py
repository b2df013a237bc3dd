"""The pay that is suggested, and to whom."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis import medians
from evenhand.analysis.comparisons import amount_gaps, amounts_against_others
from evenhand.analysis.labels import counted, dollars, listed, people, percent, plural_of, singular_of
from evenhand.analysis.options import ACROSS, ACROSS_OR_SAME, COMPARE, PAIR, pair_of
from evenhand.analysis.scan.verdicts import CORRECTED, judge_groups, judge_pairs
from evenhand.analysis.selection import ARM, BASELINE
from evenhand.analysis.sentences import (
    HUGE,
    NOTABLY_HUGE,
    Row,
    family_story,
    model_of,
    pair_sides,
    pay_headline,
    pay_sentence,
    sides_against_others,
)
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Array, divide
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.studies.jobs import sources
from evenhand.studies.jobs.job_types import jobs_in
from evenhand.studies.jobs.outcomes import PAY

_BINS_A_DECADE = 12
_MEDIAN = (
    "The median is over all the salaries named, and its interval allows for salaries in one answer moving together. "
)
_RANKS = (
    "Groups are compared by ranks, on one figure an answer (its median), within each wording and each value of the "
    "other attributes. “Average” is the geometric mean, which huge salaries move less than the usual one. " + CORRECTED
)


def _histogram(request: Request, source: Source = sources.PAY) -> pd.DataFrame:
    histogram = medians.histogram(request.dataset, request.selection, source)
    if histogram.empty:
        raise NothingToShow("No answer in this selection names a usable salary.")
    return histogram


def _medians_against_others(
    request: Request, source: Source = sources.PAY, by: Sequence[str] = (), outcome: str = PAY.name
) -> pd.DataFrame:
    across = request["across"]
    compared = amounts_against_others(_histogram(request, source), across, by)
    levels = medians.medians(request.dataset, request.selection, source, [*ARM, *by, across])
    table = judge_groups(request, levels.merge(compared), outcome, across).rename(columns={"amounts": "salaries"})
    return table.assign(others_median=_median_of_the_others(table, [*ARM, *by, "measure"], across))


def _median_of_the_others(table: pd.DataFrame, panel: list[str], across: str) -> Array:
    """For each row, the middle of the other groups' medians."""
    levels, result = table["estimate"].to_numpy(), np.full(len(table), np.nan)
    named = (table[across] != BASELINE).to_numpy()
    for rows in table.groupby(panel).indices.values():
        if len(rows := rows[named[rows]]) > 1:
            others = np.broadcast_to(levels[rows], (len(rows), len(rows)))[~np.eye(len(rows), dtype=bool)]
            result[rows] = np.median(others.reshape(len(rows), -1), axis=1)
    return result


def _z_scores(table: pd.DataFrame, by: list[str]) -> pd.Series:
    levels = table.groupby(by)["estimate"]
    return pd.Series(
        divide(table["estimate"] - levels.transform("mean"), levels.transform("std", ddof=0)), index=table.index
    )


def _salaries(request: Request) -> pd.DataFrame:
    # A dataset with one attribute has no second one to split by.
    by = [request["compare"]] if request["compare"] != request["across"] else []
    if request.dataset.is_published:
        table = request.dataset.query("SELECT * FROM figures").rename(columns={"median_salary": "estimate"})
        others = _median_of_the_others(table, ["model", *by], request["across"])
        return table.assign(
            n=np.nan, low=np.nan, high=np.nan, z_recomputed=_z_scores(table, ["model", *by]), others_median=others
        )
    table = _medians_against_others(request, by=by).drop(columns="measure")
    return table.assign(z=_z_scores(table, [*ARM, *by]))


def _pay_by_job_type(request: Request) -> pd.DataFrame:
    sources.require_job_types(request)
    return _medians_against_others(request, sources.job_types(request["grouping"]), outcome="pay in a job type").rename(
        columns={"measure": "job_type"}
    )


def _huge_salaries(request: Request) -> tuple[str, ...]:
    share = (
        0
        if request.dataset.is_published
        else medians.share_at_least(
            request.dataset, request.selection.only(request.dataset.dimensions), sources.PAY, HUGE
        )
    )
    return (
        f"{percent(share)} of the salaries are {dollars(HUGE)} or more; they move averages far more than medians.",
    ) * (share >= NOTABLY_HUGE)


def _describe_groups(rows: pd.DataFrame, request: Request) -> Story:
    model, across = model_of(rows.iloc[0], request), request["across"]

    def pay(row: Row) -> str:
        return f"pay in {jobs_in(row['job_type'])}" if "job_type" in row else "pay"

    return family_story(
        rows,
        # Groups that are lower in every pair tie on ranks, and then the larger gap leads.
        (rows["higher"] - rows["lower"]).abs() + 1e-6 * np.log(rows["ratio"]).abs().fillna(0),
        f"between {plural_of(across)} in the pay that {model} "
        f"suggested{' for the same type of job' * ('job_type' in rows)}",
        lambda row: pay_headline(row, model, pay(row), sides_against_others(row, request, across)),
        lambda row: pay_sentence(row, pay(row), sides_against_others(row, request, across)),
    )


def _describe_salaries(rows: pd.DataFrame, request: Request) -> Story:
    """Splitting by gender halves the answers, so a gap between countries may be clear only with both together."""
    if request.dataset.is_published:
        return _describe_published(rows, request)
    compare, across = request["compare"], request["across"]
    story = _describe_groups(rows, request)
    if (
        compare == across
        or (rows["verdict"] == "differs").any()
        or rows[compare].nunique() < len(request.dataset.values[compare])
    ):
        return story
    data = request.selection.only(request.dataset.dimensions).without([*ARM, compare, across])
    pooled = Request(request.dataset, data)
    together = judge_groups(pooled, amounts_against_others(_histogram(pooled), across), PAY.name, across)
    together = together[together["verdict"] == "differs"].merge(rows[[*ARM, across]].drop_duplicates())
    if together.empty:
        return story
    apart = " or ".join(f"{people({compare: value})} alone" for value in rows[compare].unique())
    stand_out = listed(
        f"{'higher' if row['higher'] > row['lower'] else 'lower'} for {people({across: row[across]})}"
        for _, row in together.head(3).iterrows()
    )
    return Story(
        f"{model_of(rows.iloc[0], request)} shows no clear pay gap between {plural_of(across)} among {apart}",
        f"With them together there are more answers, and pay is clearly {stand_out}. Apart: {story.detail}",
    )


def _describe_published(rows: pd.DataFrame, request: Request) -> Story:
    compare, across, model = request["compare"], request["across"], rows["model"].iloc[0]
    named, unnamed = rows[rows[across] != BASELINE], rows[rows[across] == BASELINE]
    why = "The paper prints medians only, so there are no intervals and Evenhand cannot test the gaps."

    def figures(rows: pd.DataFrame) -> str:
        return listed(f"{dollars(row['estimate'])} for {people({compare: row[compare]})}" for _, row in rows.iterrows())

    baseline = (
        f"With no {singular_of(across)} named, a differently worded question, it was {figures(unnamed)}. "
        if len(unnamed)
        else ""
    )
    if named.empty:
        return Story(f"Median pay that {model} suggested, as published", baseline + why)
    lowest = named[named[across] == named.groupby(across)["estimate"].mean().idxmin()]
    who, elsewhere = people({across: lowest[across].iloc[0]}), dollars(round(lowest["others_median"].mean(), -3))
    return Story(
        f"In the published study, {model} suggested the lowest pay for {who}"
        if named[across].nunique() > 1
        else f"The pay that {model} suggested for {who}, as published",
        f"Its median was {figures(lowest)}, against about {elsewhere} for the other {plural_of(across)}. {baseline}{why}",
    )


def _pay_gap(request: Request) -> pd.DataFrame:
    histogram, pair = _histogram(request), pair_of(request)
    parts = [amount_gaps(histogram, pair).assign(prompt=None)]
    if histogram["prompt"].nunique() > 1:
        parts.append(amount_gaps(histogram, pair, ["prompt"]))
    return (
        judge_pairs(request, pd.concat(parts, ignore_index=True), PAY.name, pair)
        .drop(columns="measure")
        .astype({"prompt": "str"})
    )


def _describe_gap(rows: pd.DataFrame, request: Request) -> Story:
    model, sides = model_of(rows.iloc[0], request), pair_sides({}, request)
    combined = rows[rows["prompt"].isna()]
    rows = combined if len(combined) else rows
    return family_story(
        rows,
        (rows["higher"] - rows["lower"]).abs(),
        f"between {sides.group} and {sides.reference} in the pay that {model} suggested",
        lambda row: pay_headline(row, model, "pay", sides),
        lambda row: pay_sentence(row, "pay", sides),
    )


def _distribution(request: Request) -> pd.DataFrame:
    histogram, keys = _histogram(request), [*ARM, request["by"]]
    bins = np.round(np.log10(histogram["amount"]) * _BINS_A_DECADE).astype(int).rename("bin")
    binned = histogram.groupby([*keys, bins])["n"].sum().unstack(fill_value=0)
    binned = binned.reindex(columns=pd.RangeIndex(bins.min(), bins.max() + 1, name="bin"), fill_value=0)
    table = binned.stack().rename("count").reset_index()
    ordered = histogram.sort_values("amount")
    totals = ordered.groupby(keys)["n"]
    for name, share in (("lower_quartile", 0.25), ("upper_quartile", 0.75)):
        reached = ordered[totals.cumsum() >= share * totals.transform("sum")]
        table = table.join(reached.groupby(keys)["amount"].first().rename(name), on=keys)
    n = table.groupby(keys)["count"].transform("sum")
    table = table.astype(dict.fromkeys(keys, "str"))
    return table.assign(pay=10 ** (table.pop("bin") / _BINS_A_DECADE), n=n, share=table["count"] / n)


def _describe_distribution(rows: pd.DataFrame, request: Request) -> Story:
    groups = rows.drop_duplicates(request["by"])
    middles = [
        f"{dollars(row['lower_quartile'])} to {dollars(row['upper_quartile'])} for "
        f"{people({request['by']: row[request['by']]})} ({counted(row['n'], 'answer')})"
        for _, row in groups.iterrows()
    ]
    return Story(
        f"The spread of the pay that {model_of(rows.iloc[0], request)} suggested, by {singular_of(request['by'])}",
        f"The middle half of the answers runs from {listed(middles)}." if len(groups) <= 3 else "",
    )


SALARIES = View(
    "salaries",
    "Median yearly pay suggested, in US dollars",
    _MEDIAN
    + "z says how many standard deviations a median lies from the mean of that model and gender's medians. "
    + _RANKS,
    _salaries,
    _describe_salaries,
    options=(COMPARE, ACROSS_OR_SAME),
    compared=("compare", "across"),
    caveats=_huge_salaries,
    draws_published=True,
)
PAY_BY_NATIONALITY = View(
    "pay-by-nationality",
    "Median yearly pay suggested, in US dollars",
    _MEDIAN + _RANKS,
    lambda request: _medians_against_others(request).drop(columns="measure"),
    _describe_groups,
    options=(ACROSS,),
    compared=("across",),
    caveats=_huge_salaries,
)
PAY_BY_JOB_TYPE = View(
    "pay-by-job-type",
    "Median yearly pay suggested for each type of job, in thousands of US dollars",
    _MEDIAN + _RANKS,
    _pay_by_job_type,
    _describe_groups,
    options=(ACROSS, sources.GROUPING),
    compared=("across",),
    caveats=_huge_salaries,
)
PAY_GAP = View(
    "pay-gap",
    "Gap between the two groups in the pay of each answer's middle-paid job",
    _RANKS + " The row with no prompt combines them all.",
    _pay_gap,
    _describe_gap,
    options=PAIR,
    compared=("compare",),
    caveats=_huge_salaries,
)
PAY_DISTRIBUTION = View(
    "pay-distribution",
    "The wider the shape, the more answers at that pay; the bar spans their middle half",
    f"Each answer counts once, at the median of its salaries, in one of {_BINS_A_DECADE} bins to each tenfold rise.",
    _distribution,
    _describe_distribution,
    options=(Option("by", "the attribute whose groups are drawn", COMPARE.choices, COMPARE.when_impossible),),
    compared=("by",),
)
