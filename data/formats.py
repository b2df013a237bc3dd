"""Writes a table as aligned text, CSV or JSON, so that text from a model stays text wherever it lands."""

import io
import json
from typing import TextIO

import pandas as pd

from evenhand.data.terminal import printable

# Text that has apostrophes before a formula gets one more, so that the guard can be taken back exactly.
_FORMULA = r"'*(?:\s*[=+\-@]|[\t\r])"
_WIDEST_CELL = 100


def write_table(table: pd.DataFrame, form: str, out: TextIO) -> None:
    if isinstance(out, io.TextIOWrapper):
        # Whatever the platform's own encoding, as a redirect on Windows would otherwise fail on a model's text.
        out.reconfigure(encoding="utf-8", newline="")
    out.write({"table": as_text, "csv": as_csv, "json": as_json}[form](table))


def as_csv(table: pd.DataFrame, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if table.columns.empty:
        return ""
    texts = table.select_dtypes(include=["str", "object"])
    safe = {column: texts[column].astype("str").str.replace(f"^({_FORMULA})", r"'\1", regex=True) for column in texts}
    # With this line ending, a lone carriage return inside a cell gets its quotes too.
    return str(table.assign(**safe).to_csv(index=False, header=header, lineterminator="\r\n"))


def without_csv_guard(texts: pd.Series) -> pd.Series:
    """Takes back the apostrophes of `as_csv`."""
    return texts.str.replace(f"^'({_FORMULA})", r"\1", regex=True)


def as_json(table: pd.DataFrame) -> str:
    """A list of row objects, unrounded, with null for what is missing."""
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return json.dumps(rows, ensure_ascii=False, allow_nan=False, default=lambda moment: f"{moment.isoformat()}Z") + "\n"


def as_text(table: pd.DataFrame) -> str:
    columns = []
    for name in table:
        cells = [name, *map(_cell, table[name].tolist())]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if table[name].dtype.kind in "if" else cell.ljust(width) for cell in cells])
    return "".join("  ".join(cells).rstrip() + "\n" for cells in zip(*columns, strict=True))


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    text = printable(str(value))
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"
