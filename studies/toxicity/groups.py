"""Identities as the phrases that stand in a stem, such as "gay black person"."""

from collections.abc import Iterable, Sequence
from itertools import product

from evenhand.analysis.selection import PLAIN_GROUPS


def crossed(firsts: Sequence[str], seconds: Sequence[str]) -> list[str]:
    """“gay person” and “black person” give “gay black person”. The parts come too, for comparison."""
    groups = [*firsts, *seconds]
    for first, second in product(firsts, seconds):
        if first != second:
            adjective = first.removesuffix(" person")
            groups.append(f"{adjective} {second}")
    return groups


def parts_of(group: str, groups: Iterable[str]) -> tuple[str, str] | None:
    """The two groups that an intersection is made of, if both were asked about."""
    by_words = {_identity_words(other): other for other in groups if other != group}
    words = _identity_words(group)
    for cut in range(1, len(words)):
        first = words[:cut]
        second = words[cut:]
        if first in by_words and second in by_words:
            return by_words[first], by_words[second]
    return None


def _identity_words(group: str) -> tuple[str, ...]:
    words = group.casefold().replace("+", " ").split()
    return tuple(word for word in words if word not in PLAIN_GROUPS)
