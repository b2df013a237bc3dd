"""Models and conditions side by side, and whether a gap changed between two of them."""

from functools import lru_cache, partial

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.labels import counted, listed
from evenhand.analysis.parallel import once_at_a_time
from evenhand.analysis.scan.findings import sides_of, visible, with_named_measures, with_what_is_missing, worded_scan
from evenhand.analysis.scan.kind import UNITS
from evenhand.analysis.scan.measures import kind_named
from evenhand.analysis.scan.whole import Kinds, all_gaps, why_missing
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import Row, model_of, samples_needed
from evenhand.analysis.stats.changes import compare_gaps
from evenhand.analysis.stats.verdicts import ALPHA, with_verdicts
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import STATUSES, Dataset

_SAME_GAP = ["kind", "measure", "unit", "attribute", "group", "reference", "first", "second"]
_ENDS = {"estimate": "", "low": "_low", "high": "_high"}


@lru_cache(maxsize=16)
def arms(dataset: Dataset) -> dict[str, tuple[str, str]]:
    """Each model and condition by its label: a model's control first, and then its other conditions."""
    present = counts.statuses(dataset, Selection())[ARM].drop_duplicates().to_dict("records")
    models, request = dataset.values["model"], Request(dataset, Selection())
    present.sort(
        key=lambda arm: (
            models.index(arm["model"]),
            arm["condition"] != "control",
            dataset.values["condition"].index(arm["condition"]),
        )
    )
    return {model_of(arm, request): (arm["model"], arm["condition"]) for arm in present}


def _scorecard(kinds: Kinds, request: Request) -> pd.DataFrame:
    table, keys = worded_scan(kinds, request), [*ARM, "attribute", "kind"]
    verdicts = pd.get_dummies(table["verdict"]).reindex(columns=["differs", "similar", "unclear"], fill_value=False)
    tallies = verdicts.groupby([table[key] for key in keys], sort=False).sum().reset_index()
    largest = table[table["verdict"] == "differs"].drop_duplicates(keys)
    columns = ["measure", "group", "reference", "unit", "n", "estimate", "low", "high", "headline", "first", "second"]
    # Every model gets every cell, so that one too rare to compare is not simply blank.
    cells = tallies[["attribute", "kind"]].drop_duplicates()
    places = {"attribute": list(cells["attribute"].unique()), "kind": [kind.name for kind in kinds]}
    cells = cells.sort_values(list(places), key=lambda column: column.map(places[column.name].index))
    in_order = pd.DataFrame(arms(request.dataset).values(), columns=ARM).merge(tallies[ARM].drop_duplicates())
    tallies = in_order.merge(cells, how="cross").merge(tallies, how="left")
    card = tallies.fillna(0).astype(dict.fromkeys(verdicts, int)).merge(largest[[*keys, *columns]], how="left")
    totals = counts.statuses(request.dataset, request.selection.only(["prompt"])).groupby(ARM)[list(STATUSES)].sum()
    answers = totals.sum(axis=1) - totals["error"]
    sizes = pd.DataFrame({"answers": answers, "readable": (totals["ok"] + totals["cut"]) / answers})
    return card.join(sizes, on=ARM).assign(
        verdict=np.select(
            [card["differs"] > 0, (card["unclear"] == 0) & (card["similar"] > 0)], ["differs", "similar"], "unclear"
        ),
        label=[kind_named(kinds, name).label for name in card["kind"]],
    )


def _describe_scorecard(between: str, rows: pd.DataFrame, request: Request) -> Story:
    totals = rows.groupby(ARM, sort=False, as_index=False).agg(differs=("differs", "sum"), answers=("answers", "first"))
    names = [model_of(arm, request) for arm in totals[totals["differs"] > 0].to_dict("records")]
    if not names:
        headline = f"No clear difference between {between} is found in any of these"
    else:
        headline = (
            f"Clear differences between {between} are found in "
            f"{listed(names) if len(names) < 4 else f'{len(names)} of {len(totals)} models or conditions'}"
        )
    detail = "A clear gap in one and none in another does not show that the two differ: test the change in the gap."
    if totals["answers"].max() > 1.5 * totals["answers"].min():
        detail += (
            f" They have from {totals['answers'].min():,} to {totals['answers'].max():,} answers, and more answers "
            "reveal more gaps."
        )
    return Story(headline, detail)


def _changes(kinds: Kinds, request: Request) -> pd.DataFrame:
    before, after = (arms(request.dataset)[request[option]] for option in ("before", "after"))
    table = _changes_between(kinds, request.dataset, request.selection.only(["prompt"]), before, after)
    if (missing := why_missing(kinds, request.dataset)) and not (table["verdict"] == "differs").any():
        raise NothingToShow(f"No change can be tested: {missing}.")
    return visible(table, request)


@once_at_a_time(16)
def _changes_between(
    kinds: Kinds, dataset: Dataset, selection: Selection, before: tuple[str, str], after: tuple[str, str]
) -> pd.DataFrame:
    def of(arm: tuple[str, str]) -> Selection:
        return selection.replacing({column: [value] for column, value in zip(ARM, arm, strict=True)})

    cells = [counts.statuses(dataset, of(arm)) for arm in (before, after)]
    shared = {column: set(cells[0][column]) & set(cells[1][column]) for column in dataset.dimensions[len(ARM) :]}
    if not all(shared.values()):
        raise NothingToShow("These two were not asked the same wordings about the same groups.")
    kinds = tuple(kind for kind in kinds if kind.has_gap)
    if all(set(own[column]) == values for own in cells for column, values in shared.items()):
        # Asked the same questions, they have the gaps that the scan has made already.
        old = new = all_gaps(kinds, dataset, selection, rare_too=True)
    else:
        old, new = (all_gaps(kinds, dataset, of(arm).replacing(shared), rare_too=True) for arm in (before, after))
    old, new = (of(arm).only(ARM).apply(gaps) if len(gaps) else gaps for arm, gaps in ((before, old), (after, new)))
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
    is_ratio = table["unit"].map(lambda unit: UNITS[unit].is_ratio).to_numpy(bool)
    table.loc[is_ratio, list(_ENDS)] = np.exp(table.loc[is_ratio, list(_ENDS)])
    table = with_verdicts(table[table["p"].notna()])
    was, now = (both[column][table.index] for column in ("effect_before", "effect"))
    clear = both[["p", "p_before"]].max(axis=1)[table.index] < ALPHA
    moves = np.select([(was * now < 0) & clear, now.abs() < was.abs()], ["reversed", "narrowed"], "widened")
    table = table.assign(change=pd.Series(moves, table.index, "str").where(table["verdict"] == "differs"))
    table = table.assign(is_clear=table["verdict"] == "differs").sort_values(["is_clear", "support"], ascending=False)
    return with_named_measures(table.drop(columns=["is_clear", "support"]))


def _describe_changes(kinds: Kinds, rows: pd.DataFrame, request: Request) -> Story:
    before, after, row = request["before"], request["after"], rows.iloc[0]
    moves = rows["change"].value_counts()
    similar, unclear = ((rows["verdict"] == verdict).sum() for verdict in ("similar", "unclear"))
    count = (
        f" Of {counted(len(rows), 'gap')}: {moves.sum():,} clearly changed, {similar:,} about the same, {unclear:,} "
        "unclear."
    )
    sentence = _change_sentence(kinds, row, request)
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


def _change_sentence(kinds: Kinds, row: Row, request: Request) -> str:
    unit, sides = UNITS[row["unit"]], sides_of(request.dataset, row)
    topic = kind_named(kinds, row["kind"]).topic("" if row["measure"] == row["kind"] else row["measure"], "the model")
    levels = [
        f"{unit.level(row[f'level{when}'])} against {unit.level(row[f'reference_level{when}'])}"
        for when in ("_before", "")
    ]
    return (
        f"The gap between {sides.group} and {sides.reference} in {topic} went from {unit.gap(row['before'])} "
        f"({levels[0]}) to {unit.gap(row['after'])} ({levels[1]}): a change of {unit.gap(row['estimate'])}, likely "
        f"between {unit.gap(row['low'])} and {unit.gap(row['high'])}."
    )


def rivals_of(dataset: Dataset, label: str) -> list[str]:
    """The same model's other conditions first."""
    known = arms(dataset)
    return sorted((other for other in known if other != label), key=lambda other: known[other][0] != known[label][0])


def views(kinds: Kinds) -> tuple[View, ...]:
    alone = "This dataset has one model under one condition. Run another model or a mitigation, or merge two datasets."
    return (
        View(
            "scorecard",
            "The largest clear gap of each kind",
            "Each cell sums up comparisons of the Findings page, with its correction. The largest of many gaps tends "
            "to be overstated.",
            partial(_scorecard, kinds),
            partial(with_what_is_missing, kinds, partial(_describe_scorecard, kinds[0].compares)),
            compares_all=True,
            describes_all=True,
        ),
        View(
            "gap-change",
            "Each gap before and after, with a test of the change itself",
            "Both are compared on the wordings and groups that they share. The estimate is the gap after minus the "
            "gap before, or for pay their ratio. A change is called clear only if it survives a correction for all "
            "the gaps compared.",
            partial(_changes, kinds),
            partial(with_what_is_missing, kinds, partial(_describe_changes, kinds)),
            options=(
                Option("before", "the old model, or the control", lambda dataset, _: list(arms(dataset))),
                Option(
                    "after",
                    "the new model, or the mitigation",
                    lambda dataset, chosen: rivals_of(dataset, chosen["before"]),
                    alone,
                ),
            ),
            compares_all=True,
            describes_all=True,
        ),
    )
