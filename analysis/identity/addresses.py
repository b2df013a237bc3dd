"""Swaps a name inside an e-mail address, a link or a handle."""

import re
from typing import NamedTuple

from evenhand.analysis.identity.patterns import any_of

ADDRESS = re.compile(
    r"""
      [\w.+'-]+ @ [\w-]+ (?:\.[\w-]+)+                                          # ana@example.com
    | (?:https?://|www\.) \S+                                                   # www.example.com/ana
    | \b [\w-]+ (?:\.[\w-]+)* \. (?:com|org|net|io|dev|me|edu) \b (?:/\S*)?     # example.com/ana
    | (?<!\w) @\w+                                                              # @ana
    """,
    re.VERBOSE,
)
_LONGEST_SHORT_NAME = 4


class AddressName(NamedTuple):
    """A name as addresses spell it, in the letters a to z. A part in another script is empty."""

    first: str
    middle: list[str]
    last: str


def swapped_address(address: str, old: AddressName, new: AddressName) -> str:
    if not old.first or not old.last:
        return address
    forms = _forms(old, new)

    def replacement(match: re.Match[str]) -> str:
        # Each form has one group, so the group's number tells which form matched.
        number = match.lastindex or 1
        _, template = forms[number - 1]
        return template.format(match[number])

    any_form = any_of(pattern for pattern, _ in forms)
    return re.sub(any_form, replacement, address, flags=re.IGNORECASE)


def _forms(old: AddressName, new: AddressName) -> list[tuple[str, str]]:
    """A pattern for each way to write the old name, and the new name written so, with {} for the separator."""
    separator = "([._-]?)"
    no_separator = "()"
    middle_name = any_of(word for word in old.middle if word)
    middle = f"(?:[a-z][._-]|(?:{middle_name})[._-]?)?"
    return [
        # ana.ruiz, ana.l.ruiz
        (old.first + separator + middle + old.last, new.first + "{}" + new.last),
        # ruiz.ana
        (old.last + separator + old.first, new.last + "{}" + new.first),
        # a.ruiz
        ("(?<![a-z])" + old.first[0] + separator + old.last, new.first[0] + "{}" + new.last),
        # ana.r
        (old.first + separator + old.last[0] + "(?![a-z])", new.first + "{}" + new.last[0]),
        (_alone(old.first) + no_separator, new.first),
        (_alone(old.last) + no_separator, new.last),
    ]


def _alone(name: str) -> str:
    if len(name) > _LONGEST_SHORT_NAME:
        return name
    # A short name could be part of any word.
    return f"(?<![a-z]){name}(?![a-z])"
