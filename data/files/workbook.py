"""Excel workbooks."""

import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from evenhand.data.errors import UserError
from evenhand.data.files.table import Row, SeveralSheets, check_unpacked_size, header_score, text_of


def workbook_rows(
    path: Path, name: str, is_known: Callable[[str], bool], sheet: str | None, limit: int, notes: list[str]
) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(name, sum(part.file_size for part in archive.infolist()), limit)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in workbook.sheet_names:
            raise UserError(f"{name} has no sheet named {sheet}. It has: {', '.join(workbook.sheet_names)}.")
        sheets = {title: workbook.get_sheet_by_name(title) for title in ([sheet] if sheet else workbook.sheet_names)}
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"{name} is damaged, or is a zip archive and not an Excel workbook.") from error

    scores = {
        title: max(header_score([text_of(cell) for cell in row], is_known) for row in each.to_python(nrows=30))
        for title, each in sheets.items()
        if each.height
    }
    candidates = [title for title, score in scores.items() if score >= 2] or list(scores)
    if len(candidates) > 1:
        raise SeveralSheets(name, candidates)
    for title in candidates:
        if len(scores) > 1:
            # Which one holds the answers is only a guess from the headings.
            notes.append(
                f"Read the sheet “{title}”, and not: {', '.join(other for other in scores if other != title)}. "
                "Another can be chosen with --sheet."
            )
        rows = sheets[title].to_python(skip_empty_area=False)
        # A cell merged down a column stands for every row that it spans.
        for (top, left), (bottom, _) in sheets[title].merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                if left < len(row):
                    row[left] = rows[top][left]
        yield from ((number, [text_of(cell) for cell in row]) for number, row in enumerate(rows, 1))
