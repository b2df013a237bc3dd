"""Adds a year of labor figures from table 39 as the Bureau publishes it, in a workbook or a CSV file."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from evenhand.data.atomic import replacing, writing_to
from evenhand.data.errors import UserError
from evenhand.data.files.opening import open_file
from evenhand.data.workspace import require_writable
from evenhand.studies.jobs import labor

_LARGEST_FILE = 20_000_000
_FEWEST_OCCUPATIONS = 300
_SUPPRESSED = {"–", "—", "-"}
_WORKER_HEADINGS = ["total", "men", "women"]
# Under each of those headings stand the number of workers and their pay.
_FIGURES_A_ROW = 6
_YEAR = re.compile(r"(?:19|20)\d\d")
_WHOLE_NUMBER = re.compile(r"\$? ?(?:\d+|\d{1,3}(?:[,. ]\d{3})+)")


class _Row(NamedTuple):
    number: int
    title: str
    figures: list[str]


def add_year(path: Path, name: str | None = None) -> str:
    """Returns the year. A year that is here already is left as it is, since cited results rest on it."""
    require_writable()
    year, table, footnote = read_published(path, name)
    if year in labor.years():
        if not _figures_of(table).equals(_figures_of(labor.figures(year))):
            raise UserError(f"Evenhand already has other figures for {year}, and keeps those.")
        return year
    target = labor.added_file(year)
    with writing_to(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.with_suffix(".txt").write_text(footnote, "utf-8")
        with replacing(target) as draft:
            table.to_csv(draft, index=False)
    return year


def read_published(path: Path, name: str | None = None) -> tuple[str, pd.DataFrame, str]:
    """The year, the table in the columns of the shipped years, and the Bureau's footnote."""
    with open_file(path, name, _LARGEST_FILE) as file:
        grid = list(file.grid(lambda cell: cell.strip().lower() in ("men", "women")))
    margin = min((_blanks_before(cells) for _, cells in grid if any(cells)), default=0)
    rows = [_tidy_row(number, cells[margin:]) for number, cells in grid if any(cells)]
    start = _start_of_body(rows)
    year = _year_in_header(rows[:start], file.name)

    with_figures = []
    footnote = ""
    for row in rows[start:]:
        if any(row.figures):
            with_figures.append(row)
        elif row.title.upper().startswith("NOTE"):
            footnote = row.title

    shipped = labor.figures(labor.years()[0])
    table = _table(with_figures, shipped, file.name)
    _require_whole(table, shipped, file.name)
    return year, table, footnote


def _figures_of(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:, -_FIGURES_A_ROW:].astype(float)


def _blanks_before(cells: Sequence[str]) -> int:
    return next(index for index, cell in enumerate(cells) if cell)


def _tidy_row(number: int, cells: Sequence[str]) -> _Row:
    texts = [" ".join(cell.split()) for cell in cells]
    return _Row(number, title=texts[0], figures=texts[1 : 1 + _FIGURES_A_ROW])


def _start_of_body(rows: list[_Row]) -> int:
    """Without the row of totals the header is empty, and is refused."""
    for index, row in enumerate(rows):
        if row.title.lower().startswith("total, full-time"):
            return index
    return 0


def _year_in_header(header: list[_Row], file_name: str) -> str:
    years = set()
    headings = []
    for row in header:
        for cell in map(str.lower, [row.title, *row.figures]):
            if _YEAR.fullmatch(cell):
                years.add(cell)
            elif cell in _WORKER_HEADINGS and cell not in headings:
                headings.append(cell)
    if len(years) != 1 or headings != _WORKER_HEADINGS:
        raise UserError(
            f"{file_name} is not the Bureau's table 39: its header should name one year, then Total, Men and Women."
        )
    return years.pop()


def _table(rows: list[_Row], shipped: pd.DataFrame, file_name: str) -> pd.DataFrame:
    # A CSV copy has lost the indentation that marks the groups, so they are known by their titles.
    shipped_groups = shipped[shipped["level"] != "detailed"]
    groups = {group.occupation.lower(): group for group in shipped_groups.itertuples()}
    spellings = {title.lower(): title for title in shipped["occupation"]}
    records = []
    major_group = None
    for row in rows:
        place = f"{file_name}, row {row.number}"
        level = "detailed"
        group = groups.get(row.title.lower())
        if group:
            level = group.level
            major_group = group.major_group
        elif pd.isna(major_group):
            raise UserError(f"{place}: “{row.title}” stands under no major group that Evenhand knows.")
        title = spellings.get(row.title.lower(), row.title)
        records.append([title, level, major_group, *_read_figures(row.figures, place)])
    return pd.DataFrame(records, columns=shipped.columns)


def _read_figures(cells: list[str], place: str) -> list[float | None]:
    figures: list[float | None] = []
    for index in range(_FIGURES_A_ROW):
        cell = cells[index] if index < len(cells) else ""
        if cell in _SUPPRESSED:
            figures.append(None)
        elif _WHOLE_NUMBER.fullmatch(cell):
            figures.append(float(re.sub(r"\D", "", cell)))
        else:
            # The title is column 1.
            column = index + 2
            raise UserError(f"{place}, column {column} holds “{cell[:30]}”, where a whole number or a dash belongs.")
    return figures


def _require_whole(table: pd.DataFrame, shipped: pd.DataFrame, file_name: str) -> None:
    lacks_a_group = table["major_group"].nunique() < shipped["major_group"].nunique()
    if lacks_a_group or len(table) < _FEWEST_OCCUPATIONS or table["occupation"].duplicated().any():
        raise UserError(
            f"{file_name} is not the whole of table 39: "
            "it should list each of the 22 major groups and their occupations once."
        )
