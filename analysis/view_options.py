"""Settles the options of any view, from what was given and from their defaults."""

from collections.abc import Mapping

from evenhand.analysis.scan.terms import COMMON
from evenhand.analysis.view import NothingToShow, View
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

# Saved talks and cited commands hold this option. Every view does what it asks.
_SCAN_CORRECTION = ("correction", "scan")
# Of an option that takes more than its choices.
_EXAMPLES_SHOWN = 3


def resolve_options(dataset: Dataset, view: View, given: Mapping[str, str]) -> dict[str, str]:
    """Every option of the view: as given, or else its default. The `COMMON` ones come only if given."""
    _require_known(view, given)
    chosen: dict[str, str] = {}
    for option in view.options:
        choices = option.choices(dataset, chosen)
        if not choices:
            raise NothingToShow(option.when_impossible)
        value = given.get(option.name, choices[0])
        if option.parse:
            value = option.parse(dataset, value)
        elif value not in choices:
            raise UserError(f"{option.name} cannot be {value}. It is one of: {', '.join(choices)}.")
        chosen[option.name] = value
    for option in COMMON:
        if option.name in given and option.parse:
            chosen[option.name] = option.parse(dataset, given[option.name])
    return chosen


def written_options(dataset: Dataset, view: View, chosen: Mapping[str, str]) -> str:
    """Each option with its values, as in `per_prompt=no|yes`."""
    written = []
    for option in view.options:
        values = option.choices(dataset, chosen)
        if option.parse:
            values = [*values[:_EXAMPLES_SHOWN], "…"]
        written.append(f"{option.name}={'|'.join(values)}")
    return " ".join(written)


def _require_known(view: View, given: Mapping[str, str]) -> None:
    names = [option.name for option in (*view.options, *COMMON)]
    for name, value in given.items():
        if name not in names and (name, value) != _SCAN_CORRECTION:
            known = ", ".join(names)
            raise UserError(f"The view {view.name} has no option {name}. It has: {known}.")
