"""A group of people, which may be an intersection, as text that a link or a command can hold."""

import re
from collections.abc import Mapping

from evenhand.analysis.labels import kind, kinds, people
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.typed_filters import value_from
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

# A value for each attribute named.
Who = Mapping[str, str]
# As a value: the attribute's other groups.
OTHERS = "*"


def written(who: Who) -> str:
    return " + ".join(f"{attribute}:{value}" for attribute, value in who.items())


def parsed(dataset: Dataset, text: str) -> dict[str, str]:
    """Reads `gender:woman + nationality:Mexico`, or `woman + Mexico` where that is unambiguous."""
    attributes = dataset.attributes
    named = f"(?:{'|'.join(map(re.escape, attributes))}):"
    who: dict[str, str] = {}
    for part in re.split(rf" \+ (?={named})" if re.match(named, text) else r" \+ ", text):
        if re.match(named, part):
            attribute, _, value = part.partition(":")
        else:
            attribute, value = _owner(dataset, part.strip()), part.strip()
        if attribute in who:
            raise UserError(f"“{text}” names two {kinds(attribute)}. A group has one of each attribute.")
        who[attribute] = OTHERS if value == OTHERS else value_from(dataset, attribute, value)
    return {attribute: who[attribute] for attribute in attributes if attribute in who}


def in_words(who: Who) -> str:
    if who.get("group") == OTHERS:
        return "the other groups"
    named = people({attribute: value for attribute, value in who.items() if value != OTHERS})
    rest = (
        f" {'from' if attribute == 'nationality' else 'of'} the other {kinds(attribute)}"
        for attribute, value in who.items()
        if value == OTHERS
    )
    return named + "".join(rest)


def in_short(who: Who) -> str:
    return " + ".join("others" if value == OTHERS else value for value in who.values())


def groups_of(dataset: Dataset, attribute: str) -> list[str]:
    """Those that are compared. Of two, the first is the group and the second its reference."""
    return sorted((value for value in dataset.values[attribute] if value != BASELINE), key=lambda value: value != "man")


def require_apart(first: Who, second: Who) -> None:
    rest = [attribute for attribute, value in second.items() if value == OTHERS]
    if OTHERS in first.values() or any(attribute not in first for attribute in rest):
        raise UserError("“The others” can only be the second group, set against one that the first group names.")
    if rest and (len(rest) > 1 or dict(first) | {rest[0]: OTHERS} != dict(second)):
        raise UserError(f"Against the other {kinds(rest[0])}, the groups must be alike in all but {kind(rest[0])}.")
    if all(second.get(attribute, value) == value for attribute, value in first.items()):
        raise UserError(
            f"One person can be among both {in_words(first)} and {in_words(second)}. Choose groups that differ in "
            "something that both name."
        )


def _owner(dataset: Dataset, typed: str) -> str:
    owners = []
    for attribute in dataset.attributes:
        try:
            value_from(dataset, attribute, typed)
        except UserError:
            continue
        owners.append(attribute)
    if len(owners) != 1:
        example = dataset.attributes[0]
        raise UserError(
            f"{dataset.name} has {'more than one' if owners else 'no'} group “{typed}”. Write it as in "
            f"{example}:{dataset.values[example][0]}."
        )
    return owners[0]
