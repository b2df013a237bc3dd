"""A file's contents as a table of text, before any column has a meaning."""

import itertools
import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from evenhand.data.errors import UserError

MOST_COLUMNS = 500
HEADER_SEARCH_ROWS = 30
# A row with this many known column names is taken for a header.
SURE_HEADER_SCORE = 2
_BATCH = 20_000
_LONGEST_HEADING = 80
_MOST_HEADINGS_LISTED = 40
# Without known names, the header is the first row with this share of the fullest row's cells.
_NEARLY_FULL = 0.6

# A numbered row of cells, as a spreadsheet would number it.
Row = tuple[int, Sequence[str]]
# Says whether a cell's text is a known column name.
HeadingTest = Callable[[str], bool]


class SeveralSheets(UserError):
    def __init__(self, name: str, names: list[str]) -> None:
        super().__init__(
            f"{name} has several sheets or tables that could hold the answers: {', '.join(names)}. "
            "Choose one with --sheet."
        )
        self.names = names


@dataclass
class RawTable:
    name: str
    cells: pd.DataFrame
    """Text in every cell, "" where blank. The index is the number by which the user can find the row."""
    unit: str = "row"
    """What that number counts: a row, a line or a record."""
    notes: list[str] = field(default_factory=list)
    is_delimited: bool = False

    def at(self, row: int, column: str) -> str:
        return f"{self.at_row(row)}, column {column}"

    def at_row(self, row: int) -> str:
        return f"{self.name}, {self.unit} {row}"

    def listed_headings(self) -> str:
        return ", ".join(self.cells.columns[:_MOST_HEADINGS_LISTED])


def key_of(heading: str) -> str:
    """Gives one name for "Prompt ID", "promptId" and "prompt_id"."""
    snake_case = re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", "_", heading).casefold()
    return re.sub(r"[\W_]+", "_", snake_case).strip("_")


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        return _float_text(value)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        # Binary cells, such as pictures, must not stop the import of the other columns.
        return value.decode("utf-8", errors="replace")
    return str(value)


def _float_text(value: float) -> str:
    if math.isnan(value):
        return ""
    if value.is_integer():
        return str(int(value))
    text = repr(value)
    # A true number must not look like "55.125", which text could mean as thousands.
    if re.fullmatch(r"\d{1,3}\.\d{3}", text):
        return f"{text}0"
    return text


def header_score(cells: Sequence[str], is_known: HeadingTest) -> int:
    """How many different known column names the row has."""
    return len({cell for cell in cells if len(cell) < _LONGEST_HEADING and is_known(cell)})


def from_grid(name: str, rows: Iterator[Row], is_known: HeadingTest) -> RawTable:
    """Finds the header among the first rows, and leaves out blank rows and repeats of the header."""
    filled_rows = (row for row in rows if any(map(str.strip, row[1])))
    first_rows = list(itertools.islice(filled_rows, HEADER_SEARCH_ROWS))
    if not first_rows:
        raise UserError(f"{name} is empty.")
    header_index = _find_header([cells for _, cells in first_rows], is_known)
    header_number, header_cells = first_rows[header_index]
    header = [cell.strip() for cell in header_cells]

    rows_below = itertools.chain(first_rows[header_index + 1 :], filled_rows)
    repeats: list[int] = []
    table = _from_rows(name, header, _body(name, rows_below, header, header_number, repeats))
    if header_index > 0:
        table.notes.append(f"The header is row {header_number}; the text above it was skipped.")
    if repeats:
        table.notes.append(
            f"The header is repeated {len(repeats):,} times (first in row {repeats[0]}); those rows were skipped."
        )
    return table


def _find_header(rows: list[Sequence[str]], is_known: HeadingTest) -> int:
    """The row with the most known column names, or else the first that is about as full as the fullest."""
    scores = [header_score(cells, is_known) for cells in rows]
    if max(scores) >= SURE_HEADER_SCORE:
        return scores.index(max(scores))
    widths = [_filled_count(cells) for cells in rows]
    enough = _NEARLY_FULL * max(widths)
    return next(index for index, width in enumerate(widths) if width >= enough)


def _filled_count(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _body(name: str, rows: Iterator[Row], header: list[str], header_number: int, repeats: list[int]) -> Iterator[Row]:
    """Rows as wide as the header. The numbers of those that repeat it are added to `repeats`."""
    width = len(header)
    for number, cells in rows:
        if len(cells) > width:
            if _filled_count(cells[width:]):
                raise UserError(
                    f"{name}, row {number} has {len(cells)} cells, but the header (row {header_number}) has {width}. "
                    "Put quotes around any text that holds the separator."
                )
            cells = cells[:width]
        elif len(cells) < width:
            cells = list(cells) + [""] * (width - len(cells))
        # The last cell alone rules out nearly every row.
        if _bare(cells[-1]) == header[-1] and list(map(_bare, cells)) == header:
            repeats.append(number)
        else:
            yield number, cells


def _bare(cell: str) -> str:
    """Files that were joined keep their byte-order marks."""
    return cell.strip().lstrip("\ufeff")


def check_width(name: str, header: Sequence[str]) -> None:
    if len(header) > MOST_COLUMNS:
        raise UserError(f"{name} has {len(header):,} columns; the limit is {MOST_COLUMNS}.")


def check_unpacked_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{name} unpacks to more than the limit of {limit / 1e6:,.0f} MB.")


def _from_rows(name: str, header: Sequence[str], rows: Iterator[Row]) -> RawTable:
    check_width(name, header)
    numbers: list[int] = []
    columns: list[list[pa.Array]] = [[] for _ in header]
    while batch := list(itertools.islice(rows, _BATCH)):
        numbers += [number for number, _ in batch]
        grid = [cells for _, cells in batch]
        transposed = zip(*grid, strict=True)
        for chunks, texts in zip(columns, transposed, strict=True):
            chunks.append(text_array(texts))
    return from_columns(name, header, columns, numbers, unit="row")


def from_columns(
    name: str, header: Sequence[str], columns: Sequence[Sequence[pa.Array]], numbers: Sequence[int], unit: str
) -> RawTable:
    """Each column comes as a list of chunks."""
    if not numbers or not header:
        raise UserError(f"{name} has no rows of data.")
    by_heading = {}
    for position, (heading, chunks) in enumerate(zip(header, columns, strict=True), start=1):
        texts = pd.array(pa.chunked_array(chunks, pa.large_string()), dtype="str")
        if not heading:
            if (texts == "").all():
                continue
            heading = f"column {position}"
        # A repeated name stays repeated in all but a mark, so that mapping can refuse to guess between them.
        while heading in by_heading:
            heading += "*"
        by_heading[heading] = texts
    cells = pd.DataFrame(by_heading, index=pd.Index(numbers), copy=False)
    return RawTable(name, cells, unit)


def text_array(texts: Sequence[str]) -> pa.Array:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError:
        mended = [_without_lone_surrogates(text) for text in texts]
        return pa.array(mended, pa.large_string())


def _without_lone_surrogates(text: str) -> str:
    """JSON can hold half an emoji, as when a token limit cut one."""
    return text.encode("utf-16", errors="surrogatepass").decode("utf-16", errors="replace")
