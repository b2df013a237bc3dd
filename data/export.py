"""Writes a table to a file that other programs open."""

import io
import json
import math
import re
import tempfile
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from evenhand.data.errors import UserError
from evenhand.data.formats import as_csv

EXCEL_ROWS = 1_048_575
EXCEL_CELL = 32_767
_BATCH = 20_000
_COLUMN_WIDTH = 16
_WIDE_COLUMNS = {"prompt_text": 60, "response": 60}


def _rows(table: pa.Table) -> Iterator[dict[str, Any]]:
    for batch in table.to_batches(_BATCH):
        yield from batch.to_pylist()


def _write_csv(table: pa.Table, path: Path) -> None:
    # The byte-order mark makes Excel read the file as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for index, batch in enumerate(table.to_batches(_BATCH)):
            frame = batch.to_pandas(integer_object_nulls=True)
            file.write(as_csv(frame, header=index == 0))


def _write_jsonl(table: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in _rows(table):
            file.write(json.dumps(row, ensure_ascii=False, default=str) + "\n")


def _write_xlsx(table: pa.Table, path: Path) -> None:
    from xlsxwriter.exceptions import FileCreateError, FileSizeError

    if table.num_rows > EXCEL_ROWS:
        raise UserError(
            f"Excel holds {EXCEL_ROWS:,} rows, and this has {table.num_rows:,}. Export as .parquet or .csv."
        )
    # In memory, since the library leaves its archive open when a write fails, and closing that would fail again.
    content = io.BytesIO()
    with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as scratch:
        try:
            _fill_workbook(table, content, scratch)
        except FileCreateError as error:
            cause: OSError = error.args[0]
            # This closes the archive now, while its memory is still there.
            traceback.clear_frames(cause.__traceback__)
            raise cause from None
        except FileSizeError as error:
            raise UserError("This is too large for an Excel file. Export as .parquet or .csv.") from error
    path.write_bytes(content.getbuffer())


def _fill_workbook(table: pa.Table, content: io.BytesIO, scratch: str) -> None:
    import xlsxwriter

    title = "responses" if "response" in table.column_names else "figures"
    with xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": scratch}) as workbook:
        sheet = workbook.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(table.column_names):
            sheet.set_column(column, column, width=_WIDE_COLUMNS.get(name, _COLUMN_WIDTH))
        bold = workbook.add_format({"bold": True})
        sheet.write_row(0, 0, table.column_names, bold)
        for row, cells in enumerate(_rows(table), start=1):
            for column, (name, value) in enumerate(cells.items()):
                if isinstance(value, int | float) and math.isfinite(value):
                    sheet.write_number(row, column, value)
                elif value:
                    _write_text(sheet, row, column, name, str(value))


def _write_text(sheet: Any, row: int, column: int, name: str, text: str) -> None:
    """Always as text, so that an answer which starts with "=" is no formula."""
    # Excel counts in UTF-16, where an emoji is two characters.
    length = len(text.encode("utf-16-le")) // 2
    if length > EXCEL_CELL:
        raise UserError(
            f"Row {row + 1}, column {name}, has more than the {EXCEL_CELL:,} characters of an Excel cell. "
            "Export as .parquet or .csv."
        )
    if re.fullmatch(r"<r>.*</r>", text, re.DOTALL):
        # The library would take this for its own markup.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_jsonl,
    ".parquet": parquet.write_table,
}
