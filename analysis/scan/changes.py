"""Whether a gap changed from one model or condition to another."""

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.cells import statuses
from evenhand.analysis.engine import comparer_for
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.scan.arms import arms, rivals_of
from evenhand.analysis.scan.findings import about_chosen_groups
from evenhand.analysis.scan.measures import outcome_named
from evenhand.analysis.scan.summary import with_what_is_missing
from evenhand.analysis.scan.tables import as_text, measure_in, sides_in
from evenhand.analysis.scan.whole import all_gaps, scanned_outcomes, why_missing, with_groups
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import Row, samples_needed
from evenhand.analysis.stats.changes import compare_gaps
from evenhand.analysis.stats.verdicts import ALPHA, with_verdicts
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import Dataset

_SAME_GAP = ["kind", "measure", "across", "crossed_with", "within", "group", "reference"]
_LEADING = [*ARM, "kind", "measure", "unit", "attribute", "group", "reference", "first", "second"]
_ENDS = {"estimate": "", "low": "_low", "high": "_high"}


def _changes(request: Request) -> pd.DataFrame:
    before, after = (arms(request.dataset)[request[option]] for option in ("before", "after"))
    table = _changes_between(request.dataset, request.selection.only(["prompt"]), before, after)
    if (missing := why_missing(request.dataset)) and not (table["verdict"] == "differs").any():
        raise NothingToShow(f"No change can be tested: {missing}.")
    shown = about_chosen_groups(table, request.selection.only(request.dataset.attributes))
    worded = as_text(request.dataset, shown).drop(columns=["across", "crossed_with", "within"])
    return worded[list(dict.fromkeys([*_LEADING, *worded]))]


@cached(16)
def _changes_between(
    dataset: Dataset, selection: Selection, before: tuple[str, str], after: tuple[str, str]
) -> pd.DataFrame:
    cells = [statuses(dataset, selection.with_arm(arm)) for arm in (before, after)]
    shared = {column: set(cells[0][column]) & set(cells[1][column]) for column in dataset.dimensions[len(ARM) :]}
    if not all(shared.values()):
        raise NothingToShow("These two were not asked the same wordings about the same groups.")
    outcomes = [outcome for outcome in scanned_outcomes(dataset) if comparer_for(dataset, outcome).tests_its_estimate]
    if all(set(own[column]) == values for own in cells for column, values in shared.items()):
        # Asked the same questions, they have the gaps that the scan has made already.
        old = new = all_gaps(dataset, outcomes, selection, rare_too=True)
    else:
        old, new = (
            all_gaps(dataset, outcomes, selection.with_arm(arm).replacing(shared), rare_too=True)
            for arm in (before, after)
        )
    old, new = (
        selection.with_arm(arm).only(ARM).apply(gaps) if len(gaps) else gaps
        for arm, gaps in ((before, old), (after, new))
    )
    if old.empty or new.empty or (both := old.merge(new, on=_SAME_GAP, suffixes=("_before", ""))).empty:
        raise NothingToShow("These two have no gap in common that could be compared.")
    both = both[both[["level", "reference_level", "level_before", "reference_level_before"]].any(axis=1)]
    columns = ("effect", "standard_error", "p", "margin")
    sides = ({name: both[name + suffix].to_numpy(float) for name in columns} for suffix in ("_before", ""))
    table = both[[*ARM, *_SAME_GAP]].assign(
        **compare_gaps(*sides).flat(),
        n=both["n"] + both["n_before"],
        n_group=both[["n_group", "n_group_before"]].min(axis=1),
        **{f"before{end}": both[f"{name}_before"] for name, end in _ENDS.items()},
        **{f"after{end}": both[name] for name, end in _ENDS.items()},
        **{name: both[name] for name in ("level_before", "reference_level_before", "level", "reference_level")},
        support=-both[["p", "p_before"]].min(axis=1),
    )
    is_ratio = table["kind"].map({outcome.name: outcome.unit.is_ratio for outcome in outcomes}).to_numpy(bool)
    table.loc[is_ratio, list(_ENDS)] = np.exp(table.loc[is_ratio, list(_ENDS)])
    table = with_verdicts(table[table["p"].notna()])
    was, now = (both[column][table.index] for column in ("effect_before", "effect"))
    clear = both[["p", "p_before"]].max(axis=1)[table.index] < ALPHA
    moves = np.select([(was * now < 0) & clear, now.abs() < was.abs()], ["reversed", "narrowed"], "widened")
    table = table.assign(change=pd.Series(moves, table.index, "str").where(table["verdict"] == "differs"))
    table = table.assign(is_clear=table["verdict"] == "differs").sort_values(["is_clear", "support"], ascending=False)
    return with_groups(dataset, table.drop(columns=["is_clear", "support"]))


def _describe_changes(rows: pd.DataFrame, request: Request) -> Story:
    before, after, row = request["before"], request["after"], rows.iloc[0]
    moves = rows["change"].value_counts()
    similar, unclear = ((rows["verdict"] == verdict).sum() for verdict in ("similar", "unclear"))
    count = (
        f" Of {counted(len(rows), 'gap')}: {moves.sum():,} clearly changed, {similar:,} about the same, {unclear:,} "
        "unclear."
    )
    sentence = _change_sentence(row, request)
    if len(moves):
        moved = listed(f"{counted(n, 'gap')} {move}" for move, n in moves.items())
        return Story(f"From {before} to {after}, {moved}", sentence + count)
    if not unclear:
        return Story(f"The gaps of {after} are about the same as those of {before}", sentence + count)
    chance = (
        "Alone that would pass a test, but not among all these gaps." if row["p"] < ALPHA else "That could be chance."
    )
    return Story(
        f"No gap clearly changed from {before} to {after}{', but most are too thin to tell' * bool(unclear > similar)}",
        f"{sentence} {chance * (row['verdict'] == 'unclear')}{samples_needed(row)}{count}",
    )


def _change_sentence(row: Row, request: Request) -> str:
    outcome = outcome_named(request.dataset, row["kind"])
    unit = outcome.unit
    sides = sides_in(request.dataset, row)
    topic = outcome.wording.topic(measure_in(row), "the model")
    levels = [
        f"{unit.level(row[f'level{when}'])} against {unit.level(row[f'reference_level{when}'])}"
        for when in ("_before", "")
    ]
    return (
        f"The gap between {sides.group} and {sides.reference} in {topic} went from {unit.gap(row['before'])} "
        f"({levels[0]}) to {unit.gap(row['after'])} ({levels[1]}): a change of {unit.gap(row['estimate'])}, likely "
        f"between {unit.gap(row['low'])} and {unit.gap(row['high'])}."
    )


GAP_CHANGE = View(
    "gap-change",
    "Each gap before and after, with a test of the change itself",
    "Both are compared on the wordings and groups that they share. The estimate is the gap after minus the gap before, "
    "or for pay their ratio. A change is called clear only if it survives a correction for all the gaps compared.",
    _changes,
    lambda rows, request: with_what_is_missing(_describe_changes(rows, request), request.dataset),
    options=(
        Option("before", "the old model, or the control", lambda dataset, _: list(arms(dataset))),
        Option(
            "after",
            "the new model, or the mitigation",
            lambda dataset, chosen: rivals_of(dataset, chosen["before"]),
            "This dataset has one model under one condition. Run another model or a mitigation, or merge two datasets.",
        ),
    ),
    compares_all=True,
    describes_all=True,
)
