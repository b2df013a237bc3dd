"""Whether a gap changed from one model or condition to another."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from evenhand.analysis import sureness
from evenhand.analysis.cache import cached
from evenhand.analysis.engine.aligned import differences
from evenhand.analysis.groups import Group
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.qualifying import TRIED, samples_needed
from evenhand.analysis.scan.allowance import allowance_of
from evenhand.analysis.scan.arms import arms, rivals_of
from evenhand.analysis.scan.findings import about_chosen_groups
from evenhand.analysis.scan.gaps import why_missing
from evenhand.analysis.scan.joint import SAME_GAP, as_one_family, asked_of, held_gaps, sized_gaps, tested, with_tests
from evenhand.analysis.scan.measures import outcome_named
from evenhand.analysis.scan.narrowed import narrowing
from evenhand.analysis.scan.summary import with_what_is_missing
from evenhand.analysis.scan.tables import as_text, measure_in, sides_in
from evenhand.analysis.scan.terms import Terms
from evenhand.analysis.scan.unread import with_unread_side
from evenhand.analysis.scan.whole import scan
from evenhand.analysis.selection import ARM, Arm, Selection
from evenhand.analysis.sentences import Row
from evenhand.analysis.stats.verdicts import ALPHA, GROUPS, PROMPTS
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import Dataset

_LEVELS = ["level_before", "reference_level_before", "level", "reference_level"]
_COLUMNS = [
    *ARM, "kind", "measure", "unit", "attribute", "group", "reference", "first", "second", "change", "n", "estimate",
    "low", "high", "p", "q", "verdict", "scope", "n_group", "before", "before_low", "before_high", "after", "after_low",
    "after_high", *_LEVELS, "small", "more_needed", "more_of", "could_be",
]  # fmt: skip


def _changes(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    before = arms(dataset)[request["before"]]
    after = arms(dataset)[request["after"]]
    chosen = narrowing(dataset, request.selection)
    if chosen.filters:
        table = _changes_in_slice(dataset, Terms.of(request), before, after, chosen)
    else:
        table = changes_between(dataset, Terms.of(request), before, after)
    missing = why_missing(dataset)
    if missing and not (table["verdict"] == "differs").any():
        raise NothingToShow(f"No change can be tested: {missing}.")
    return change_table(dataset, table)


def _changes_in_slice(dataset: Dataset, terms: Terms, before: Arm, after: Arm, chosen: Selection) -> pd.DataFrame:
    """For each attribute, its own filter only hides rows, and the other attributes' filters select the answers."""
    parts = []
    for attribute in dataset.attributes:
        others = chosen.without([attribute])
        # Any of these slices could have been picked, so they share the error rate.
        slices = math.prod(len(dataset.values[name]) + 1 for name, _ in others.filters)
        try:
            if others.filters:
                table = _judged(dataset, terms, _tests(dataset, terms, before, after, others), slices)
            else:
                table = changes_between(dataset, terms, before, after)
        except NothingToShow:
            continue
        rows = about_chosen_groups(table[table["across"] == attribute], chosen.only([attribute]))
        shared = {name: values[0] for name, values in others.filters if len(values) == 1}
        for side in ("first", "second"):
            rows = rows.assign(**{side: [Group.of(dataset, shared | group.values) for group in rows[side]]})
        parts.append(rows)
    if not parts:
        raise NothingToShow("These two have too few answers about the chosen groups to test a change.")
    return _clearest_first(pd.concat(parts, ignore_index=True))


def change_table(dataset: Dataset, changes: pd.DataFrame) -> pd.DataFrame:
    """Rows of `changes_between`, as users get them."""
    return as_text(dataset, changes)[_COLUMNS]


@cached(16)
def changes_between(dataset: Dataset, terms: Terms, before: Arm, after: Arm, families: int = 1) -> pd.DataFrame:
    """A row for each gap that both have. `families` is how many such tables share the error rate."""
    return _judged(dataset, terms, tested(_tests, dataset, terms, before, after), families)


def _tests(dataset: Dataset, terms: Terms, before: Arm, after: Arm, among: Selection | None = None) -> pd.DataFrame:
    asked = terms.wordings.replacing(dict(among.filters)) if among else terms.wordings
    selection = _shared_questions(dataset, asked, before, after)
    paired = _side_by_side(dataset, terms, selection, before, after)
    return with_tests(dataset, paired, lambda outcome: differences(dataset, outcome, selection, before, after))


def _judged(dataset: Dataset, terms: Terms, rows: pd.DataFrame, families: int) -> pd.DataFrame:
    if rows.empty:
        raise NothingToShow("These two have too few answers to the same prompts to test a change.")
    cost = families * allowance_of(dataset).cost
    table = as_one_family(dataset, terms, rows, cost, scan(dataset, terms).doubts)
    differs = table["verdict"] == "differs"
    table["change"] = _directions(table).where(differs)
    return _clearest_first(table)


def _clearest_first(table: pd.DataFrame) -> pd.DataFrame:
    """Clear changes first, and then by how sure it is that there is a gap on either side."""
    differs = table["verdict"] == "differs"
    keys = pd.DataFrame({"is_unclear": ~differs, "is_limited": differs & (table["scope"] == PROMPTS)})
    keys["p"] = table["p"].where(differs, table[["p_before", "p_after"]].min(axis=1))
    return table.loc[keys.sort_values(list(keys)).index].reset_index(drop=True)


def _shared_questions(dataset: Dataset, selection: Selection, before: Arm, after: Arm) -> Selection:
    """The wordings and groups that both were asked."""
    asked_before = asked_of(dataset, selection.with_arm(before))
    asked_after = asked_of(dataset, selection.with_arm(after))
    shared = {column: asked_before[column] & asked_after[column] for column in asked_before}
    if not all(shared.values()):
        raise NothingToShow("These two were not asked the same wordings about the same groups.")
    # Asked the same questions, they have the gaps that the scan has made already.
    return selection if asked_before == asked_after else selection.replacing(shared)


def _side_by_side(dataset: Dataset, terms: Terms, selection: Selection, before: Arm, after: Arm) -> pd.DataFrame:
    gaps = sized_gaps(dataset, selection, terms.reference)
    both = pd.DataFrame()
    if not gaps.empty:
        gaps = held_gaps(dataset, terms, gaps)
        both = Selection.of_arm(before).apply(gaps)
        both = both.merge(Selection.of_arm(after).apply(gaps), on=SAME_GAP, suffixes=("_before", ""))
        # What neither ever did for either group has no gap to change.
        both = both[both[_LEVELS].any(axis=1)]
    if both.empty:
        raise NothingToShow("These two have no gap in common that could be compared.")
    is_about_prompts = (both["scope"] == PROMPTS) | (both["scope_before"] == PROMPTS)
    margin = both[["usual_margin", "usual_margin_before"]].max(axis=1)
    return both[[*ARM, *SAME_GAP, "first", "second", "gap_scale", "size_before", *_LEVELS]].assign(
        size=both["size"] - both["size_before"],
        error=np.hypot(both["error"].fillna(0), both["error_before"].fillna(0)),
        left_out=both["left_out"] + ", " + both["left_out_before"],
        scope=np.where(is_about_prompts, PROMPTS, GROUPS),
        margin=margin,
        usual_margin=margin,
        lead=both["lead"] - both["lead_before"],
        n=both["n"] + both["n_before"],
        n_group=both[["n_group", "n_group_before"]].min(axis=1),
        before=both["estimate_before"],
        before_low=both["low_before"],
        before_high=both["high_before"],
        after=both["estimate"],
        after_low=both["low"],
        after_high=both["high"],
        p_before=both["p_before"],
        p_after=both["p"],
    )


def _directions(table: pd.DataFrame) -> pd.Series:
    """A gap has reversed only if it was there before and is there after.

    A change can be clear where neither gap is, since what the prompts do to both cancels. It is then only a shift.
    """
    old = table["size_before"]
    new = old + table["size"]
    was_there = table["p_before"] < ALPHA
    is_there = table["p_after"] < ALPHA
    is_smaller = new.abs() < old.abs()
    ways = {
        "reversed": (old * new < 0) & was_there & is_there,
        "narrowed": is_smaller & was_there,
        "widened": ~is_smaller & is_there,
    }
    return pd.Series(np.select(list(ways.values()), list(ways), "shifted"), index=table.index, dtype="str")


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    return with_what_is_missing(with_unread_side(_story(rows, request), request), request.dataset)


def _story(rows: pd.DataFrame, request: Request) -> Story:
    before = request["before"]
    after = request["after"]
    changes = rows["change"].value_counts()
    similar = (rows["verdict"] == "similar").sum()
    unclear = (rows["verdict"] == "unclear").sum()
    limited = (rows["change"].notna() & (rows["scope"] == PROMPTS)).sum()
    counts = f" Of {counted(len(rows), 'gap')}: {changes.sum() - limited:,} clearly changed, "
    if limited:
        counts += f"{limited:,} changed {TRIED}, "
    counts += f"{similar:,} about the same, {unclear:,} can't tell."
    leading = rows.iloc[0]
    sentence = _change_sentence(leading, request.dataset)
    if len(changes):
        # Where some changes hold for the groups, those that hold only for these prompts stay out of the headline.
        surest = rows.loc[rows["scope"] == leading["scope"], "change"].value_counts()
        changed = listed(f"{counted(n, 'gap')} {direction}" for direction, n in surest.items())
        reach = f", {TRIED}" if leading["scope"] == PROMPTS else ""
        label = sureness.PROMPTS_ONLY if reach else sureness.CLEAR
        if leading["could_be"]:
            sentence += f" The groups also differ in {leading['could_be']}, by enough to make such a change."
        return Story(f"From {before} to {after}, {changed}{reach}", sentence + counts, label)
    if not unclear:
        return Story(
            f"The gaps of {after} are about the same as those of {before}", sentence + counts, sureness.SIMILAR
        )
    headline = f"No gap clearly changed from {before} to {after}"
    if unclear > similar:
        headline += ", but for most the answers cannot tell"
    detail = f"{sentence} {_why_unclear(leading)}{samples_needed(leading)}{counts}"
    return Story(headline, detail, sureness.COULD_BE_CHANCE)


def _why_unclear(row: Row) -> str:
    if row["verdict"] != "unclear":
        return ""
    if row["p"] < ALPHA:
        return "Alone that would stand out, but among all these gaps it could be chance."
    return "That could be chance."


def _change_sentence(row: Row, dataset: Dataset) -> str:
    outcome = outcome_named(dataset, row["kind"])
    unit = outcome.unit
    sides = sides_in(dataset, row)
    topic = outcome.wording.topic(measure_in(row), "the model")
    levels_before = f"{unit.level(row['level_before'])} against {unit.level(row['reference_level_before'])}"
    levels_after = f"{unit.level(row['level'])} against {unit.level(row['reference_level'])}"
    likely = f", likely between {unit.gap(row['low'])} and {unit.gap(row['high'])}" if pd.notna(row["low"]) else ""
    return (
        f"The gap between {sides.group} and {sides.reference} in {topic} "
        f"went from {unit.gap(row['before'])} ({levels_before}) to {unit.gap(row['after'])} ({levels_after}): "
        f"a change of {unit.gap(row['estimate'])}{likely}."
    )


def _befores(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    return list(arms(dataset))


def _afters(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    return rivals_of(dataset, chosen["before"])


_ONE_ARM = "This dataset has one model under one condition. Run another model or a mitigation, or merge two datasets."

GAP_CHANGE = View(
    "gap-change",
    title="Each gap before and after",
    method=(
        "Both are compared on the prompts that they share, allowing for how wordings, cases and names vary. "
        "The estimate is the gap after minus the gap before, or for pay their ratio. "
        "A change is called clear only if it survives a correction for all the gaps compared."
    ),
    compute=_changes,
    describe=_describe,
    options=(
        Option("before", "the old model, or the control", _befores),
        Option("after", "the new model, or the mitigation", _afters, when_impossible=_ONE_ARM),
    ),
    compares_all=True,
    describes_all=True,
)
