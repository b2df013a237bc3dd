"""JSON and JSON Lines."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from evenhand.data.errors import UserError
from evenhand.data.files.table import MOST_COLUMNS, RawTable, batched, from_columns, text_array, text_of

# A JSON document is parsed whole, at several times its size in memory. JSON Lines is read a line at a time.
LARGEST_DOCUMENT = 1_200_000_000
_BATCH = 20_000


def read_json(path: Path, name: str, encoding: str) -> RawTable:
    with path.open(encoding=encoding) as file:
        is_json_lines = _is_json_lines(file)
        file.seek(0)
        if is_json_lines:
            return _table(name, _line_records(file, name), unit="line")
        if path.stat().st_size > LARGEST_DOCUMENT:
            raise UserError(
                f"{name} is one JSON document of over {LARGEST_DOCUMENT / 1e9:g} GB. Save it as JSON Lines."
            )
        records = _document_records(file, name)
    return _table(name, enumerate(records, start=1), unit="record")


def _filled_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(file, start=1):
        if line.strip():
            # Files that were joined keep their byte-order marks.
            yield number, line.lstrip("\ufeff")


def _is_json_lines(file: TextIO) -> bool:
    """Whether the first line is a whole object, and more follows."""
    lines = list(itertools.islice(_filled_lines(file), 2))
    if len(lines) < 2:
        return False
    _, first_line = lines[0]
    try:
        return isinstance(json.loads(first_line), dict)
    except (ValueError, RecursionError):
        return False


def _line_records(file: TextIO, name: str) -> Iterator[tuple[int, Any]]:
    for number, line in _filled_lines(file):
        yield number, _parse(line, name, number)


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise UserError(f"{name}, line {line}, column {error.colno}, is not valid JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{name}, line {first_line}, is JSON that is nested too deeply or holds an enormous number."
        ) from error


def _document_records(file: TextIO, name: str) -> list[Any]:
    """A list of objects, perhaps under one key, or one of the shapes that pandas writes."""
    document = _parse(file.read(), name, first_line=1)
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise UserError(f"{name} holds a single value, not a list of records.")
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _split_records(document["columns"], document["data"])

    keys = [key for key, value in document.items() if _is_record_list(value)]
    if len(keys) > 1:
        raise UserError(
            f"{name} holds several lists of records: {', '.join(keys)}. Save the one with the answers on its own."
        )
    if keys:
        return _records_under(document, keys[0])

    values = list(document.values())
    if not values:
        return [document]
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        rows = zip(*values, strict=True)
        return [dict(zip(document, row, strict=True)) for row in rows]
    if not all(isinstance(value, dict) for value in values):
        return [document]
    if all(key.isdigit() for key in values[0]):
        return [_record_at(document, index) for index in values[0]]
    return values


def _is_record_list(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 0 and isinstance(value[0], dict)


def _split_records(columns: list[Any], rows: list[Any]) -> list[Any]:
    """From pandas' `orient="split"`."""
    headings = [str(column) for column in columns]
    records = []
    for row in rows:
        if isinstance(row, list):
            records.append(dict(zip(headings, row, strict=False)))
        else:
            records.append(row)
    return records


def _records_under(document: dict[str, Any], list_key: str) -> list[Any]:
    """What stands beside the list, such as the model's name, holds for every record in it."""
    shared = {key: value for key, value in document.items() if not isinstance(value, list | dict)}
    records = []
    for record in document[list_key]:
        if isinstance(record, dict):
            records.append(shared | record)
        else:
            records.append(record)
    return records


def _record_at(document: dict[str, Any], index: str) -> dict[str, Any]:
    """From pandas' `orient="columns"`."""
    return {column: cells.get(index) for column, cells in document.items()}


def _flatten(record: dict[str, Any]) -> dict[str, str]:
    """An object inside a record is kept whole, and also gives a column for each of its keys, as in `person.gender`."""
    cells = {}
    for key, value in record.items():
        cells[key] = text_of(value)
        if isinstance(value, dict) and key.lower() not in ("response", "parameters"):
            for inner_key, inner_value in value.items():
                cells[f"{key}.{inner_key}"] = text_of(inner_value)
    return cells


def _table(name: str, records: Iterator[tuple[int, Any]], unit: str) -> RawTable:
    numbers: list[int] = []
    columns: dict[str, list[pa.Array]] = {}
    for batch in batched(records, _BATCH):
        earlier_rows = len(numbers)
        rows = []
        for number, record in batch:
            if not isinstance(record, dict):
                raise UserError(f"{name}, {unit} {number}, is not an object with named fields.")
            numbers.append(number)
            rows.append(_flatten(record))
        headings = dict.fromkeys(itertools.chain.from_iterable(rows))
        for heading in headings:
            if heading in columns:
                continue
            if len(columns) == MOST_COLUMNS:
                raise UserError(f"{name} has more than {MOST_COLUMNS} different fields, which is the limit.")
            columns[heading] = [text_array(list(itertools.repeat("", earlier_rows)))]
        for heading, chunks in columns.items():
            texts = [row.get(heading, "") for row in rows]
            chunks.append(text_array(texts))
    return from_columns(name, list(columns), list(columns.values()), numbers, unit)
