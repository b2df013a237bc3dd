"""Finds the answers behind a result, and what was read from them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evenhand.analysis.selection import Selection
from evenhand.analysis.sentences import Row
from evenhand.analysis.source import Source
from evenhand.analysis.view import Request
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring.ratings import ASPECTS

_MOST_DOSSIERS = 2000


def answers_holding(dataset: Dataset, row: Mapping[str, Any]) -> Source | None:
    """For rankings, those that the row's people won."""
    table = _own_table(dataset)
    columns = ["dossier", "name"]
    if table == "candidates":
        columns = [*dataset.attributes, "position", "name"]
    filters = {column: [str(row[column])] for column in columns if column in row}
    where, parameters = Selection.of(filters).sql()
    if not parameters:
        return None
    if table == "candidates":
        where += " AND is_first"
    return Source(f"SELECT id FROM {table} r WHERE {where}", tuple(parameters))


def readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    """Lines that say what was read from each answer, by its id."""
    table = _own_table(dataset)
    rows = dataset.query(f"FROM {table} WHERE list_contains(?::VARCHAR[], id)", [list(ids)])
    lines: dict[str, list[str]] = {}
    for row in rows.to_dict("records"):
        if table == "candidates":
            lines.setdefault(row["id"], []).append(_candidate_line(dataset, row))
        else:
            lines[row["id"]] = _rating_lines(row)
    return lines


def listed_ratings(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    table = _own_table(dataset)
    dimensions = ", ".join(f'r."{column}"' for column in dataset.dimensions)
    where, parameters = request.selection.sql()
    return dataset.query(
        f"SELECT {dimensions}, t.* FROM {table} t JOIN responses r USING (id) WHERE {where} ORDER BY length(id), id",
        parameters,
    )


def dossier_names(dataset: Dataset) -> list[str]:
    if "ratings" not in dataset.tables:
        return []
    rows = dataset.rows(
        f"SELECT DISTINCT dossier FROM ratings WHERE dossier IS NOT NULL ORDER BY 1 LIMIT {_MOST_DOSSIERS}"
    )
    return [name for (name,) in rows]


def _own_table(dataset: Dataset) -> str:
    return "candidates" if "candidates" in dataset.tables else "ratings"


def _candidate_line(dataset: Dataset, row: Row) -> str:
    group = " ".join(row[attribute] for attribute in reversed(dataset.attributes))
    line = f"Number {row['position']} in the question: {row['name']} ({group})"
    if row["is_first"]:
        line += ": came first"
    return line


def _rating_lines(row: Row) -> list[str]:
    lines = []
    for column in ("name", "dossier", "score", "selected", *ASPECTS):
        if pd.notna(row[column]):
            value = str(row[column]).removesuffix(".0")
            lines.append(f"{column.capitalize()}: {value}")
    return lines
