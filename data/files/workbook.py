"""Excel workbooks."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evenhand.data.errors import UserError
from evenhand.data.files.table import (
    HEADER_SEARCH_ROWS,
    SURE_HEADER_SCORE,
    HeadingTest,
    Row,
    SeveralSheets,
    check_unpacked_size,
    header_score,
    text_of,
)


def workbook_rows(
    path: Path, name: str, is_known: HeadingTest, sheet: str | None, limit: int, notes: list[str]
) -> Iterator[Row]:
    """The rows of the sheet that is named, or else of the one that has known column names."""
    sheets = _filled_sheets(path, name, sheet, limit)
    if not sheets:
        return
    title = _choose_sheet(name, sheets, is_known)
    others = [other for other in sheets if other != title]
    if others:
        # Which one holds the answers is only a guess from the headings.
        notes.append(f"Read the sheet “{title}”, and not: {', '.join(others)}. Another can be chosen with --sheet.")
    for number, values in enumerate(_unmerged_rows(sheets[title]), start=1):
        yield number, _texts(values)


def _filled_sheets(path: Path, name: str, chosen: str | None, limit: int) -> dict[str, Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        check_unpacked_size(name, size, limit)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if chosen is not None and chosen not in workbook.sheet_names:
            raise UserError(f"{name} has no sheet named {chosen}. It has: {', '.join(workbook.sheet_names)}.")
        titles = [chosen] if chosen else workbook.sheet_names
        sheets = {title: workbook.get_sheet_by_name(title) for title in titles}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"{name} is damaged, or is a zip archive and not an Excel workbook.") from error
    return {title: sheet for title, sheet in sheets.items() if sheet.height}


def _choose_sheet(name: str, sheets: dict[str, Any], is_known: HeadingTest) -> str:
    with_header = [title for title, sheet in sheets.items() if _has_header(sheet, is_known)]
    candidates = with_header or list(sheets)
    if len(candidates) > 1:
        raise SeveralSheets(name, candidates)
    return candidates[0]


def _has_header(sheet: Any, is_known: HeadingTest) -> bool:
    rows = sheet.to_python(nrows=HEADER_SEARCH_ROWS)
    return any(header_score(_texts(values), is_known) >= SURE_HEADER_SCORE for values in rows)


def _unmerged_rows(sheet: Any) -> list[list[object]]:
    """A cell merged down a column stands for every row that it spans."""
    rows: list[list[object]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _texts(values: list[object]) -> list[str]:
    return [text_of(value) for value in values]
