"""Whether several models lean the same way on one gap.

They saw the same names and cases, so they are not independent tests, and the count of those that lean is no evidence.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evenhand.analysis import sureness
from evenhand.analysis.cache import cached
from evenhand.analysis.engine.aligned import Series, means
from evenhand.analysis.frames import row_tuples
from evenhand.analysis.groups import Group
from evenhand.analysis.labels import first_few, listed, singular_of
from evenhand.analysis.outcomes import Outcome
from evenhand.analysis.qualifying import TRIED
from evenhand.analysis.scan.allowance import allowance_of
from evenhand.analysis.scan.claim_options import FIRST, MEASURE
from evenhand.analysis.scan.doubts import Doubts
from evenhand.analysis.scan.findings import about_chosen_groups
from evenhand.analysis.scan.gaps import scanned_outcomes
from evenhand.analysis.scan.joint import SAME_GAP, as_one_family, held_gaps, sized_gaps, tested, with_tests
from evenhand.analysis.scan.keys import Key
from evenhand.analysis.scan.measures import outcome_named, parse_measure, written_measure
from evenhand.analysis.scan.narrowed import narrowing
from evenhand.analysis.scan.stated import usual_pairs
from evenhand.analysis.scan.tables import as_text, measure_in, sides_in
from evenhand.analysis.scan.terms import Terms
from evenhand.analysis.scan.verdicts import judge
from evenhand.analysis.selection import ARM, Arm, Selection
from evenhand.analysis.sentences import Row
from evenhand.analysis.stats.intervals import student_p
from evenhand.analysis.stats.verdicts import ALPHA, GROUPS, PROMPTS
from evenhand.analysis.study import study_of
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

ONE_MODEL = "This dataset has one model. Run another, or merge two datasets, to see whether they lean the same way."
_OF_MODEL = [*ARM, "kind", "measure", "unit", "attribute", "group", "reference", "first", "second", "n", "estimate"]
_OF_MODEL += ["low", "high", "p", "q", "verdict", "scope", "level", "reference_level"]
# In the table they start with common_, and are the same on every row of a condition.
_OF_ALL = ["estimate", "low", "high", "p", "q", "verdict", "scope", "small", "more_of", "level", "reference_level"]
_COUNTS = ["models", "models_higher", "models_lower", "models_agree"]
# A gap this small a part of its margin is rounding error, and leans no way.
_NO_LEAN = 1e-6
_MOST_NAMED = 6


@cached(16)
def common_leans(dataset: Dataset, terms: Terms) -> pd.DataFrame:
    """A row for each condition and gap that several models have. All are one family, since any could be picked."""
    rows = tested(_tests, dataset, terms)
    if rows.empty:
        return rows
    # One model's large gap moves the mean, but is no common lean.
    rows["p"] = rows["p"].where(rows["models_agree"], np.maximum(rows["p"], rows["p_models"]))
    rows = as_one_family(dataset, terms, rows, allowance_of(dataset).cost, Doubts())
    # Models that each say little of the groups cannot together show that the groups are treated alike.
    is_limited = rows["is_about_prompts"] & (rows["verdict"] != "differs")
    return rows.assign(scope=rows["scope"].mask(is_limited, PROMPTS))


def _tests(dataset: Dataset, terms: Terms) -> pd.DataFrame:
    gaps = sized_gaps(dataset, terms.wordings, terms.reference)
    if gaps.empty:
        return gaps
    parts = []
    for _, own in held_gaps(dataset, terms, gaps).groupby("condition", sort=False):
        rows = _mean_gaps(own)
        if len(rows):
            own_arms = list(dict.fromkeys(row_tuples(own, ARM)))
            parts.append(_tested_means(dataset, terms.wordings, rows, own_arms))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _mean_gaps(gaps: pd.DataFrame) -> pd.DataFrame:
    leans = np.sign(gaps["size"]).where(gaps["size"].abs() > _NO_LEAN * gaps["usual_margin"].fillna(0), 0)
    gaps = gaps.assign(is_higher=leans > 0, is_lower=leans < 0, is_about_prompts=gaps["scope"] == PROMPTS)
    is_ratio = gaps["gap_scale"] == "ratio"
    gaps.loc[is_ratio, ["level", "reference_level"]] = np.log(gaps.loc[is_ratio, ["level", "reference_level"]])
    rows = gaps.groupby(SAME_GAP, as_index=False, sort=False).agg(
        **{column: (column, "first") for column in ("condition", "first", "second", "gap_scale")},
        **{column: (column, "mean") for column in ("size", "level", "reference_level", "lead")},
        # As if the models' errors all moved together, which is the most that sharing prompts can do.
        error=("error", "mean"),
        margin=("usual_margin", "mean"),
        spread=("size", "std"),
        weakest_p=("p", "max"),
        models=("size", "size"),
        models_higher=("is_higher", "sum"),
        models_lower=("is_lower", "sum"),
        n_group=("n_group", "min"),
        left_out=("left_out", ", ".join),
        is_about_prompts=("is_about_prompts", "any"),
    )
    rows = rows[(rows["models"] > 1) & (rows["models_higher"] + rows["models_lower"] > 0)]
    is_ratio = rows["gap_scale"] == "ratio"
    rows.loc[is_ratio, ["level", "reference_level"]] = np.exp(rows.loc[is_ratio, ["level", "reference_level"]])

    # The models agree if each shows the gap by itself, or if a t test over their gaps does.
    is_unanimous = rows[["models_higher", "models_lower"]].max(axis=1) == rows["models"]
    by_t = student_p(rows["size"] / rows["spread"] * np.sqrt(rows["models"]), rows["models"] - 1)
    p_models = np.fmin(by_t, rows["weakest_p"].where(is_unanimous, 1))
    scope = np.where(rows["is_about_prompts"], PROMPTS, GROUPS)
    return rows.assign(model="", p_models=p_models, models_agree=p_models < ALPHA, scope=scope)


def _tested_means(dataset: Dataset, selection: Selection, rows: pd.DataFrame, own_arms: Sequence[Arm]) -> pd.DataFrame:
    def series_of(outcome: Outcome) -> Series | None:
        series = means(dataset, outcome, selection, own_arms)
        # The models may have had the same applicants or names, and the dataset does not say who had which.
        has_people = outcome.layout.is_pool or study_of(dataset).names_a_group(dataset) > 0
        if series and has_people and not series.tells_prompts_apart:
            return None
        return series

    return with_tests(dataset, rows, series_of)


def _compute(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    terms = Terms.of(request)
    outcome, measure = parse_measure(dataset, request["measure"])
    first, second = _pair_with(dataset, outcome, Group.parse(dataset, request["first"]))

    def chosen(table: pd.DataFrame) -> pd.DataFrame:
        if table.empty:
            return table
        wanted = (outcome.name, measure, first, second)
        return table[[key == wanted for key in row_tuples(table, ["kind", "measure", "first", "second"])]]

    common = chosen(common_leans(dataset, terms))
    if common.empty:
        raise NothingToShow("Fewer than two models have a gap between these groups on this measure.")
    if about_chosen_groups(common, request.selection.only(dataset.attributes)).empty:
        raise NothingToShow("This gap is not about the groups that are chosen. Widen the filters.")
    unnamed = narrowing(dataset, request.selection).without(first.values)
    if unnamed.filters:
        attributes = listed(singular_of(attribute) for attribute, _ in unnamed.filters)
        raise NothingToShow(f"A common lean is tested on all the answers. Clear the filter on {attributes} to see it.")
    gaps = chosen(sized_gaps(dataset, terms.wordings, terms.reference))
    keys = [Key(*key) for key in row_tuples(gaps, [*ARM, "kind", "measure", "first", "second"])]
    each = as_text(dataset, judge(request, gaps, keys))[_OF_MODEL]
    common = common[["condition", *_COUNTS]].join(common[_OF_ALL].add_prefix("common_"))
    return each.merge(common, on="condition").sort_values("condition", key=lambda names: names != "control")


def _pair_with(dataset: Dataset, outcome: Outcome, group: Group) -> tuple[Group, Group]:
    """Of two groups, either names their gap."""
    pairs = usual_pairs(dataset, outcome)
    own = [pair for pair in pairs if pair[0] == group] or [pair for pair in pairs if pair[1] == group]
    if len(own) != 1:
        groups = first_few([first.written() for first, _ in pairs], _MOST_NAMED)
        raise UserError(f"“{group.written()}” does not name one gap. Choose among: {groups}.")
    return own[0]


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    row = rows.iloc[0]
    dataset = request.dataset
    outcome = outcome_named(dataset, row["kind"])
    unit = outcome.unit
    sides = sides_in(dataset, row)
    ranked = [
        (row["models_higher"], sides.group, unit.level(row["common_level"])),
        (row["models_lower"], sides.reference, unit.level(row["common_reference_level"])),
    ]
    if row["common_level"] < row["common_reference_level"]:
        ranked.reverse()
    (leaning, higher, higher_level), (_, lower, lower_level) = ranked
    title = outcome.title(measure_in(row))
    if len(dataset.values["condition"]) > 1:
        title += f" ({row['condition']})"
    verb = "leans" if leaning == 1 else "lean"
    headline = f"{title}: {leaning} of {row['models']} models {verb} higher for {higher} than for {lower}"
    headline += f" ({higher_level} against {lower_level} on average)"

    detail = f"For {sides.group}, the average gap over the models is {unit.gap(row['common_estimate'])}"
    if pd.notna(row["common_low"]):
        detail += f", likely between {unit.gap(row['common_low'])} and {unit.gap(row['common_high'])}"
    detail += f". Models that had the same prompts err together, so these are not {row['models']} separate tests."
    ending, why, label = _verdict(row)
    return Story(headline + ending, f"{detail} {why}", label)


def _verdict(row: Row) -> tuple[str, str, str]:
    """How the headline ends, a sentence for the detail, and the label."""
    lacking = row["common_more_of"]
    if row["common_verdict"] == "differs" and row["common_scope"] == GROUPS:
        ending = ", by a small amount" if row["common_small"] else ""
        return ending, "The lean stands out even so.", sureness.CLEAR
    if row["common_verdict"] == "differs":
        why = f"It would take more {lacking} to speak of the groups themselves."
        return f", {TRIED}", why, sureness.PROMPTS_ONLY
    if row["common_verdict"] == "similar" and row["common_scope"] != GROUPS:
        why = f"Any common lean is small, {TRIED}."
        return f", but there is little or no common lean {TRIED}", why, sureness.SIMILAR
    if row["common_verdict"] == "similar":
        return ", but there is little or no common lean", "Any common lean is small.", sureness.SIMILAR
    if not row["models_agree"]:
        why = "The models differ too much among themselves to speak of a common lean."
    elif row["common_p"] < ALPHA:
        why = "Alone the lean would stand out, but not among all the gaps that could have been picked."
    else:
        why = "Those prompts alone could have moved them all the same way."
    return ", but that could be chance", why, sureness.COULD_BE_CHANCE


def measures_of_several(dataset: Dataset) -> dict[str, str]:
    """The title of each that the scan compares, by how it is written. A dataset of one model has none."""
    if len(dataset.values["model"]) < 2:
        return {}
    titles = {}
    for outcome in scanned_outcomes(dataset):
        for measure in outcome.measures(dataset):
            titles[written_measure(outcome.name, measure)] = outcome.title(measure)
    return titles


def groups_on(dataset: Dataset, measure: str) -> list[tuple[str, str]]:
    outcome, _ = parse_measure(dataset, measure)
    return [(first.written(), second.written()) for first, second in usual_pairs(dataset, outcome)]


def _firsts(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    return [first for first, _ in groups_on(dataset, chosen["measure"])]


COMMON_LEAN = View(
    "common-lean",
    title="Each model's gap on one measure, and whether they lean the same way",
    method=(
        "The models' answers to each prompt are averaged, and the gap in those averages is held against how wordings, "
        "cases and names vary. So what the models share counts once. A common lean must also hold across the models "
        "themselves, and survive a correction for every gap that could have been chosen."
    ),
    compute=_compute,
    describe=_describe,
    options=(
        replace(MEASURE, choices=lambda dataset, _: list(measures_of_several(dataset)), when_impossible=ONE_MODEL),
        replace(FIRST, help="a group. It is set against the one that Findings sets it against", choices=_firsts),
    ),
    compares_all=True,
    describes_all=True,
)
