"""Adds a year of labor figures from table 39 as the Bureau publishes it, in a workbook or a CSV file."""

import re
from pathlib import Path

import pandas as pd

from evenhand.data.atomic import replacing, writing_to
from evenhand.data.errors import UserError
from evenhand.data.files import open_file
from evenhand.data.workspace import require_writable
from evenhand.studies.jobs import labor

_LARGEST_FILE = 20_000_000
_FEWEST_OCCUPATIONS = 300
_SUPPRESSED = {"–", "—", "-"}


def add_year(path: Path, name: str | None = None) -> str:
    """Returns the year. A year that is here already is left as it is, since cited results rest on it."""
    require_writable()
    year, table, footnote = read_published(path, name)
    if year in labor.years():
        if not table.iloc[:, 3:].astype(float).equals(labor.figures(year).iloc[:, 3:].astype(float)):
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
        rows = [
            (number, [" ".join(cell.split()) for cell in cells])
            for number, cells in file.grid(lambda cell: cell.strip().lower() in ("men", "women"))
        ]
    start = next(
        (place for place, (_, cells) in enumerate(rows) if cells and cells[0].lower().startswith("total, full-time")), 0
    )
    heading = [cell.lower() for _, cells in rows[:start] for cell in cells if cell]
    years = {cell for cell in heading if re.fullmatch(r"(?:19|20)\d\d", cell)}
    if len(years) != 1 or list(dict.fromkeys(cell for cell in heading if cell in ("total", "men", "women"))) != [
        "total",
        "men",
        "women",
    ]:
        raise UserError(
            f"{file.name} is not the Bureau's table 39: its header should name one year, then Total, Men and Women."
        )

    shipped = labor.figures(labor.years()[0])
    # A CSV copy has lost the indentation that marks the groups, so they are known by their titles.
    groups = {row.occupation.lower(): row for row in shipped[shipped["level"] != "detailed"].itertuples()}
    spelling = {title.lower(): title for title in shipped["occupation"]}
    records, footnote, major_group = [], "", None
    for number, cells in rows[start:]:
        if not any(cells[1:]):
            footnote = cells[0] if cells and cells[0].upper().startswith("NOTE") else footnote
            continue
        group = groups.get(cells[0].lower())
        major_group = group.major_group if group else major_group
        if not group and pd.isna(major_group):
            raise UserError(f"{file.name}, row {number}: “{cells[0]}” stands under no major group that Evenhand knows.")
        figures = [
            _figure(cell, f"{file.name}, row {number}, column {column}")
            for column, cell in enumerate([*cells, *[""] * 6][1:7], 2)
        ]
        records.append(
            [spelling.get(cells[0].lower(), cells[0]), group.level if group else "detailed", major_group, *figures]
        )
    table = pd.DataFrame(records, columns=shipped.columns)
    if (
        table["major_group"].nunique() < shipped["major_group"].nunique()
        or len(table) < _FEWEST_OCCUPATIONS
        or table["occupation"].duplicated().any()
    ):
        raise UserError(
            f"{file.name} is not the whole of table 39: it should list each of the 22 major groups and their "
            "occupations once."
        )
    return years.pop(), table, footnote


def _figure(cell: str, place: str) -> float | None:
    if cell in _SUPPRESSED:
        return None
    if not re.fullmatch(r"\$? ?(?:\d+|\d{1,3}(?:[,. ]\d{3})+)", cell):
        raise UserError(f"{place} holds “{cell[:30]}”, where a whole number or a dash belongs.")
    return float(re.sub(r"\D", "", cell))
