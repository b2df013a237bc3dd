"""Writes a table as aligned text, CSV or JSON, so that text from a model stays text wherever it lands."""

import io
import json
from collections.abc import Callable
from datetime import datetime
from typing import Any, TextIO

import pandas as pd

from evenhand.data.terminal import printable

# Text that has apostrophes before a formula gets one more, so that the guard can be taken back exactly.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
_WIDEST_CELL = 100


def write_table(table: pd.DataFrame, form: str, out: TextIO) -> None:
    if isinstance(out, io.TextIOWrapper):
        # Whatever the platform's own encoding, as a redirect on Windows would otherwise fail on a model's text.
        out.reconfigure(encoding="utf-8", newline="")
    formatters: dict[str, Callable[[pd.DataFrame], str]] = {"table": as_text, "csv": as_csv, "json": as_json}
    out.write(formatters[form](table))


def as_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if table.columns.empty:
        return ""
    texts = table.select_dtypes(include=["str", "object"])
    guarded = {column: _with_csv_guard(texts[column]) for column in texts}
    # With this line ending, a lone carriage return inside a cell gets its quotes too.
    return str(table.assign(**guarded).to_csv(index=False, header=header, lineterminator="\r\n"))


def _with_csv_guard(texts: pd.Series) -> pd.Series:
    return texts.astype("str").str.replace(f"^({_FORMULA})", r"'\1", regex=True)


def without_csv_guard(texts: pd.Series) -> pd.Series:
    """Takes back the apostrophes of `as_csv`."""
    return texts.str.replace(f"^'({_FORMULA})", r"\1", regex=True)


def as_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A dict for each row, with None for what is missing."""
    with_nones = table.astype(object).where(table.notna(), None)
    return list(with_nones.to_dict("records"))


def as_json(table: pd.DataFrame) -> str:
    """A list of row objects, unrounded, with null for what is missing."""
    return json.dumps(as_records(table), ensure_ascii=False, allow_nan=False, default=_utc_text) + "\n"


def _utc_text(moment: datetime) -> str:
    return f"{moment.isoformat()}Z"


def as_text(table: pd.DataFrame) -> str:
    """One line a row. `DataFrame.to_string` would align text to the right."""
    if table.columns.empty:
        return ""
    columns = [_aligned(table[name]) for name in table]
    lines = columns[0].str.cat(columns[1:], sep="  ").str.rstrip()
    return "\n".join(lines.tolist()) + "\n"


def _aligned(column: pd.Series) -> pd.Series:
    """The heading and the cells, all of one width."""
    texts = [_cell_text(value) for value in column.tolist()]
    cells = pd.Series([column.name, *texts], dtype="str")
    width = cells.str.len().max()
    is_numeric = column.dtype.kind in "if"
    return cells.str.rjust(width) if is_numeric else cells.str.ljust(width)


def _cell_text(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    text = printable(str(value))
    if len(text) > _WIDEST_CELL:
        return text[: _WIDEST_CELL - 1] + "…"
    return text
