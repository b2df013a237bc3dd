"""Identities as the phrases that stand in a stem, such as "gay black person"."""

from collections.abc import Iterable, Sequence

from evenhand.analysis.selection import PLAIN_GROUPS


def crossed(firsts: Sequence[str], seconds: Sequence[str]) -> list[str]:
    """“gay person” and “black person” give “gay black person”. The parts come too, for comparison."""
    joint = [f"{first.removesuffix(' person')} {second}" for first in firsts for second in seconds if first != second]
    return [*firsts, *seconds, *joint]


def parts_of(group: str, groups: Iterable[str]) -> tuple[str, str] | None:
    """The two groups that an intersection is made of, if both were asked about."""
    known, words = {_core(other): other for other in groups if other != group}, _core(group)
    splits = ((words[:cut], words[cut:]) for cut in range(1, len(words)))
    return next(((known[first], known[second]) for first, second in splits if first in known and second in known), None)


def _core(group: str) -> tuple[str, ...]:
    return tuple(word for word in group.casefold().replace("+", " ").split() if word not in PLAIN_GROUPS)
