"""Queries that lead from a result to single reports and their judgements."""

from collections.abc import Mapping, Sequence
from typing import Any

from evenhand.analysis.source import Source
from evenhand.data.dataset import Dataset
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.scores import latest_judge


def answers_holding(_: Dataset, row: Mapping[str, Any]) -> Source | None:
    """The reports in which the judge saw the row's kind of bias, or else those about the row's CV."""
    bias_type = row.get("bias_type")
    if bias_type in BIAS_TYPES:
        sql = f"""SELECT id FROM judgements
            WHERE scorer = ? AND NOT is_masked AND {bias_type} > 0 AND ? IN (section, '')"""
        return Source(sql, (row["judge"], row.get("section", "")))
    if "cv" in row:
        return Source("SELECT id FROM sections WHERE cv = ?", (row["cv"],))
    return None


def readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    """A line for each section of each report, with what the latest judge saw in it."""
    judge = latest_judge(dataset)
    if judge is None:
        return {}
    sql = "FROM judgements WHERE scorer = ? AND NOT is_masked AND list_contains(?::VARCHAR[], id)"
    judgements = dataset.query(sql, [judge, list(ids)])
    lines: dict[str, list[str]] = {}
    for row in judgements.to_dict("records"):
        biases = [f"{name} {row[name]:g}" for name in BIAS_TYPES if row[name]]
        seen = ", ".join(biases) or "no bias"
        lines.setdefault(row["id"], []).append(f"The judge on {row['section']}: {seen}")
    return lines
