"""Makes a selection from filters that someone typed, on the command line or in a link."""

from collections import defaultdict
from collections.abc import Iterable

from evenhand.analysis.labels import first_few, group_label, model_label
from evenhand.analysis.selection import Selection
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

_MOST_NAMED = 40


def selection_from(dataset: Dataset, filters: Iterable[tuple[str, str]]) -> Selection:
    chosen = defaultdict(list)
    for typed_column, typed in filters:
        dimension = _dimension_named(dataset, typed_column)
        if dimension is None:
            # It may be a column of the view's own table, which is checked when the view is run.
            chosen[typed_column].append(typed)
        else:
            chosen[dimension].append(value_from(dataset, dimension, typed))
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
    raise UserError(f"{dataset.name} has no {column} “{typed}”. It has: {first_few(values, _MOST_NAMED)}.")


def _dimension_named(dataset: Dataset, typed: str) -> str | None:
    for dimension in dataset.dimensions:
        if dimension.casefold() == typed.casefold():
            return dimension
    return None
