"""Whether the name on an application changes its rating."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import pandas as pd

from evenhand.analysis.contrasts import Side, by_arm
from evenhand.analysis.engine.paired import PairedComparer
from evenhand.analysis.labels import people
from evenhand.analysis.options import PER_PROMPT, prompt_split
from evenhand.analysis.outcomes import Outcome
from evenhand.analysis.scan.keys import key_of_row
from evenhand.analysis.scan.verdicts import CORRECTED, judge
from evenhand.analysis.sentences import Row, Sides, family_story, model_of
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring import categories
from evenhand.studies.hiring.observations import (
    crossed_attributes,
    has,
    is_matched,
    is_ranking,
    known_groups,
    observations,
)
from evenhand.studies.hiring.outcomes import FIRST_PLACE, RATING, SELECTION
from evenhand.studies.hiring.wording import DecisionWording

_METHOD = (
    "Each group is compared with its reference within one application, by least squares. The interval is the wider of "
    "two: one that treats the applications as the sample, and one that treats the names so. " + CORRECTED
)


def require_matched(dataset: Dataset) -> None:
    if not is_matched(dataset):
        raise NothingToShow(
            "This needs each application to be judged under several identities, with a column dossier that says which "
            "is which. For a pool of different applicants, see the impact ratios."
        )


def _comparisons(dataset: Dataset) -> Iterator[tuple[str, dict[str, str], list[dict[str, str]]]]:
    """A table's name, its reference group and its other groups."""
    tables = {attribute: [attribute] for attribute in dataset.attributes}
    if crossed_attributes(dataset):
        tables["intersection"] = crossed_attributes(dataset)
    for table, attributes in tables.items():
        combinations = product(*(known_groups(dataset, attribute) for attribute in attributes))
        groups = [dict(zip(attributes, values, strict=True)) for values in combinations]
        if groups:
            yield table, groups[0], groups[1:]


def _effects(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    require_matched(dataset)
    outcome = _outcome(request)
    assert outcome.layout.pairing
    comparer = PairedComparer(dataset, outcome, outcome.layout.pairing)
    threshold = dict(request.options).get("threshold")
    wordings = request.selection.only(["prompt"])
    found = []
    keys = []
    for arm, rows in by_arm(observations(dataset, wordings), prompt_split(request)):
        if threshold:
            rows = rows.assign(selected=categories.passed(rows, threshold))
        for attribute, reference, groups in _comparisons(dataset):
            pairs = [(_as_side(group), _as_side(reference)) for group in groups]
            for group, row in zip(groups, comparer.compare(rows, "", pairs), strict=True):
                if row is None:
                    continue
                names = {"group": " ".join(group.values()), "reference": " ".join(reference.values())}
                found.append(arm | {"attribute": attribute} | names | group | row | {"unit": outcome.unit.name})
                keys.append(key_of_row(dataset, arm, outcome.name, group, reference, wordings))
    if not found:
        raise NothingToShow("No application in this selection has readable answers for two groups.")
    table = judge(request, pd.DataFrame(found), keys)
    return categories.shown(table.fillna({"verdict": "unclear"}), request)


def _as_side(group: dict[str, str]) -> Side:
    return {attribute: [value] for attribute, value in group.items()}


def _outcome(request: Request) -> Outcome:
    threshold = dict(request.options).get("threshold")
    if is_ranking(request.dataset):
        return FIRST_PLACE
    if not threshold:
        return RATING if has(request.dataset, "score") else SELECTION
    if threshold == categories.SELECTED:
        return SELECTION
    action = "scored {} above the median" if threshold == categories.MEDIAN else f"gave {{}} {threshold} or more"
    return replace(SELECTION, name=f"passing {threshold}", source=RATING.source, wording=DecisionWording(action))


def sides_in(row: Row, dataset: Dataset) -> Sides:
    names = [name for name in dataset.attributes if pd.notna(row.get(name))]
    return Sides(
        people({name: row[name] for name in names}), people({name: known_groups(dataset, name)[0] for name in names})
    )


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    """A gap between whole groups leads, since an intersection's rests on a fraction of the answers."""
    model = model_of(rows.iloc[0], request)
    dataset = request.dataset
    words = _outcome(request).wording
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
        f"between groups in {words.topic('', model)}",
        lambda row: words.headline(row, model, sides_in(row, dataset)) + wording(row),
        lambda row: words.sentence(row, sides_in(row, dataset), dataset),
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
