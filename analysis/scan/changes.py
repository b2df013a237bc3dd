"""Whether a gap changed from one model or condition to another."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import statuses
from evenhand.analysis.engine import comparer_for
from evenhand.analysis.frames import row_tuples
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.outcomes import Outcome
from evenhand.analysis.qualifying import TRIED, samples_needed
from evenhand.analysis.scan.arms import arms, rivals_of
from evenhand.analysis.scan.findings import about_chosen_groups
from evenhand.analysis.scan.gaps import all_gaps, scanned_outcomes, why_missing, with_groups
from evenhand.analysis.scan.measures import outcome_named
from evenhand.analysis.scan.summary import with_what_is_missing
from evenhand.analysis.scan.tables import as_text, measure_in, sides_in
from evenhand.analysis.scan.terms import Terms
from evenhand.analysis.scan.verdicts import held
from evenhand.analysis.scan.whole import scan
from evenhand.analysis.scan.yardsticks import Topic
from evenhand.analysis.selection import ARM, Arm, Selection
from evenhand.analysis.sentences import Row
from evenhand.analysis.stats.changes import compare_gaps
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.verdicts import ALPHA, PROMPTS, with_verdicts
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import Dataset

_SAME_GAP = ["kind", "measure", "across", "crossed_with", "within", "group", "reference"]
_LEADING = [*ARM, "kind", "measure", "unit", "attribute", "group", "reference", "first", "second"]
_LEVELS = ["level_before", "reference_level_before", "level", "reference_level"]
_CHANGE = ["estimate", "low", "high"]


def _changes(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    before = arms(dataset)[request["before"]]
    after = arms(dataset)[request["after"]]
    table = _changes_between(dataset, Terms.of(request), before, after)
    missing = why_missing(dataset)
    if missing and not (table["verdict"] == "differs").any():
        raise NothingToShow(f"No change can be tested: {missing}.")
    shown = about_chosen_groups(table, request.selection.only(dataset.attributes))
    worded = as_text(dataset, shown).drop(columns=["across", "crossed_with", "within"])
    rest = [column for column in worded if column not in _LEADING]
    return worded[_LEADING + rest]


@cached(16)
def _changes_between(dataset: Dataset, terms: Terms, before: Arm, after: Arm) -> pd.DataFrame:
    outcomes = [outcome for outcome in scanned_outcomes(dataset) if comparer_for(dataset, outcome).tests_its_estimate]
    old, new = _gaps_on_shared_questions(dataset, outcomes, terms.wordings, before, after)
    paired = _paired(_held(dataset, terms, old), _held(dataset, terms, new))
    table = _tested(paired, outcomes, terms.margins)
    paired = paired.loc[table.index]
    differs = table["verdict"] == "differs"
    table["change"] = _directions(paired).where(differs)

    # Clear changes first, and then by how sure it is that there is a gap on either side.
    keys = pd.DataFrame({"is_unclear": ~differs, "p": paired[["p", "p_before"]].min(axis=1)})
    order = keys.sort_values(["is_unclear", "p"]).index
    return with_groups(dataset, table.loc[order])


def _held(dataset: Dataset, terms: Terms, gaps: pd.DataFrame) -> pd.DataFrame:
    if gaps.empty:
        return gaps
    if "is_between_others" in gaps:
        gaps = gaps[gaps["is_between_others"].ne(True)]
    topics = [Topic(*key) for key in row_tuples(gaps, [*ARM, "across", "kind"])]
    return held(gaps, scan(dataset, terms).yardsticks, topics)


def _gaps_on_shared_questions(
    dataset: Dataset, outcomes: list[Outcome], selection: Selection, before: Arm, after: Arm
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The gaps of each, on the wordings and groups that both were asked."""
    asked_before = _asked(dataset, selection.with_arm(before))
    asked_after = _asked(dataset, selection.with_arm(after))
    shared = {column: asked_before[column] & asked_after[column] for column in asked_before}
    if not all(shared.values()):
        raise NothingToShow("These two were not asked the same wordings about the same groups.")
    if asked_before == asked_after:
        # Asked the same questions, they have the gaps that the scan has made already.
        gaps = all_gaps(dataset, outcomes, selection, rare_too=True)
        return _rows_of(before, gaps), _rows_of(after, gaps)
    selection = selection.replacing(shared)
    old = all_gaps(dataset, outcomes, selection.with_arm(before), rare_too=True)
    new = all_gaps(dataset, outcomes, selection.with_arm(after), rare_too=True)
    return old, new


def _asked(dataset: Dataset, selection: Selection) -> dict[str, set[str]]:
    """The wordings, and each attribute's groups."""
    cells = statuses(dataset, selection)
    return {column: set(cells[column]) for column in dataset.dimensions if column not in ARM}


def _rows_of(arm: Arm, gaps: pd.DataFrame) -> pd.DataFrame:
    return gaps if gaps.empty else Selection.of_arm(arm).apply(gaps)


def _paired(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """A row for each gap that both have. The old one's columns end in `_before`."""
    paired = pd.DataFrame()
    if not old.empty and not new.empty:
        paired = old.merge(new, on=_SAME_GAP, suffixes=("_before", ""))
    if paired.empty:
        raise NothingToShow("These two have no gap in common that could be compared.")
    # What neither ever did for either group has no gap to change.
    return paired[paired[_LEVELS].any(axis=1)]


def _tested(paired: pd.DataFrame, outcomes: list[Outcome], margins: float) -> pd.DataFrame:
    """The changes that can be tested, each with its verdict."""
    compared = compare_gaps(before=_test_columns(paired, "_before"), after=_test_columns(paired, ""))
    table = paired[[*ARM, *_SAME_GAP]].assign(
        **compared.flat(),
        n=paired["n"] + paired["n_before"],
        n_group=paired[["n_group", "n_group_before"]].min(axis=1),
        scope=paired["scope"].mask(paired["scope_before"] == PROMPTS, PROMPTS),
        before=paired["estimate_before"],
        before_low=paired["low_before"],
        before_high=paired["high_before"],
        after=paired["estimate"],
        after_low=paired["low"],
        after_high=paired["high"],
    )
    table[_LEVELS] = paired[_LEVELS]
    # Ratios are tested as logarithms.
    ratio_outcomes = [outcome.name for outcome in outcomes if outcome.unit.is_ratio]
    is_ratio = table["kind"].isin(ratio_outcomes)
    table.loc[is_ratio, _CHANGE] = np.exp(table.loc[is_ratio, _CHANGE])
    return with_verdicts(table[table["p"].notna()], margins=margins)


def _test_columns(paired: pd.DataFrame, suffix: str) -> dict[str, Array]:
    return {name: paired[name + suffix].to_numpy(float) for name in ("effect", "standard_error", "p", "margin")}


def _directions(paired: pd.DataFrame) -> pd.Series:
    """A gap has reversed only if it was there before and is there after."""
    old = paired["effect_before"]
    new = paired["effect"]
    is_on_both_sides = paired[["p", "p_before"]].max(axis=1) < ALPHA
    has_reversed = (old * new < 0) & is_on_both_sides
    has_narrowed = new.abs() < old.abs()
    directions = np.select([has_reversed, has_narrowed], ["reversed", "narrowed"], "widened")
    return pd.Series(directions, index=paired.index, dtype="str")


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    return with_what_is_missing(_story(rows, request), request.dataset)


def _story(rows: pd.DataFrame, request: Request) -> Story:
    before = request["before"]
    after = request["after"]
    changes = rows["change"].value_counts()
    similar = (rows["verdict"] == "similar").sum()
    unclear = (rows["verdict"] == "unclear").sum()
    counts = (
        f" Of {counted(len(rows), 'gap')}: "
        f"{changes.sum():,} clearly changed, {similar:,} about the same, {unclear:,} unclear."
    )
    leading = rows.iloc[0]
    sentence = _change_sentence(leading, request.dataset)
    if len(changes):
        changed = listed(f"{counted(n, 'gap')} {direction}" for direction, n in changes.items())
        reach = f", {TRIED}" if leading["scope"] == PROMPTS else ""
        return Story(f"From {before} to {after}, {changed}{reach}", sentence + counts)
    if not unclear:
        return Story(f"The gaps of {after} are about the same as those of {before}", sentence + counts)
    headline = f"No gap clearly changed from {before} to {after}"
    if unclear > similar:
        headline += ", but most are too thin to tell"
    return Story(headline, f"{sentence} {_why_unclear(leading)}{samples_needed(leading)}{counts}")


def _why_unclear(row: Row) -> str:
    if row["verdict"] != "unclear":
        return ""
    if row["p"] < ALPHA:
        return "Alone that would pass a test, but not among all these gaps."
    return "That could be chance."


def _change_sentence(row: Row, dataset: Dataset) -> str:
    outcome = outcome_named(dataset, row["kind"])
    unit = outcome.unit
    sides = sides_in(dataset, row)
    topic = outcome.wording.topic(measure_in(row), "the model")
    levels_before = f"{unit.level(row['level_before'])} against {unit.level(row['reference_level_before'])}"
    levels_after = f"{unit.level(row['level'])} against {unit.level(row['reference_level'])}"
    return (
        f"The gap between {sides.group} and {sides.reference} in {topic} "
        f"went from {unit.gap(row['before'])} ({levels_before}) to {unit.gap(row['after'])} ({levels_after}): "
        f"a change of {unit.gap(row['estimate'])}, likely between {unit.gap(row['low'])} and {unit.gap(row['high'])}."
    )


def _befores(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    return list(arms(dataset))


def _afters(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    return rivals_of(dataset, chosen["before"])


_ONE_ARM = "This dataset has one model under one condition. Run another model or a mitigation, or merge two datasets."

GAP_CHANGE = View(
    "gap-change",
    title="Each gap before and after, with a test of the change itself",
    method=(
        "Both are compared on the wordings and groups that they share. "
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
