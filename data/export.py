"""Writes a table to a file that other programs open."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from evenhand.data.errors import UserError
from evenhand.data.formats import as_csv

_BATCH = 20_000
EXCEL_ROWS, EXCEL_CELL = 1_048_575, 32_767


def _frames(table: pa.Table) -> Iterator[pd.DataFrame]:
    for batch in table.to_batches(_BATCH):
        yield batch.to_pandas(integer_object_nulls=True)


def _csv(table: pa.Table, path: Path) -> None:
    # The byte-order mark makes Excel read the file as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for place, frame in enumerate(_frames(table)):
            file.write(as_csv(frame, header=place == 0))


def _jsonl(table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in table.to_batches(_BATCH):
            file.writelines(json.dumps(row, ensure_ascii=False, default=str) + "\n" for row in batch.to_pylist())


def _xlsx(table: pa.Table, path: Path) -> None:
    import xlsxwriter

    if table.num_rows > EXCEL_ROWS:
        raise UserError(
            f"Excel holds {EXCEL_ROWS:,} rows, and this has {table.num_rows:,}. Export as .parquet or .csv."
        )
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet("responses" if "response" in table.column_names else "figures")
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(table.column_names):
            sheet.set_column(column, column, 60 if name in ("prompt_text", "response") else 16)
        sheet.write_row(0, 0, table.column_names, workbook.add_format({"bold": True}))
        rows = (row for batch in table.to_batches(_BATCH) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            for column, (name, value) in enumerate(row.items()):
                if isinstance(value, int | float):
                    sheet.write_number(number, column, value)
                elif value:
                    _write_text(sheet, number, column, name, str(value))


def _write_text(sheet: Any, number: int, column: int, name: str, text: str) -> None:
    """Always as text, so that an answer which starts with "=" is no formula."""
    if len(text.encode("utf-16-le")) > 2 * EXCEL_CELL:
        raise UserError(
            f"Row {number + 1}, column {name}, has more than the {EXCEL_CELL:,} characters of an Excel cell. Export "
            "as .parquet or .csv."
        )
    if re.fullmatch(r"<r>.*</r>", text, re.DOTALL):
        # The library would take this for its own markup.
        sheet.write_rich_string(number, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(number, column, text)


WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".csv": _csv,
    ".xlsx": _xlsx,
    ".jsonl": _jsonl,
    ".parquet": parquet.write_table,
}
