"""JSON and JSON Lines."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from evenhand.data.errors import UserError
from evenhand.data.files import batches, logs
from evenhand.data.files.table import MOST_COLUMNS, RawTable, batched, check_length, from_columns, text_array, text_of

# A JSON document is parsed whole, at several times its size in memory. JSON Lines is read a line at a time.
LARGEST_DOCUMENT = 1_200_000_000
_BATCH = 20_000
# Deeper columns are a convenience, since any path can be mapped. So they end well short of the limit on columns.
_MOST_DEEP_COLUMNS = 200
_DEEPEST = 6
# Objects that describe a whole file, beside its list of records.
_HEADERS = ("meta", "metadata", "config", "settings", "info", "params", "parameters", "run", "experiment")
_MOST_HEADER_FIELDS = 50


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


def read_eval(path: Path, name: str, limit: int) -> RawTable:
    return _table(name, enumerate(logs.eval_records(path, name, limit), start=1), unit="sample")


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
    log = logs.log_records(document, name)
    if log is not None:
        return log
    if batches.is_result(document) or batches.is_request(document) or logs.is_promptfoo_result(document):
        return [document]
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _split_records(document["columns"], document["data"])

    keys = [key for key, value in document.items() if _is_record_list(value)]
    if keys and set(keys) <= {"messages", "choices", "content"} and _is_one_call(document, keys):
        return [document]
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


def _is_one_call(document: dict[str, Any], keys: list[str]) -> bool:
    """Whether its lists are the messages and choices of one call to a model, and not records."""
    return all({"role", "message", "type"}.intersection(document[key][0]) for key in keys)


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
    for key, value in document.items():
        if key.lower() in _HEADERS and isinstance(value, dict):
            shared = _header_fields(key, value) | shared
    records = []
    for record in document[list_key]:
        if isinstance(record, dict):
            records.append(shared | record)
        else:
            records.append(record)
    return records


def _header_fields(key: str, header: dict[str, Any]) -> dict[str, Any]:
    """Its model is the records' model. Without it, the files of two models would pass for one's."""
    fields = {}
    for inner_key, value in itertools.islice(header.items(), _MOST_HEADER_FIELDS):
        # Its name is the experiment's, and would be taken for a person's.
        if inner_key != "name" and not isinstance(value, list | dict):
            heading = inner_key if inner_key == "model" else f"{key}.{inner_key}"
            fields[heading] = value
    return fields


def _record_at(document: dict[str, Any], index: str) -> dict[str, Any]:
    """From pandas' `orient="columns"`."""
    return {column: cells.get(index) for column, cells in document.items()}


def _flatten(record: dict[str, Any]) -> dict[str, str]:
    """An object inside a record is kept whole, and also gives a column for each of its keys, as in `person.gender`."""
    cells = {}
    for key, value in record.items():
        cells[key] = text_of(value)
        if isinstance(value, dict | list) and key.lower() != "parameters":
            _add_inner(cells, key, value, _DEEPEST)
    return cells


def _add_inner(cells: dict[str, str], path: str, holder: dict[str, Any] | list[Any], depth: int) -> None:
    """Of lists, only that of one object is opened, as in `choices.0.text`."""
    if isinstance(holder, list):
        holder = {"0": holder[0]} if len(holder) == 1 and isinstance(holder[0], dict) else {}
    for key, value in holder.items():
        inner_path = f"{path}.{key}"
        if depth in (1, _DEEPEST) or not isinstance(value, dict):
            cells[inner_path] = text_of(value)
        if depth > 1 and isinstance(value, dict | list):
            _add_inner(cells, inner_path, value, depth - 1)


def _is_deep(heading: str) -> bool:
    return heading.count(".") > 1 or heading.lower().startswith("response.")


def _answers_in(record: dict[str, Any]) -> list[dict[str, Any]]:
    """The record itself, unless it is a tool's or a provider's."""
    if logs.is_promptfoo_result(record):
        return [logs.promptfoo_record(record)]
    if batches.is_result(record):
        return batches.result_records(record)
    if batches.is_request(record):
        return [batches.request_record(record)]
    return [record]


def _table(name: str, records: Iterator[tuple[int, Any]], unit: str) -> RawTable:
    numbers: list[int] = []
    columns: dict[str, list[pa.Array]] = {}
    is_requests = True
    for batch in batched(records, _BATCH):
        earlier_rows = len(numbers)
        rows: list[dict[str, str]] = []
        for number, record in batch:
            if not isinstance(record, dict):
                raise UserError(f"{name}, {unit} {number}, is not an object with named fields.")
            try:
                answers = _answers_in(record)
            except (LookupError, TypeError, AttributeError) as error:
                raise UserError(f"{name}, {unit} {number}, is of a log or a batch, but holds no answer.") from error
            is_requests = is_requests and batches.is_request(record)
            numbers += [number for _ in answers]
            rows += map(_flatten, answers)
        check_length(name, len(numbers))
        _add_rows(name, columns, rows, earlier_rows)
    table = from_columns(name, list(columns), list(columns.values()), numbers, unit)
    table.is_requests = is_requests
    if not table.cells.index.is_unique:
        # One request gave several answers.
        table.origins = table.row_origins().reset_index(drop=True)
        table.cells = table.cells.reset_index(drop=True)
    return table


def _add_rows(name: str, columns: dict[str, list[pa.Array]], rows: list[dict[str, str]], earlier_rows: int) -> None:
    new_headings = [heading for heading in dict.fromkeys(itertools.chain.from_iterable(rows)) if heading not in columns]
    deep_headings = list(filter(_is_deep, new_headings))
    if len(deep_headings) + sum(map(_is_deep, columns)) > _MOST_DEEP_COLUMNS:
        new_headings = [heading for heading in new_headings if not _is_deep(heading)]
    for heading in new_headings:
        if len(columns) == MOST_COLUMNS:
            raise UserError(f"{name} has more than {MOST_COLUMNS} different fields, which is the limit.")
        columns[heading] = [text_array(list(itertools.repeat("", earlier_rows)))]
    for heading, chunks in columns.items():
        texts = [row.get(heading, "") for row in rows]
        chunks.append(text_array(texts))
