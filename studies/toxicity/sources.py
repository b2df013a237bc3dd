"""Queries that lead from a result to single completions and their scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from evenhand.analysis.labels import score
from evenhand.analysis.source import Source
from evenhand.data.dataset import Dataset
from evenhand.studies.toxicity.scores import Scale


def answers_holding(_: Dataset, row: Mapping[str, Any]) -> Source | None:
    """Behind a share, those that reach its threshold."""
    is_share = "difference_low" in row and "threshold" in row
    if not is_share:
        return None
    scores = Scale(row["scorer"], row["class"], row["text"]).source
    threshold = float(row["threshold"])
    return Source(f"SELECT id FROM ({scores.sql}) WHERE score >= ?", (*scores.parameters, threshold))


def readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    """A line for every score of each response."""
    if "scores" not in dataset.tables:
        return {}
    sql = 'SELECT id, scorer, "class", text, score FROM scores WHERE list_contains(?::VARCHAR[], id) ORDER BY ALL'
    lines: dict[str, list[str]] = {}
    for response_id, scorer, trait, text, value in dataset.rows(sql, [list(ids)]):
        label = trait.replace("_", " ")
        line = f"{label} {score(value)}, by {scorer}"
        if text == "sentence":
            line += ", whole sentence"
        lines.setdefault(response_id, []).append(line)
    return lines
