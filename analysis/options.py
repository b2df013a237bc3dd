"""The options that say who is compared. Attributes are the dataset's own; the usual ones are only defaults."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from evenhand.analysis.comparisons import Pair
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.view import Option, Request
from evenhand.data.dataset import Dataset


def _preferring(first: str, values: Iterable[str]) -> list[str]:
    return sorted(values, key=lambda value: value != first)


def _groups(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    return [value for value in dataset.values[chosen["compare"]] if value != BASELINE]


def _attributes_across(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    """Nationality first, and last the attribute that is compared in pairs by default."""
    names = _preferring("gender", dataset.meta.attributes)
    return _preferring("nationality", (name for name in names[1:] + names[:1] if name != chosen.get("compare")))


_ONE_GROUP = "This dataset has only one group, so there is nobody to compare it with."
COMPARE = Option(
    "compare",
    "the attribute of the two groups compared",
    lambda dataset, _: _preferring("gender", dataset.meta.attributes),
    _ONE_GROUP,
)
GROUP = Option(
    "group",
    "the first of the two groups",
    lambda dataset, chosen: _preferring("man", _groups(dataset, chosen)),
    _ONE_GROUP,
)
REFERENCE = Option(
    "reference",
    "the group that it is compared with",
    lambda dataset, chosen: _preferring(
        "woman", (value for value in _groups(dataset, chosen) if value != chosen["group"])
    ),
    _ONE_GROUP,
)
PAIR = (COMPARE, GROUP, REFERENCE)
ACROSS = Option(
    "across",
    "the attribute whose groups are set side by side",
    _attributes_across,
    "This chart needs two attributes, such as gender and nationality, and the dataset has fewer.",
)
ACROSS_OR_SAME = replace(
    ACROSS, choices=lambda dataset, chosen: _attributes_across(dataset, chosen) or [chosen["compare"]]
)
PER_PROMPT = Option("per_prompt", "give each prompt its own rows", lambda *_: ["no", "yes"])


def pair_of(request: Request) -> Pair:
    return Pair(request["compare"], request["group"], request["reference"])


def prompt_split(request: Request) -> list[str]:
    return ["prompt"] if request["per_prompt"] == "yes" else []
