"""The last two columns of an exported table, which let an import make the same dataset again.

`evenhand_data` holds, as JSON, what the other tables say about the row's answer. In some rows it also describes the
dataset. `evenhand_check` is a checksum of the row, which shows whether it was edited.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa
from pyarrow import compute
from pydantic import BaseModel

from evenhand.data.dataset import Meta, quote

DATA = "evenhand_data"
CHECK = "evenhand_check"
# The description is repeated, so that the parts of a large file that was split have it too.
_FEWEST_ROWS_BETWEEN_DESCRIPTIONS = 1000
# Each program writes dates its own way.
_UNCHECKED = ("created",)

# A row of another table: its place in that table, and then its cells.
PackedRow = list[Any]


class Description(BaseModel):
    meta: Meta
    row_count: int
    headings: list[str]
    """Those of the exported table, without the last two."""
    types: dict[str, dict[str, str]]
    """Of each table's columns, by Arrow's names."""
    tables: dict[str, list[PackedRow]]
    """The rows that belong to no one answer."""


def with_data(flat: pa.Table, meta: Meta, main: str, tables: Mapping[str, pa.Table], longest_cell: int) -> pa.Table:
    """`main` names the table whose rows `flat` has, so only its types are needed."""
    types = {name: _types_of(table) for name, table in tables.items()}
    others = {name: table for name, table in tables.items() if name != main}
    ids = flat["id"].to_pylist() if others and "id" in flat.column_names else []
    by_id, shared = _rows_by_id(others, set(ids))
    description = Description(
        meta=meta, row_count=flat.num_rows, headings=flat.column_names, types=types, tables=shared
    )
    described = description.model_dump()
    step = max(_FEWEST_ROWS_BETWEEN_DESCRIPTIONS, len(_as_json(described)))

    texts = []
    for row in range(flat.num_rows):
        packed: dict[str, object] = {}
        if row % step == 0:
            packed["dataset"] = described
        if ids and ids[row] in by_id:
            packed["tables"] = by_id[ids[row]]
        texts.append(_as_json(packed) if packed else "")
    data = pa.array(texts, pa.large_string())
    checks = checksums(flat.append_column(DATA, data), [*flat.column_names, DATA])
    return _with_long_column(flat, data, longest_cell).append_column(CHECK, checks)


def checksums(table: pa.Table, headings: Sequence[str]) -> pa.ChunkedArray:
    cells = ", ".join(_cell_sql(heading) for heading in headings if heading not in _UNCHECKED)
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        # The letter keeps a spreadsheet from taking it for a number.
        return connection.from_arrow(table).project(f"'c' || md5(concat_ws('|', {cells}))[:8]").to_arrow_table()[0]


def take_columns(cells: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Removes these columns from an imported table, and gives the data and the checksums."""
    data = pd.Series("", index=cells.index, dtype="str")
    for heading in list(cells):
        if heading.startswith(DATA):
            data += cells.pop(heading)
    checks = cells.pop(CHECK) if CHECK in cells else pd.Series("", index=cells.index, dtype="str")
    return data, checks


def _types_of(table: pa.Table) -> dict[str, str]:
    return {field.name: str(field.type) for field in table.schema}


def _rows_by_id(
    tables: Mapping[str, pa.Table], ids: set[str]
) -> tuple[dict[str, dict[str, list[PackedRow]]], dict[str, list[PackedRow]]]:
    """The rows of each answer, and the rest."""
    by_id: dict[str, dict[str, list[PackedRow]]] = {}
    shared: dict[str, list[PackedRow]] = {}
    for name, table in tables.items():
        for place, row in enumerate(table.to_pylist()):
            owner = by_id.setdefault(row["id"], {}) if row.get("id") in ids else shared
            owner.setdefault(name, []).append([place, *row.values()])
    return by_id, shared


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _cell_sql(heading: str) -> str:
    """The same for a cell in every format: 3 and 3.0, true and 1, a blank and a missing value."""
    text = f"{quote(heading)}::VARCHAR"
    number = f"coalesce(TRY_CAST({text} AS FLOAT), TRY_CAST({text} AS BOOLEAN)::FLOAT) + 0::FLOAT"
    return f"coalesce(({number})::VARCHAR, {text}, '')"


def _with_long_column(flat: pa.Table, data: pa.Array, longest_cell: int) -> pa.Table:
    """What is too long for one cell goes on in further columns."""
    longest = compute.max(compute.utf8_length(data)).as_py()
    for number, start in enumerate(range(0, longest, longest_cell), start=1):
        heading = DATA if number == 1 else f"{DATA}_{number}"
        flat = flat.append_column(heading, compute.utf8_slice_codeunits(data, start, start + longest_cell))
    return flat
