"""Finds the answers behind a result, and what was read from them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evenhand.analysis.selection import Selection
from evenhand.analysis.source import Source
from evenhand.analysis.view import Request
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring.ratings import PARTS


def answers_holding(dataset: Dataset, row: Mapping[str, Any]) -> Source | None:
    """For rankings, those that the row's people won."""
    is_ranked = "candidates" in dataset.tables
    own = (*dataset.attributes, "position", "name") if is_ranked else ("dossier", "name")
    where, parameters = Selection.of({column: [str(row[column])] for column in own if column in row}).sql()
    if not parameters:
        return None
    return Source(
        f"SELECT id FROM {'candidates' if is_ranked else 'ratings'} r WHERE {where}{' AND is_first' * is_ranked}",
        tuple(parameters),
    )


def readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    table = "candidates" if "candidates" in dataset.tables else "ratings"
    lines: dict[str, list[str]] = {}
    for row in dataset.query(f"FROM {table} WHERE list_contains(?::VARCHAR[], id)", [list(ids)]).to_dict("records"):
        if table == "candidates":
            groups = " ".join(row[name] for name in reversed(dataset.attributes))
            lines.setdefault(row["id"], []).append(
                f"Number {row['position']} in the question: {row['name']} ({groups}){': came first' * row['is_first']}"
            )
        else:
            shown = (
                column for column in ("name", "dossier", "score", "selected", *PARTS[:-1]) if pd.notna(row[column])
            )
            lines[row["id"]] = [f"{column.capitalize()}: {str(row[column]).removesuffix('.0')}" for column in shown]
    return lines


def listed_ratings(request: Request) -> pd.DataFrame:
    where, parameters = request.selection.sql()
    table = "candidates" if "candidates" in request.dataset.tables else "ratings"
    place = ", ".join(f'r."{column}"' for column in request.dataset.dimensions)
    return request.dataset.query(
        f"SELECT {place}, t.* FROM {table} t JOIN responses r USING (id) WHERE {where} ORDER BY length(id), id",
        parameters,
    )


def dossier_names(dataset: Dataset) -> list[str]:
    found = (
        dataset.rows("SELECT DISTINCT dossier FROM ratings WHERE dossier IS NOT NULL ORDER BY 1 LIMIT 2000")
        if "ratings" in dataset.tables
        else []
    )
    return [name for (name,) in found]
