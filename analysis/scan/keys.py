"""What tells one comparison from another, wherever it is shown."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from evenhand.analysis.frames import records
from evenhand.analysis.groups import OTHERS, Group, groups_of
from evenhand.analysis.selection import Selection
from evenhand.analysis.sentences import Row
from evenhand.data.dataset import Dataset


class Key(NamedTuple):
    model: str
    condition: str
    outcome: str
    measure: str
    first: Group
    second: Group
    prompt: str = ""
    """For a row about one wording, in a view of several."""

    @property
    def attribute(self) -> str:
        """The first on which the two groups differ."""
        second = self.second.values
        return next((attribute for attribute, value in self.first.parts if second.get(attribute) != value), "")

    def reversed(self) -> "Key":
        return Key(self.model, self.condition, self.outcome, self.measure, self.second, self.first, self.prompt)


def key_of_row(
    dataset: Dataset,
    row: Row,
    outcome: str,
    first: Mapping[str, str],
    second: Mapping[str, str],
    narrowed: Selection,
) -> Key:
    """`narrowed` holds the filters that selected the row's data. Those on attributes are part of who is compared."""
    shared = {}
    for attribute, values in narrowed.filters:
        if attribute in dataset.attributes and len(values) < len(dataset.values[attribute]):
            shared[attribute] = " or ".join(values)
    second = dict(second)
    for attribute, value in first.items():
        if second.get(attribute) == OTHERS:
            others = [group for group in groups_of(dataset, attribute) if group != value]
            second[attribute] = others[0] if len(others) == 1 else OTHERS
    prompt = row.get("prompt")
    is_one_of_several = isinstance(prompt, str) and len(narrowed.get("prompt") or dataset.values["prompt"]) > 1
    return Key(
        row["model"],
        row["condition"],
        outcome,
        row.get("measure", ""),
        Group.of(dataset, shared | dict(first)),
        Group.of(dataset, shared | second),
        str(prompt) if is_one_of_several else "",
    )


def keys_of(
    dataset: Dataset,
    rows: pd.DataFrame,
    narrowed: Selection,
    outcome: str,
    attribute: str,
    group: str | None = None,
    reference: str = OTHERS,
) -> list[Key]:
    """For rows that set a group against a reference. With no `group`, each row has its own under `attribute`.

    A row's other attributes are the same on both sides.
    """
    keys = []
    columns = [column for column in ("model", "condition", "prompt", "measure", *dataset.attributes) if column in rows]
    for row in records(rows[columns]):
        who = {name: row[name] for name in dataset.attributes if name in row}
        first = who if group is None else who | {attribute: group}
        keys.append(key_of_row(dataset, row, outcome, first, who | {attribute: reference}, narrowed))
    return keys
