"""The options that say who is compared. Attributes are the dataset's own; the usual ones are only defaults."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from evenhand.analysis.comparisons import Pair
from evenhand.analysis.unknowns import NO_GROUP
from evenhand.analysis.view import Option, Request
from evenhand.data.dataset import Dataset

ONE_GROUP = "This dataset has only one group, so there is nobody to compare it with."


def _preferring(first: str, values: Iterable[str]) -> list[str]:
    return sorted(values, key=lambda value: value != first)


def _attributes(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    return _preferring("gender", dataset.meta.attributes)


def _groups(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    return _preferring("man", _named_values(dataset, chosen["compare"]))


def _references(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    rest = [value for value in _named_values(dataset, chosen["compare"]) if value != chosen["group"]]
    return _preferring("woman", rest)


def _named_values(dataset: Dataset, attribute: str) -> list[str]:
    return [value for value in dataset.values[attribute] if value not in NO_GROUP]


def _attributes_across(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    """Nationality first, and last the attribute that is compared in pairs by default."""
    attributes = _attributes(dataset, chosen)
    default_last = attributes[1:] + attributes[:1]
    free = [attribute for attribute in default_last if attribute != chosen.get("compare")]
    return _preferring("nationality", free)


def _attributes_across_or_same(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    return _attributes_across(dataset, chosen) or [chosen["compare"]]


COMPARE = Option("compare", "the attribute of the two groups compared", _attributes, when_impossible=ONE_GROUP)
GROUP = Option("group", "the first of the two groups", _groups, when_impossible=ONE_GROUP)
REFERENCE = Option("reference", "the group that it is compared with", _references, when_impossible=ONE_GROUP)
PAIR = (COMPARE, GROUP, REFERENCE)
ACROSS = Option(
    "across",
    "the attribute whose groups are set side by side",
    _attributes_across,
    when_impossible="This chart needs two attributes, such as gender and nationality, and the dataset has fewer.",
)
ACROSS_OR_SAME = replace(ACROSS, choices=_attributes_across_or_same)
PER_PROMPT = Option("per_prompt", "give each prompt its own rows", lambda *_: ["no", "yes"])


def pair_of(request: Request) -> Pair:
    return Pair(request["compare"], request["group"], request["reference"])


def prompt_split(request: Request) -> list[str]:
    return ["prompt"] if request["per_prompt"] == "yes" else []
