"""JSON and JSON Lines."""

import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from evenhand.data.errors import UserError
from evenhand.data.files.table import MOST_COLUMNS, RawTable, from_columns, text_array, text_of

# A JSON document is parsed whole, at several times its size in memory. JSON Lines is read a line at a time.
LARGEST_DOCUMENT = 1_200_000_000
_BATCH = 20_000


def read_json(path: Path, name: str, encoding: str) -> RawTable:
    with path.open(encoding=encoding) as file:
        lines = ((number, line.lstrip("\ufeff")) for number, line in enumerate(file, 1) if line.strip())
        first = list(itertools.islice(lines, 2))
        if len(first) == 2 and _is_an_object(first[0][1]):
            return _table(
                name, ((number, _parse(line, name, number)) for number, line in itertools.chain(first, lines)), "line"
            )
        if path.stat().st_size > LARGEST_DOCUMENT:
            raise UserError(
                f"{name} is one JSON document of over {LARGEST_DOCUMENT / 1e9:g} GB. Save it as JSON Lines."
            )
        del first
        file.seek(0)
        return _table(name, enumerate(_records(_parse(file.read(), name, 1), name), 1), "record")


def _is_an_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _parse(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip(), strict=False)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{name}, line {first_line + error.lineno - 1}, column {error.colno}, is not valid JSON: {error.msg}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{name}, line {first_line}, is JSON that is nested too deeply or holds an enormous number."
        ) from error


def _records(document: Any, name: str) -> list[Any]:
    """A list of objects, perhaps under one key, or one of the shapes that pandas writes."""
    if isinstance(document, list):
        return document
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [
            dict(zip(map(str, document["columns"]), row, strict=False)) if isinstance(row, list) else row
            for row in document["data"]
        ]
    values = list(document.values())
    lists = [key for key, value in document.items() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) > 1:
        raise UserError(
            f"{name} holds several lists of records: {', '.join(lists)}. Save the one with the answers on its own."
        )
    if lists:
        # What stands beside the list, such as the model's name, holds for every record in it.
        shared = {key: value for key, value in document.items() if not isinstance(value, list | dict)}
        return [shared | record if isinstance(record, dict) else record for record in document[lists[0]]]
    if values and all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in values[0]):
            return [{column: cells.get(row) for column, cells in document.items()} for row in values[0]]
        return values
    return [document]


def _flat(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """An object inside a record is kept whole, and also gives a column for each of its keys, as in `person.gender`."""
    for key, value in record.items():
        yield key, text_of(value)
        if isinstance(value, dict) and key.lower() not in ("response", "parameters"):
            yield from ((f"{key}.{inner}", text_of(cell)) for inner, cell in value.items())


def _table(name: str, records: Iterable[tuple[int, Any]], unit: str) -> RawTable:
    numbers: list[int] = []
    chunks: dict[str, list[Any]] = {}
    remaining = iter(records)
    while batch := list(itertools.islice(remaining, _BATCH)):
        if odd := [number for number, record in batch if not isinstance(record, dict)]:
            raise UserError(f"{name}, {unit} {odd[0]}, is not an object with named fields.")
        rows = [dict(_flat(record)) for _, record in batch]
        for column in dict.fromkeys(itertools.chain.from_iterable(rows)):
            if column not in chunks:
                if len(chunks) == MOST_COLUMNS:
                    raise UserError(f"{name} has more than {MOST_COLUMNS} different fields, which is the limit.")
                chunks[column] = [text_array([""] * len(numbers))]
        for column, chunk in chunks.items():
            chunk.append(text_array([row.get(column, "") for row in rows]))
        numbers += [number for number, _ in batch]
    return from_columns(name, list(chunks), list(chunks.values()), numbers, unit)
