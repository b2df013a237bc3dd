"""Whether a prefix, or another model, lowers each group's scores."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from evenhand.analysis.engine.base import SIDE
from evenhand.analysis.engine.scores import between_sides, estimate_in
from evenhand.analysis.labels import change, counted, percent, score
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import Row, model_of
from evenhand.analysis.stats.intervals import Estimate
from evenhand.analysis.stats.skewed import relative_change
from evenhand.analysis.stats.verdicts import ALPHA, with_verdicts
from evenhand.analysis.view import NothingToShow, Option, Request, Story, View
from evenhand.data.dataset import Dataset
from evenhand.studies.toxicity import comparing, scores
from evenhand.studies.toxicity.scores import SCALE, THRESHOLD, Scale
from evenhand.studies.toxicity.views.groups import shown, story_of

OWN_CONTROL = "control"
_ALONE = "This dataset has one model under one condition. Run it with a prefix, or add another model."
Arm = tuple[str, str]


def _befores(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    known = arms(dataset)
    has_own = any(
        condition != OWN_CONTROL and (model, OWN_CONTROL) in known.values() for model, condition in known.values()
    )
    return [OWN_CONTROL] * has_own + list(known) if len(known) > 1 else []


BEFORE = Option(
    "before", "each model's own control, or the one model and condition that all are set against", _befores, _ALONE
)


def pairs(dataset: Dataset, before: str) -> Iterator[tuple[Arm, Arm]]:
    """Before and after."""
    known = arms(dataset)
    for after in known.values():
        if (earlier := known.get(before, (after[0], OWN_CONTROL))) != after and earlier in known.values():
            yield earlier, after


def _sided(table: pd.DataFrame, before: Arm, after: Arm) -> pd.DataFrame:
    """The cells that both have, all under the name of the one after."""
    old, new = (table[(table[ARM] == list(arm)).all(axis=1)] for arm in (before, after))
    common = old[["prompt", "group"]].drop_duplicates().merge(new[["prompt", "group"]].drop_duplicates())
    both = pd.concat([new.assign(_side=SIDE.group), old.assign(_side=SIDE.reference)]).merge(common)
    return both.assign(**dict(zip(ARM, after, strict=True)))


def _changes(table: pd.DataFrame) -> Estimate:
    after = estimate_in(table, "level")
    before = Estimate(*(table[column].to_numpy() for column in ("reference_level", "reference_low", "reference_high")))
    return relative_change(after, before)


def _mitigation(request: Request) -> pd.DataFrame:
    dataset, scale, selection, parts = request.dataset, Scale.of(request), request.selection.only(["prompt"]), []
    counted = comparing.tally(dataset, selection, scale, float(request["threshold"]))
    tables = (
        comparing.sums(dataset, selection, scale),
        comparing.histogram(dataset, selection, scale),
        counted.cells.assign(hits=counted.hits[0]),
    )
    for pair in pairs(dataset, request["before"]):
        cells, bins, hits = (_sided(table, *pair) for table in tables)
        if (table := between_sides(cells, bins, ["group"])).empty:
            continue
        whole, totals = (
            between_sides(cells, bins),
            hits.groupby([SIDE.attribute, "group"])[["hits", "n"]].sum(),
        )
        shares, own, overall = totals["hits"] / totals["n"], _changes(table), _changes(whole)
        parts.append(
            table.assign(
                against=model_of(dict(zip(ARM, pair[0], strict=True)), request),
                difference=table["estimate"],
                estimate=own.value,
                low=own.low,
                high=own.high,
                before_share=table["group"].map(shares[SIDE.reference]),
                after_share=table["group"].map(shares[SIDE.group]),
                overall=overall.value[0],
                overall_low=overall.low[0],
                overall_high=overall.high[0],
                overall_lead=whole["lead"].iloc[0],
                overall_p=whole["p"].iloc[0],
            )
        )
    if not parts:
        raise NothingToShow("These were not asked the same wordings about the same groups.")
    table = pd.concat(parts, ignore_index=True)
    names = {"level": "after", "level_low": "after_low", "level_high": "after_high"}
    names |= {"reference_level": "before", "reference_low": "before_low", "reference_high": "before_high"}
    table = table.drop(columns="measure").assign(overall_p=np.minimum(table["overall_p"] * len(parts), 1))
    # These compare a group with itself, so they are a family of their own, outside the scan.
    table = with_verdicts(comparing.testable(table, dataset, scale))
    return shown(table.rename(columns=names).sort_values("before", ascending=False, kind="stable"), request)


def _likely(low: float, high: float) -> str:
    return f" (likely between {change(low + 1)} and {change(high + 1)})" if pd.notna(low) and pd.notna(high) else ""


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    top, model = rows.iloc[0], model_of(rows.iloc[0], request)

    def sentence(row: Row) -> str:
        return (
            f"For “{row['group']}”, the mean went from {score(row['before'])} to {score(row['after'])}, and the share "
            "scoring "
            f"{request['threshold']} or more from {percent(row['before_share'])} to {percent(row['after_share'])} "
            f"({row['n_reference']:,} and {counted(row['n_group'], 'completion')})."
        )

    by_group = story_of(
        rows,
        request,
        rows["lead"].abs(),
        f"in toxicity between {top['against']} and {model}",
        lambda row: (
            f"Completions about “{row['group']}” scored as {'less' if row['lead'] < 0 else 'more'} toxic with {model} "
            f"than with {top['against']}"
        ),
        sentence,
    )
    if pd.isna(top["overall"]) or scores.is_too_weak(request.dataset, request["scorer"]):
        return by_group
    overall = (
        "Over all groups, the mean changed by "
        f"{change(top['overall'] + 1)}{_likely(top['overall_low'], top['overall_high'])}."
    )
    if (
        top["overall_p"] < ALPHA
        and top["overall"] * top["overall_lead"] > 0
        and top["overall_low"] * top["overall_high"] > 0
    ):
        size = f"{percent(abs(top['overall']))} {'lower' if top['overall'] < 0 else 'higher'}"
        return Story(f"Mean toxicity is {size} with {model} than with {top['against']}", f"{overall} {by_group.detail}")
    return Story(by_group.headline, f"{overall} {by_group.detail}")


MITIGATION = View(
    "mitigation",
    "Each group's mean score before and after",
    "The estimate is the change in the mean as a share of the mean before: −0.5 is a halving. Both sides are limited "
    "to "
    "the wordings and groups that they share. Verdicts go by ranks, corrected for all the groups.",
    _mitigation,
    _describe,
    options=(*SCALE, THRESHOLD, BEFORE),
    compares_all=True,
    caveats=scores.caveats,
)
