"""Reads a column of dates, however they are written, without guessing between day and month."""

import pandas as pd

_EXCEL_EPOCH = "1899-12-30"
_YEAR_FIRST = r"\d{4}[-/]\d\d?[-/]\d.*"
_YEAR_LAST = r"^(\d\d?)[./-](\d\d?)[./-]\d{4}"
_NAMED_MONTH = r"(?:\d\d?[ -][A-Za-z]{3,9}\.?|[A-Za-z]{3,9}\.? \d\d?),?[ -]\d{4}.*"
_UNIX_SECONDS = r"1\d{9}"
_EXCEL_DAYS = r"[45]\d{4}(?:\.\d+)?"


def read_dates(cells: pd.Series) -> pd.Series:
    """Times in UTC. Missing where a cell is no date, and for 01/02/2024 unless another cell shows the order."""
    codes, distinct = pd.factorize(cells.str.strip())
    texts = pd.Series(distinct)
    seconds = pd.to_numeric(_matching(texts, _UNIX_SECONDS))
    days = pd.to_numeric(_matching(texts, _EXCEL_DAYS))
    readings = [
        pd.to_datetime(_matching(texts, _YEAR_FIRST), format="ISO8601", utc=True, errors="coerce"),
        _read_year_last(texts),
        pd.to_datetime(_matching(texts, _NAMED_MONTH), format="mixed", utc=True, errors="coerce"),
        pd.to_datetime(seconds, unit="s", utc=True),
        pd.to_datetime(days, unit="D", origin=_EXCEL_EPOCH, utc=True),
    ]
    times = readings[0].dt.as_unit("us")
    for reading in readings[1:]:
        times = times.fillna(reading.dt.as_unit("us"))
    naive_times = times.dt.tz_localize(None).to_numpy()
    return pd.Series(naive_times[codes], index=cells.index)


def _matching(texts: pd.Series, pattern: str) -> pd.Series:
    return texts.where(texts.str.fullmatch(pattern))


def _read_year_last(texts: pd.Series) -> pd.Series:
    """A number above 12 anywhere in the column shows which of the two is the day."""
    numbers = texts.str.extract(_YEAR_LAST).astype(float)
    first = numbers[0]
    second = numbers[1]
    is_day_first = bool((first > 12).any())
    is_month_first = bool((second > 12).any())
    is_order_known = is_day_first != is_month_first
    is_certain = first.notna() if is_order_known else first == second
    return pd.to_datetime(texts.where(is_certain), format="mixed", dayfirst=is_day_first, utc=True, errors="coerce")
