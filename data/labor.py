"""US earnings by occupation and sex: Bureau of Labor Statistics, Current Population Survey, table 39."""

from functools import cache
from pathlib import Path

import pandas as pd

CITATION = "US Bureau of Labor Statistics, Current Population Survey annual averages, table 39"
_FOLDER = Path(__file__).parent / "reference"


def years() -> list[str]:
    return sorted(path.stem.removeprefix("earnings-") for path in _FOLDER.glob("earnings-*.csv"))


@cache
def occupations(year: str) -> pd.DataFrame:
    """The detailed occupations, indexed by title. Pay that the Bureau suppressed is missing."""
    table = pd.read_csv(_FOLDER / f"earnings-{year}.csv")
    return table[table["level"] == "detailed"].set_index("occupation")
