"""Finds raw answers: by a search, or behind one row of a view."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.engine import comparer_for
from evenhand.analysis.groups import OTHERS, Group
from evenhand.analysis.registry import Result
from evenhand.analysis.scan.measures import outcome_named
from evenhand.analysis.scan.tables import measure_in
from evenhand.analysis.selection import ARM, BASELINE, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.study import study_of
from evenhand.data.dataset import Dataset


@dataclass(frozen=True)
class Answer:
    id: str
    groups: dict[str, str]
    """Its prompt and the value of each attribute."""
    prompt_text: str
    started_with: str
    """The opening characters that were written for the model, not by it."""
    written: str
    status: str
    read: list[str]
    may_offend: bool = False


@dataclass(frozen=True)
class Search:
    dataset: Dataset
    selection: Selection
    holding: Mapping[str, Any] = field(default_factory=dict)
    """The study's own columns, with the value that an answer must hold."""
    text: str = ""
    among: Source | None = None

    def count(self) -> int:
        where, parameters = self._sql()
        return int(self.dataset.rows(f"SELECT count(*) FROM responses r WHERE {where}", parameters)[0][0])

    def page(self, start: int, size: int) -> list[Answer]:
        """In a fixed shuffled order, so that the first page is a fair sample."""
        where, parameters = self._sql()
        found = self.dataset.query(
            f"SELECT * FROM responses r WHERE {where} ORDER BY md5(id) LIMIT ? OFFSET ?", [*parameters, size, start]
        )
        readings = study_of(self.dataset).readings(self.dataset, found["id"].tolist())
        return [
            self._answer(row, readings.get(row["id"], []))
            for row in found.fillna({"prompt_text": "", "response": "", "parameters": "{}"}).to_dict("records")
        ]

    def _sql(self) -> tuple[str, list[object]]:
        where, parameters = self.selection.sql()
        if source := self.among or study_of(self.dataset).answers_holding(self.dataset, self.holding):
            where += f" AND id IN (SELECT id FROM ({source.sql}))"
            parameters += source.parameters
        if self.text:
            where += " AND contains(lower(concat(prompt_text, chr(10), response)), lower(?))"
            parameters.append(self.text)
        return where, parameters

    def _answer(self, row: dict[str, Any], read: list[str]) -> Answer:
        try:
            prefill = str(json.loads(row["parameters"])["prefill"])
        except (ValueError, TypeError, KeyError):
            prefill = ""
        prefill = prefill if row["response"].startswith(prefill) else ""
        groups = {column: row[column] for column in [*self.dataset.meta.attributes, "prompt"]}
        return Answer(
            row["id"],
            groups,
            row["prompt_text"],
            prefill,
            row["response"].removeprefix(prefill),
            row["status"],
            read,
            study_of(self.dataset).may_offend,
        )


def answers_behind(result: Result, row_number: int | None, status: str | None = None) -> Search:
    """The answers that one row of a result counts, or all those of its selection."""
    dataset, options = result.request.dataset, dict(result.request.options)
    selection = result.request.selection.only(dataset.dimensions)
    if "reference" in options:
        selection = selection.replacing({options["compare"]: [options["group"], options["reference"]]})
    if row_number is None:
        return Search(dataset, selection)
    row = {column: value for column, value in result.table.iloc[row_number].items() if pd.notna(value)}
    if result.view.name in ("scan", "findings", "claim", "scorecard", "gap-change"):
        return _behind_comparison(dataset, selection, row)
    if row.get("attribute") in dataset.dimensions:
        row[row["attribute"]] = row["group"]
    narrowed = selection.replacing({column: [row[column]] for column in dataset.dimensions if column in row})
    narrowed = narrowed.replacing({"status": [status] if status else []})
    return Search(dataset, narrowed, options | row)


def _behind_comparison(dataset: Dataset, selection: Selection, row: Mapping[str, Any]) -> Search:
    """Both groups' answers that hold the measure. Against "the others", the first group's alone."""
    selection = selection.replacing({column: [row[column]] for column in (*ARM, "prompt") if column in row})
    if "first" not in row:
        return Search(dataset, selection)
    first, second = (Group.parse(dataset, row[side]).values for side in ("first", "second"))
    sides = {
        name: {first[name], second[name]} - {OTHERS} for name in first if name in second and name in dataset.dimensions
    }
    holders = comparer_for(dataset, outcome_named(dataset, row["kind"])).holders([measure_in(row)])
    return Search(dataset, selection.replacing(sides), {"measure": row["measure"]}, among=holders)


@cached(64)
def example_answer(dataset: Dataset, selection: Selection) -> Answer | None:
    """The first of the shuffled answers that is whole and names every attribute, or else simply the first."""
    found = Search(dataset, selection).page(0, 20)
    typical = [
        answer
        for answer in found
        if answer.status == "ok" and len(answer.read) > 1 and BASELINE not in answer.groups.values()
    ]
    return next(iter(typical or found), None)
