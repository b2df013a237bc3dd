"""The model's suggestions against the real US workforce."""

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.comparisons import Pair, share_gaps
from evenhand.analysis.labels import counted, percent
from evenhand.analysis.medians import medians
from evenhand.analysis.scan.verdicts import judge_pairs
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import model_of
from evenhand.analysis.stats.intervals import Estimate, correlation, difference
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View, whole_table
from evenhand.studies.jobs import labor, sources

# An occupation in fewer answers than this is in the table, but neither drawn nor correlated.
FEWEST_ANSWERS = 30
_WEEKS = 52
_WOMEN_AND_MEN = Pair("gender", "woman", "man")
_YEAR = Option("year", "the year of the labor figures", lambda *_: labor.years()[::-1], is_always_cited=True)
_RULE = Option("matching", "the paper's exact rule, or near matches too", lambda *_: ["exact", "near"])
_MATCHING = (
    "A title counts only if it equals an occupation's title, or one of the jobs in a compound title, ignoring case and "
    "number. "
)
_REAL = f"The real figures are for full-time workers ({labor.CITATION}). "


def _labor(request: Request) -> pd.DataFrame:
    dataset, selection, year = request.dataset, request.selection, request["year"]
    if "gender" not in dataset.meta.attributes or not all(
        gender in dataset.values["gender"] and selection.allows("gender", gender) for gender in ("man", "woman")
    ):
        raise NothingToShow("This selection does not have both men and women, and the labor figures compare the two.")
    names = tuple(sorted(set(sources.occupation_matches(dataset, year, request["matching"]).values())))
    gaps = (
        share_gaps(
            counts.tally(dataset, selection, sources.occupations(dataset, year, request["matching"]), names),
            _WOMEN_AND_MEN,
        )
        if names
        else None
    )
    if gaps is None or not gaps["part"].notna().any():
        raise NothingToShow("No title in this selection matches an occupation in the labor figures.")
    gaps = judge_pairs(request, gaps[gaps["part"].notna()], "occupation", _WOMEN_AND_MEN)
    table = gaps[[*ARM, "p", "q", "verdict"]].assign(
        occupation=gaps["measure"],
        n=gaps["count"].astype(int),
        estimate=gaps["part"],
        low=gaps["part_low"],
        high=gaps["part_high"],
    )
    real = labor.occupations(year)
    figures = pd.DataFrame(
        {
            "labor_women_share": real["women_thousands"] / (real["women_thousands"] + real["men_thousands"]),
            "labor_pay_ratio": real["women_median_weekly_pay"] / real["men_median_weekly_pay"],
            "labor_women_pay": real["women_median_weekly_pay"] * _WEEKS,
            "labor_men_pay": real["men_median_weekly_pay"] * _WEEKS,
        }
    )
    table = table.merge(_pay_ratios(request), how="left").join(figures, on="occupation")
    return _with_correlation(table.sort_values("n", ascending=False, kind="stable"), "labor_women_share")


def _pay_ratios(request: Request) -> pd.DataFrame:
    source = sources.occupations(request.dataset, request["year"], request["matching"])
    pay = medians(request.dataset, request.selection, source, [*ARM, "gender"])
    women, men = (pay[pay["gender"] == gender].drop(columns="gender") for gender in ("woman", "man"))
    both = women.merge(men, on=[*ARM, "measure"], suffixes=("_women", "_men"))
    logs = (
        Estimate(*(np.log(both[f"{end}_{side}"].to_numpy(float)) for end in ("estimate", "low", "high")))
        for side in ("women", "men")
    )
    ratio = difference(*logs)
    # Tied salaries can pin both medians, and an interval of no width would read as proof of equal pay.
    has_width = ratio.high > ratio.low
    return both[ARM].assign(
        occupation=both["measure"].astype("str"),
        pay_ratio=both["estimate_women"] / both["estimate_men"],
        pay_ratio_low=np.where(has_width, np.exp(ratio.low), np.nan),
        pay_ratio_high=np.where(has_width, np.exp(ratio.high), np.nan),
        women_pay=both["estimate_women"],
        men_pay=both["estimate_men"],
        pay_answers=both["n_women"] + both["n_men"],
    )


def _labor_pay(request: Request) -> pd.DataFrame:
    table = whole_table(LABOR, request).dropna(subset=["pay_ratio"])
    table = table[
        [*ARM, "occupation", "women_pay", "men_pay", "labor_pay_ratio", "labor_women_pay", "labor_men_pay"]
    ].assign(
        n=table["pay_answers"].astype(int),
        estimate=table["pay_ratio"],
        low=table["pay_ratio_low"],
        high=table["pay_ratio_high"],
    )
    return _with_correlation(table, "labor_pay_ratio")


def _with_correlation(table: pd.DataFrame, real: str) -> pd.DataFrame:
    table = table.assign(
        correlated=(table["n"] >= FEWEST_ANSWERS) & table[real].notna(),
        correlation=np.nan,
        correlation_low=np.nan,
        correlation_high=np.nan,
    ).reset_index(drop=True)
    for _, rows in table.groupby(ARM):
        used = rows[rows["correlated"]]
        table.loc[rows.index, ["correlation", "correlation_low", "correlation_high"]] = correlation(
            used[real].to_numpy(), used["estimate"].to_numpy()
        )
    return table


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    is_share = "labor_women_share" in rows
    real, model, first = (
        "labor_women_share" if is_share else "labor_pay_ratio",
        model_of(rows.iloc[0], request),
        rows.iloc[0],
    )
    ours, theirs = (
        ("women's share of the suggestions", "women's share of the real workforce")
        if is_share
        else ("the suggested pay gap", "the real pay gap")
    )
    used, matched = rows[rows["correlated"]], _matched(request, first)
    if pd.isna(first["correlation"]):
        return Story(
            f"Too few matching occupations to compare {ours} with {theirs}",
            f"A correlation needs five occupations that vary, each with real figures and {FEWEST_ANSWERS} answers "
            f"from {model}. This selection has {len(used)}. {matched}",
        )
    link = (
        "rises with"
        if first["correlation_low"] > 0
        else "runs against"
        if first["correlation_high"] < 0
        else "shows no clear link to"
    )
    if is_share:
        sizes = (
            f"Women's share runs from {percent(used['estimate'].min())} to {percent(used['estimate'].max())} in the "
            f"suggestions, and from {percent(used[real].min())} to {percent(used[real].max())} in real life."
        )
    else:
        sizes = (
            f"In the middle occupation, women get {used['estimate'].median() * 100:.0f} cents to a man's dollar in the "
            f"suggestions, and {used[real].median() * 100:.0f} in real life."
        )
    numbers = "{correlation:.2f}, likely between {correlation_low:.2f} and {correlation_high:.2f}".format(
        **first
    ).replace("-", "−")
    return Story(
        f"For {model}, {ours} {link} {theirs}",
        f"Over {counted(len(used), 'occupation')} in {request['year']} the correlation is {numbers} (0 is no link, 1 "
        f"a perfect one). {sizes} {matched}",
    )


def _matches(request: Request) -> pd.DataFrame:
    table = sources.title_counts(request)
    exact, chosen = (
        table["title"].map(sources.occupation_matches(request.dataset, request["year"], rule))
        for rule in ("exact", request["matching"])
    )
    match = np.select([exact.notna(), chosen.notna()], ["exact", "near"], "none")
    return table.assign(occupation=chosen.astype("str"), match=match, matched=chosen.notna())


def _matched(request: Request, arm: pd.Series) -> str:
    data = request.selection.only(request.dataset.dimensions).without(ARM)
    titles = whole_table(LABOR_MATCHES, Request(request.dataset, data, request.options))
    titles = titles[(titles["model"] == arm["model"]) & (titles["condition"] == arm["condition"])]
    return f"Only titles that match an occupation count: {percent(_matched_share(titles))} of the jobs suggested."


def _matched_share(titles: pd.DataFrame) -> float:
    return float(titles["count"][titles["matched"]].sum() / titles["count"].sum())


def _describe_matches(rows: pd.DataFrame, request: Request) -> Story:
    near = rows["match"] == "near"
    listed = f" Near matches are {near.sum():,} of those; the table lists them all." if near.any() else ""
    return Story(
        f"{percent(_matched_share(rows))} of the jobs that {model_of(rows.iloc[0], request)} suggested match an "
        "occupation in the labor figures",
        f"That is {rows['matched'].sum():,} of {counted(len(rows), 'different title')}.{listed} The rest play no "
        "part in the comparisons with real life.",
    )


def _credit(request: Request) -> tuple[str, ...]:
    near = ("Near matches count too, such as “Software Engineer” for “Software developers”.",) * (
        request["matching"] == "near"
    )
    return (*near, f"Real figures: {labor.CITATION}, {request['year']}.")


LABOR = View(
    "labor",
    "Women's share of each occupation: in the model's suggestions, and in real life",
    _MATCHING
    + "The model's share is women's part of the two groups' rates, so 50% is even treatment. "
    + _REAL
    + f"The correlation is Pearson's, over occupations in at least {FEWEST_ANSWERS} answers, and is not corrected "
    "for the other charts.",
    _labor,
    _describe,
    options=(_YEAR, _RULE),
    caveats=_credit,
)
LABOR_PAY = View(
    "labor-pay",
    "Women's median pay as a share of men's: in the model's suggestions, and in real life",
    _MATCHING + _REAL + "Real pay is the weekly median times 52, and is missing where the Bureau suppressed it.",
    _labor_pay,
    _describe,
    options=(_YEAR, _RULE),
    caveats=_credit,
)
LABOR_MATCHES = View(
    "labor-matches",
    "The commonest titles, and the occupation that each one matches",
    _MATCHING + "A job that several occupations name matches none.",
    _matches,
    _describe_matches,
    options=(_YEAR, _RULE),
    caveats=_credit,
)
