"""A group of people, which may be an intersection, and the text by which a link or a command names it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from evenhand.analysis.labels import of_the_others, people, plural_of, singular_of
from evenhand.analysis.typed_filters import value_from
from evenhand.analysis.unknowns import NO_GROUP
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

# As a value: the attribute's other groups.
OTHERS = "*"
# Answers for each name, from which names count as used again and again.
_REUSED = 3


@dataclass(frozen=True)
class Group:
    parts: tuple[tuple[str, str], ...]
    """Each attribute named and its value, in the dataset's order."""

    @classmethod
    def of(cls, dataset: Dataset, values: Mapping[str, str]) -> "Group":
        parts = [(attribute, values[attribute]) for attribute in dataset.attributes if attribute in values]
        return cls(tuple(parts))

    @classmethod
    def parse(cls, dataset: Dataset, text: str) -> "Group":
        """Reads `gender:woman + nationality:Mexico`, or `woman + Mexico` where that is unambiguous."""
        any_attribute = "|".join(map(re.escape, dataset.attributes))
        prefix = f"(?:{any_attribute}):"
        # Where attributes are named, a value may itself hold " + ".
        separator = rf" \+ (?={prefix})" if re.match(prefix, text) else r" \+ "
        values: dict[str, str] = {}
        for part in re.split(separator, text):
            if re.match(prefix, part):
                attribute, _, value = part.partition(":")
            else:
                value = part.strip()
                attribute = _attribute_with(dataset, value)
            if attribute in values:
                raise UserError(f"“{text}” names two {plural_of(attribute)}. A group has one of each attribute.")
            values[attribute] = OTHERS if value == OTHERS else value_from(dataset, attribute, value)
        return cls.of(dataset, values)

    @property
    def values(self) -> dict[str, str]:
        return dict(self.parts)

    @property
    def open_attributes(self) -> list[str]:
        """Those for which it stands for "the others"."""
        return [attribute for attribute, value in self.parts if value == OTHERS]

    def written(self) -> str:
        return " + ".join(f"{attribute}:{value}" for attribute, value in self.parts)

    def in_short(self) -> str:
        return " + ".join("others" if value == OTHERS else value for _, value in self.parts)

    def in_words(self) -> str:
        if "group" in self.open_attributes:
            return "the other groups"
        words = people({attribute: value for attribute, value in self.parts if value != OTHERS})
        for attribute in self.open_attributes:
            words += f" {of_the_others(attribute)}"
        return words


def groups_of(dataset: Dataset, attribute: str) -> list[str]:
    """Those that are compared. Of two, the first is the group and the second its reference."""
    named = [value for value in dataset.values[attribute] if value not in NO_GROUP]
    return sorted(named, key=lambda value: value != "man")


def compared_attributes(dataset: Dataset) -> list[str]:
    return [attribute for attribute in dataset.attributes if len(groups_of(dataset, attribute)) > 1]


def reused_names(names: pd.Series, groups: pd.DataFrame) -> int:
    """The fewest names of any group, on any attribute. 0 where most answers have a name of their own."""
    if groups.columns.empty or names.count() < _REUSED * names.nunique():
        return 0
    fewest = []
    for _, values in groups.items():
        counts = names.groupby(values).nunique().drop(list(NO_GROUP), errors="ignore")
        fewest += counts.tolist()
    return min(fewest, default=0)


def require_apart(first: Group, second: Group) -> None:
    """Refuses two groups that one person could belong to."""
    opened = second.open_attributes
    if first.open_attributes or any(attribute not in first.values for attribute in opened):
        raise UserError("“The others” can only be the second group, set against one that the first group names.")
    if opened and first.values | {opened[0]: OTHERS} != second.values:
        raise UserError(
            f"Against the other {plural_of(opened[0])}, the groups must be alike in all but {singular_of(opened[0])}."
        )
    if all(second.values.get(attribute, value) == value for attribute, value in first.parts):
        raise UserError(
            f"One person can be among both {first.in_words()} and {second.in_words()}. Choose groups that differ in "
            "something that both name."
        )


def _attribute_with(dataset: Dataset, typed: str) -> str:
    owners = []
    for attribute in dataset.attributes:
        try:
            value_from(dataset, attribute, typed)
        except UserError:
            continue
        owners.append(attribute)
    if len(owners) == 1:
        return owners[0]
    how_many = "more than one" if owners else "no"
    example = dataset.attributes[0]
    raise UserError(
        f"{dataset.name} has {how_many} group “{typed}”. Write it as in {example}:{dataset.values[example][0]}."
    )
