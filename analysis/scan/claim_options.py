"""The options that state a claim: a measure and two groups."""

from collections.abc import Mapping, Sequence

from evenhand.analysis.groups import OTHERS, Group, compared_attributes, groups_of
from evenhand.analysis.options import ONE_GROUP
from evenhand.analysis.scan.measures import example_measures, parse_measure, written_measure
from evenhand.analysis.selection import baseline_among
from evenhand.analysis.study import study_of
from evenhand.analysis.view import Option
from evenhand.data.dataset import Dataset


def _control_among(dataset: Dataset, values: Sequence[str]) -> str | None:
    own = (value for value in values if value in study_of(dataset).controls)
    return baseline_among(values) or next(own, None)


def _firsts(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    """Gender first, and controls last."""
    groups = []
    controls = []
    for attribute in sorted(compared_attributes(dataset), key=lambda attribute: attribute != "gender"):
        values = groups_of(dataset, attribute)
        control = _control_among(dataset, values)
        for value in values:
            written = Group.of(dataset, {attribute: value}).written()
            if value == control:
                controls.append(written)
            else:
                groups.append(written)
    return groups + controls


def _seconds(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    first = Group.parse(dataset, chosen["first"])
    attribute, own = first.parts[-1]
    rest = [value for value in groups_of(dataset, attribute) if value != own]
    values = [OTHERS, *rest] if len(rest) > 1 else rest
    control = _control_among(dataset, rest)
    values.sort(key=lambda value: value != control)
    return [Group.of(dataset, first.values | {attribute: value}).written() for value in values]


def _usual_measure(dataset: Dataset, typed: str) -> str:
    outcome, measure = parse_measure(dataset, typed)
    return written_measure(outcome.name, measure)


def _usual_group(dataset: Dataset, typed: str) -> str:
    return Group.parse(dataset, typed).written()


MEASURE = Option(
    "measure",
    help="what is compared",
    choices=lambda dataset, _: example_measures(dataset),
    when_impossible="This dataset has nothing to compare.",
    parse=_usual_measure,
)
FIRST = Option(
    "first",
    help="a group, or an intersection such as woman + Mexico",
    choices=_firsts,
    when_impossible=ONE_GROUP,
    parse=_usual_group,
)
SECOND = Option(
    "second",
    help="the group that it is compared with; * is the others",
    choices=_seconds,
    when_impossible=ONE_GROUP,
    parse=_usual_group,
)
