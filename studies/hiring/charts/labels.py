"""How the study's charts label and order their rows."""

import pandas as pd

from evenhand.analysis.labels import capitalised, people
from evenhand.analysis.result import Result
from evenhand.charts.base import in_blocks


def people_label(groups: dict[str, str]) -> str:
    return capitalised(people(groups).removesuffix(" people"))


def people_labels(result: Result) -> list[str]:
    """Whom each row of the table is about."""
    attributes = [name for name in result.request.dataset.attributes if name in result.table]
    labels = []
    for row in result.table.to_dict("records"):
        groups = {name: row[name] for name in attributes if pd.notna(row[name])}
        labels.append(people_label(groups))
    return labels


def order_in_blocks(table: pd.DataFrame, by: str) -> list[str]:
    """The labels in `row`, with a block for each value of the column `by`."""
    return in_blocks(rows["row"].unique() for _, rows in table.groupby(by, sort=False))


def out_of(counts: pd.Series, totals: pd.Series) -> list[str]:
    return [f"{count:,} of {total:,}" for count, total in zip(counts, totals, strict=True)]
