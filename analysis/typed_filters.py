"""Makes a selection from filters that someone typed, on the command line or in a link."""

from collections import defaultdict
from collections.abc import Iterable

from evenhand.analysis.labels import group_label, model_label
from evenhand.analysis.selection import Selection
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError


def selection_from(dataset: Dataset, filters: Iterable[tuple[str, str]]) -> Selection:
    chosen = defaultdict(list)
    for column, typed in filters:
        column = next((name for name in dataset.dimensions if name.casefold() == column.casefold()), column)
        chosen[column].append(value_from(dataset, column, typed) if column in dataset.dimensions else typed)
    return Selection.of(chosen)


def value_from(dataset: Dataset, column: str, typed: str) -> str:
    """The dataset's own spelling of a value. Case does not count, and the label that pages show will do."""
    values = dataset.values[column]
    if typed in values:
        return typed
    for value in values:
        label = model_label(dataset, value) if column == "model" else group_label(column, value)
        if typed.casefold() in (value.casefold(), label.casefold()):
            return value
    raise UserError(
        f"{dataset.name} has no {column} “{typed}”. It has: {', '.join(values[:40])}{', …' * (len(values) > 40)}."
    )
