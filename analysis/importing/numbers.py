"""Reads a column of numbers. Whether a point or a comma marks decimals or thousands is told from the whole column."""

import numpy as np
import pandas as pd

from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable

# Spaces, apostrophes (a spreadsheet's, or the Swiss 1'200), a percent sign, and the "/5" of "4/5".
_AROUND_NUMBER = r"\s|['’]|%$|/\s*\d+\s*$"
_WITH_COMMA = r"[-+]?[\d.]*,[\d,.]*"
_WITH_POINT = r"[-+]?\d*\.\d+"
# Also as in India: 1,20,000.
_COMMA_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d+)?"
_POINT_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:\.\d{3})+"
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_UNMARKED = r"[-+]?\d+"
# Beside a number this large, "1.200" is a thousand and more.
_NEAR_A_THOUSAND = 100


def read_scores(table: RawTable, heading: str) -> pd.Series:
    """Missing where a cell holds no number. Of "4/5" it takes the 4."""
    cells = _bare(table, heading)
    has_decimal_comma = cells.str.fullmatch(_WITH_COMMA) & ~cells.str.fullmatch(_COMMA_THOUSANDS)
    if has_decimal_comma.any():
        has_decimal_point = cells.str.fullmatch(_WITH_POINT) & ~cells.str.fullmatch(_POINT_THOUSANDS)
        if has_decimal_point.any():
            place = table.at(has_decimal_point.idxmax(), heading)
            raise UserError(f"{place} has a decimal point where other rows have a comma. Use one or the other.")
        return _values(cells, decimal_mark=",")
    return _values(cells, _decimal_mark_by_size(cells))


def read_counts(table: RawTable, headings: list[str]) -> pd.DataFrame:
    """A column for each heading. A count is whole, so three digits after a point or a comma are thousands."""
    cells = pd.DataFrame({heading: _bare(table, heading) for heading in headings})
    _refuse_thousands_in_doubt(table, cells)
    every_cell = cells.stack()
    # As in "1200.000", which shows that the file's other points are decimal too.
    has_three_decimals = every_cell.str.fullmatch(r"(?:0|\d{4,})\.000").any()
    counts = {}
    for heading in headings:
        column = cells[heading]
        has_point_thousands = column.str.fullmatch(rf"{_POINT_THOUSANDS}(?:,0+)?") & (not has_three_decimals)
        has_decimal_comma = column.str.fullmatch(r"\d+,0{1,2}")
        is_continental = has_point_thousands | has_decimal_comma
        is_english = column.str.fullmatch(_COMMA_THOUSANDS) | ~column.str.contains(",")
        english = _values(column.where(is_english), decimal_mark=".")
        counts[heading] = _values(column, decimal_mark=",").where(is_continental, english)
        _require_whole(table, heading, counts[heading])
    return pd.DataFrame(counts)


def _bare(table: RawTable, heading: str) -> pd.Series:
    cells = table.cells[heading].str.normalize("NFKC")
    cells = cells.str.replace("−", "-")
    return cells.str.replace(_AROUND_NUMBER, "", regex=True)


def _decimal_mark_by_size(cells: pd.Series) -> str:
    """Where every mark has three digits after it, the numbers without one show what it means."""
    marked = cells[cells.str.contains(r"\d[.,]\d")]
    unmarked = pd.to_numeric(cells[cells.str.fullmatch(_UNMARKED)]).abs()
    has_large = (unmarked >= _NEAR_A_THOUSAND).any()
    if marked.str.fullmatch(_POINT_THOUSANDS).all() and (has_large or not marked.str.fullmatch(_EITHER).all()):
        return ","
    is_in_doubt = marked.str.fullmatch(_EITHER).all() and marked.str.contains(",").all()
    if is_in_doubt and not unmarked.empty and not has_large:
        return ","
    return "."


def _values(cells: pd.Series, decimal_mark: str) -> pd.Series:
    thousands_mark = "." if decimal_mark == "," else ","
    cells = cells.str.replace(thousands_mark, "").str.replace(decimal_mark, ".")
    values = pd.to_numeric(cells, errors="coerce").astype(float)
    return values.where(np.isfinite(values))


def _refuse_thousands_in_doubt(table: RawTable, cells: pd.DataFrame) -> None:
    """A program that writes three decimals gives "5.000" for 5."""
    if not cells.stack().str.fullmatch(r"[1-9]\d{0,2}\.000").all():
        return
    written = cells.iloc[0, 0]
    whole = written.removesuffix(".000")
    place = table.at(cells.index[0], cells.columns[0])
    raise UserError(f"{place} is {written}, which could be {whole} or {whole}000. Write the counts without points.")


def _require_whole(table: RawTable, heading: str, counts: pd.Series) -> None:
    is_wrong = (counts != np.floor(counts)) | (counts < 0)
    if is_wrong.any():
        row = is_wrong.idxmax()
        written = table.cells[heading][row].strip()[:40]
        shown = f"“{written}”" if written else "blank"
        raise UserError(f"{table.at(row, heading)} is {shown}, and a count must be a whole number.")
