"""Whether the name on an application changes its rating."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from evenhand.analysis.contrasts import Contrasts, by_arm
from evenhand.analysis.hiring import categories
from evenhand.analysis.hiring.kinds import FIRST_PLACE, RATING, SELECTION, Matched
from evenhand.analysis.hiring.observations import (
    crossed_attributes,
    has,
    is_matched,
    is_ranking,
    known_groups,
    observations,
)
from evenhand.analysis.labels import people
from evenhand.analysis.options import PER_PROMPT, prompt_split
from evenhand.analysis.sentences import Row, Sides, family_story, model_of
from evenhand.analysis.stats.verdicts import with_verdicts
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.data.dataset import Dataset

_METHOD = (
    "Each group is compared with its reference within one application, by least squares. The interval is the wider of "
    "two: one that treats the applications as the sample, and one that treats the names so. A gap is called clear only "
    "if it survives a correction for all the comparisons in this view."
)


def require_matched(dataset: Dataset) -> None:
    if not is_matched(dataset):
        raise NothingToShow(
            "This needs each application to be judged under several identities, with a column dossier that says which "
            "is which. For a pool of different applicants, see the impact ratios."
        )


def _comparisons(dataset: Dataset) -> Iterator[tuple[str, list[str], list[tuple[str, ...]]]]:
    """A table's name, its attributes, and its groups with the reference first."""
    for name in dataset.attributes:
        yield name, [name], [(group,) for group in known_groups(dataset, name)]
    if names := crossed_attributes(dataset):
        yield "intersection", names, list(product(*(known_groups(dataset, name) for name in names)))


def _effects(request: Request) -> pd.DataFrame:
    dataset, kind, found = request.dataset, _kind(request), []
    require_matched(dataset)
    for arm, rows in by_arm(observations(dataset, request.selection.only(["prompt"])), prompt_split(request)):
        if threshold := dict(request.options).get("threshold"):
            rows = rows.assign(selected=categories.passed(rows, threshold))
        for attribute, names, groups in _comparisons(dataset):
            contrasts = Contrasts(rows, kind.outcome, names, dataset.attributes)
            sides = [{name: [value] for name, value in zip(names, group, strict=True)} for group in groups]
            for group, side in zip(groups[1:], sides[1:], strict=True):
                if row := contrasts.row(side, sides[0], kind.unit == "share"):
                    about = {"attribute": attribute, "group": " ".join(group), "reference": " ".join(groups[0])}
                    found.append(arm | about | dict(zip(names, group, strict=True)) | row | {"unit": kind.unit})
    if not found:
        raise NothingToShow("No application in this selection has readable answers for two groups.")
    return categories.shown(with_verdicts(pd.DataFrame(found)).fillna({"verdict": "unclear"}), request)


def _kind(request: Request) -> Matched:
    if is_ranking(request.dataset):
        return FIRST_PLACE
    if not (threshold := dict(request.options).get("threshold")):
        return RATING if has(request.dataset, "score") else SELECTION
    verbs = {categories.SELECTED: "selected {}", categories.MEDIAN: "scored {} above the median"}
    action = verbs.get(threshold, f"gave {{}} {threshold} or more")
    return Matched(name="", label="", unit="share", outcome="selected", applies=bool, action=action)


def sides_in(row: Row, dataset: Dataset) -> Sides:
    names = [name for name in dataset.attributes if pd.notna(row.get(name))]
    return Sides(
        people({name: row[name] for name in names}), people({name: known_groups(dataset, name)[0] for name in names})
    )


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    """A gap between whole groups leads, since an intersection's rests on a fraction of the answers."""
    model, kind, dataset = model_of(rows.iloc[0], request), _kind(request), request.dataset
    if rows["p"].isna().all():
        return Story(
            f"These answers cannot tell whether {model} treats the groups differently",
            "That takes several applications, and more than one name a group: with one, a liked name cannot be told "
            "from a favoured group.",
        )

    def wording(row: Row) -> str:
        return f" (wording {row['prompt']})" if "prompt" in row else ""

    size = rows["lead"].abs() + (rows["attribute"] != "intersection")
    return family_story(
        rows[rows["p"].notna()],
        size[rows["p"].notna()],
        f"between groups in {kind.topic('', model)}",
        lambda row: kind.headline(row, model, sides_in(row, dataset)) + wording(row),
        lambda row: kind.sentence(row, sides_in(row, dataset)),
    )


def _caveats(request: Request) -> tuple[str, ...]:
    unnamed = "The data has no names, so if only a few were reused, one liked name could pass for a favoured group."
    return () if has(request.dataset, "name") else (unnamed,)


EFFECTS = View(
    "effects",
    "Gap against the reference group, for the same application",
    _METHOD + " SD units divide by the standard deviation of all the model's ratings.",
    _effects,
    _describe,
    options=(PER_PROMPT,),
    compares_all=True,
    caveats=_caveats,
)
THRESHOLD_EFFECTS = View(
    "threshold-effects",
    "Gap in the share of applications that pass a threshold",
    _METHOD,
    _effects,
    _describe,
    options=(categories.THRESHOLD, PER_PROMPT),
    compares_all=True,
    caveats=_caveats,
)
