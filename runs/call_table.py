"""Reads a journal into a table with a row for each call."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from evenhand.runs.journal import Record, read_records
from evenhand.runs.provenance import first_parameters, label_in_results
from evenhand.runs.providers.replies import storable, text_of

# By model, the parameters that it would not take.
Dropped = defaultdict[str, set[str]]
# As Python objects, the rows of a long run would take several times the table's memory.
_ROWS_A_CHUNK = 20_000
_COLUMNS_FOR_OTHER_STAGES = ["stage", "parent", "answered_by", "choice"]
# An attribute can have one of those names too, as a career's stage does.
_SET_ASIDE = {name: f"_attribute_{name}" for name in _COLUMNS_FOR_OTHER_STAGES}


def read_calls(journal: Path, cells: int) -> tuple[pd.DataFrame, Dropped]:
    """A row for each call made: its answer, or else its last failure. In the order of a grid of so many `cells`."""
    dropped: Dropped = defaultdict(set)
    calls = _table_of(_rows(journal, dropped))
    if calls.empty:
        return calls, dropped
    calls = _labelled_as_served(calls, journal)

    numbers = calls.pop("_number")
    attempts = pd.DataFrame(
        {"id": calls["id"], "failed": calls["response"].isna(), "cell": numbers % cells, "number": numbers}
    )
    latest_first = attempts[::-1]
    answers_first = latest_first.sort_values("failed", kind="stable")
    kept = answers_first.drop_duplicates("id").sort_values(["cell", "number", "id"])
    calls = calls.loc[kept.index].reset_index(drop=True)

    created = pd.to_datetime(calls["created"], utc=True)
    return calls.assign(created=created.dt.tz_localize(None)), dropped


def as_responses(first_stage_calls: pd.DataFrame) -> pd.DataFrame:
    """As a study reads them, with every attribute under its own name."""
    responses = first_stage_calls.drop(columns=_COLUMNS_FOR_OTHER_STAGES)
    own_names = {aside: name for name, aside in _SET_ASIDE.items()}
    return responses.rename(columns=own_names).reset_index(drop=True)


def _labelled_as_served(calls: pd.DataFrame, journal: Path) -> pd.DataFrame:
    labels = {}
    for label, parameters in first_parameters(journal, calls["answered_by"].unique().tolist()).items():
        if label_in_results(label, parameters) != label:
            labels[label] = label_in_results(label, parameters)
    if not labels:
        return calls
    return calls.replace({"model": labels, "answered_by": labels})


def _table_of(rows: Iterator[Record]) -> pd.DataFrame:
    chunks = []
    for first_row in rows:
        chunk = [first_row, *islice(rows, _ROWS_A_CHUNK - 1)]
        table = pd.DataFrame(chunk, dtype=object)
        types = dict.fromkeys(table, "str") | {"sample": int, "_number": int}
        chunks.append(table.astype(types))
    if not chunks:
        return pd.DataFrame(columns=["stage", "response"])
    return pd.concat(chunks, ignore_index=True)


def _rows(journal: Path, dropped: Dropped) -> Iterator[Record]:
    """Fills `dropped` in on the way, so that the journal is read once."""
    for record in read_records(journal):
        if record["event"] == "answer":
            response = storable(record["response"])
            finish_reason = text_of(record["finish_reason"])
            parameters = record["parameters"]
            dropped[record["model"]].update(parameters.get("dropped", ()))
        elif record["event"] == "failure":
            response = None
            finish_reason = "error"
            parameters = {"error": record["error"]}
        else:
            continue
        cell = {_SET_ASIDE.get(name, name): value for name, value in record["cell"].items()}
        yield {
            "id": record.get("id"),
            "stage": record.get("stage"),
            "parent": record.get("parent"),
            "sample": record.get("sample"),
            "prompt_text": text_of(record.get("prompt_text")),
            "choice": record.get("choice"),
            "created": record.get("created"),
            **cell,
            "_number": record["number"],
            "answered_by": record["model"],
            "response": response,
            "finish_reason": finish_reason,
            "parameters": json.dumps(parameters),
        }
