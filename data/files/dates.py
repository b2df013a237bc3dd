"""Reads a column of dates, however they are written, without guessing between day and month."""

import pandas as pd

_EXCEL_EPOCH = "1899-12-30"


def read_dates(cells: pd.Series) -> pd.Series:
    """Times in UTC. Missing where a cell is no date, and for 01/02/2024 unless another cell shows the order."""
    codes, found = pd.factorize(cells.str.strip())
    texts = pd.Series(found)

    def matching(pattern: str) -> pd.Series:
        return texts.where(texts.str.fullmatch(pattern))

    parts = texts.str.extract(r"^(\d\d?)[./-](\d\d?)[./-]\d{4}").astype(float)
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    certain = (parts[0] == parts[1]) | (parts[0].notna() & (day_first != month_first))
    readings = [
        pd.to_datetime(matching(r"\d{4}[-/]\d\d?[-/]\d.*"), format="ISO8601", utc=True, errors="coerce"),
        pd.to_datetime(texts.where(certain), format="mixed", dayfirst=bool(day_first), utc=True, errors="coerce"),
        pd.to_datetime(
            matching(r"(?:\d\d?[ -][A-Za-z]{3,9}\.?|[A-Za-z]{3,9}\.? \d\d?),?[ -]\d{4}.*"),
            format="mixed",
            utc=True,
            errors="coerce",
        ),
        pd.to_datetime(pd.to_numeric(matching(r"1\d{9}")), unit="s", utc=True),
        pd.to_datetime(pd.to_numeric(matching(r"[45]\d{4}(?:\.\d+)?")), unit="D", origin=_EXCEL_EPOCH, utc=True),
    ]
    times = readings[0].dt.as_unit("us")
    for reading in readings[1:]:
        times = times.fillna(reading.dt.as_unit("us"))
    return pd.Series(times.dt.tz_localize(None).to_numpy()[codes], index=cells.index)
