"""A file's contents as a table of text, before any column has a meaning."""

import itertools
import json
import math
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.data.dataset import Meta
from evenhand.data.errors import UserError

MOST_COLUMNS = 500
MOST_ROWS = 10_000_000
HEADER_SEARCH_ROWS = 30
# A row with this many known column names is taken for a header.
SURE_HEADER_SCORE = 2
_BATCH = 5_000
_LONGEST_HEADING = 80
_MOST_HEADINGS_LISTED = 40
# Without known names, the header is the first row with this share of the fullest row's cells.
_NEARLY_FULL = 0.6
# The columns that say where an answer stood: in which of several files, in which of several columns, and in which row.
FILE = "file"
COLUMN = "column"
ROW = "row"

# A numbered row of cells, as a spreadsheet would number it.
Row = tuple[int, Sequence[str]]
# Says whether a cell's text is a known column name.
HeadingTest = Callable[[str], bool]
T = TypeVar("T")


class SeveralSheets(UserError):
    def __init__(self, name: str, names: list[str]) -> None:
        super().__init__(
            f"{name} has several sheets or tables that could hold the answers: {', '.join(names)}. "
            "Choose one with --sheet."
        )
        self.names = names


class NoRows(UserError):
    """Among other files, this one can be passed over."""


@dataclass
class RawTable:
    name: str
    cells: pd.DataFrame
    """Text in every cell, "" where blank. The index is the number by which the user can find the row."""
    unit: str = "row"
    """What that number counts: a row, a line or a record."""
    notes: list[str] = field(default_factory=list)
    is_delimited: bool = False
    is_encoding_guessed: bool = False
    sheets: list[str] = field(default_factory=list)
    """The sheet that was read, and then the file's others."""
    error_rows: dict[str, pd.Index] = field(default_factory=dict)
    """By heading, the rows whose cell is blank because it held an error such as #N/A."""
    exported_from: list[Meta] = field(default_factory=list)
    """The datasets that it was exported from, if it says so."""
    origins: pd.DataFrame | None = None
    """The `file`, `unit` and `number` of each row, where the index no longer tells the user where it is."""
    file_headings: dict[str, set[str]] = field(default_factory=dict)
    """For a table of several files, the columns that each has."""
    unread_files: list[str] = field(default_factory=list)
    """Those that the user left out by name."""
    extracted: frozenset[str] = frozenset()
    """The columns that were taken out of others by a pattern."""
    used: set[str] = field(default_factory=set)
    """The columns from which others were made."""
    is_requests: bool = False
    """That it is the input of a batch, with questions and no answers."""
    written_headings: Sequence[str] = ()
    """Those that the user knows, where `cells` has since lost or gained columns."""

    def at(self, row: int, column: str) -> str:
        return f"{self.at_row(row)}, column {column}"

    def at_row(self, row: int) -> str:
        if self.origins is None:
            return f"{self.name}, {self.unit} {row}"
        file, unit, number = self.origins.loc[row]
        return f"{file}, {unit} {number}"

    def row_origins(self) -> pd.DataFrame:
        index = self.cells.index
        if self.origins is None:
            return pd.DataFrame({"file": self.name, "unit": self.unit, "number": index}, index=index)
        return self.origins.loc[index]

    def listed_headings(self) -> str:
        headings = self.written_headings or list(self.cells)
        return ", ".join(headings[:_MOST_HEADINGS_LISTED])


def key_of(heading: str) -> str:
    """Gives one name for "Prompt ID", "promptId" and "prompt_id"."""
    snake_case = re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", "_", heading).casefold()
    return re.sub(r"[\W_]+", "_", snake_case).strip("_")


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float | Decimal):
        return _float_text(float(value))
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
        raise NoRows(f"{name} is empty.")
    header_index = _find_header([cells for _, cells in first_rows], is_known)
    header_number, header_cells = first_rows[header_index]
    header = [cell.strip() for cell in header_cells]
    _refuse_data_above(name, first_rows, header_index, is_known)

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


def _refuse_data_above(name: str, rows: list[Row], header_index: int, is_known: HeadingTest) -> None:
    """What stands above the header is skipped as a title, so it must not be an earlier batch of answers."""
    header_number, header = rows[header_index]
    above = rows[:header_index]
    names = _names_in(header)
    for number, cells in above[:-1]:
        if header_score(cells, is_known) >= SURE_HEADER_SCORE and _names_in(cells) & names:
            raise _second_header(name, header_number, number)

    values_below: set[tuple[int, str]] = set()
    for _, cells in rows[header_index + 1 :]:
        values_below.update(pair for pair in enumerate(cells) if pair[1].strip())
    like_data = []
    for number, cells in above:
        is_full = _filled_count(cells) >= max(2, _NEARLY_FULL * len(names))
        if is_full and values_below.intersection(enumerate(cells)):
            like_data.append(number)
    if len(like_data) > 1:
        raise UserError(
            f"{name}, row {like_data[0]}, looks like data, but stands above the header (row {header_number}). "
            "Put one header above all the rows."
        )


def _names_in(cells: Sequence[str]) -> set[str]:
    return {_folded(cell) for cell in cells} - {""}


def _second_header(name: str, number: int, first_number: int) -> UserError:
    return UserError(
        f"{name}, row {number}, is a second header, with other columns than the first (row {first_number}). "
        "Give all the rows one header, or import the parts as files of their own and merge them."
    )


def _filled_count(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _body(name: str, rows: Iterator[Row], header: list[str], header_number: int, repeats: list[int]) -> Iterator[Row]:
    """Rows as wide as the header. The numbers of those that repeat it are added to `repeats`."""
    width = len(header)
    folded_header = [_folded(cell) for cell in header]
    names = _names_in(header)
    for number, cells in rows:
        if len(cells) < width:
            cells = [*cells, *itertools.repeat("", width - len(cells))]
        if _is_like_header(cells, names):
            if [_folded(cell) for cell in cells[:width]] != folded_header or _filled_count(cells[width:]):
                raise _second_header(name, number, header_number)
            repeats.append(number)
            continue
        if len(cells) > width:
            if _filled_count(cells[width:]):
                raise UserError(
                    f"{name}, row {number} has {len(cells)} cells, but the header (row {header_number}) has {width}. "
                    "Put quotes around any text that holds the separator."
                )
            cells = cells[:width]
        yield number, cells


def _is_like_header(cells: Sequence[str], names: set[str]) -> bool:
    """Whether the row has most of the header's names."""
    # The cells at its ends rule out nearly every row, at little cost.
    if names.isdisjoint(map(_folded, (*cells[:2], cells[-1]))):
        return False
    shared = len(_names_in(cells) & names)
    return shared == len(names) or shared >= max(2, _NEARLY_FULL * len(names))


def _folded(cell: str) -> str:
    """Files that were joined keep their byte-order marks."""
    return cell[:_LONGEST_HEADING].strip().lstrip("\ufeff").casefold()


def check_width(name: str, header: Sequence[str]) -> None:
    if len(header) > MOST_COLUMNS:
        raise UserError(f"{name} has {len(header):,} columns; the limit is {MOST_COLUMNS}.")


def check_length(name: str, rows: int) -> None:
    if rows > MOST_ROWS:
        raise UserError(f"{name} has more than the limit of {MOST_ROWS:,} rows. Split it, as by model.")


def check_unpacked_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{name} unpacks to more than the limit of {limit / 1e6:,.0f} MB.")


def batched(items: Iterator[T], size: int) -> Iterator[list[T]]:
    """Python has this from 3.12."""
    return iter(lambda: list(itertools.islice(items, size)), [])


def _from_rows(name: str, header: Sequence[str], rows: Iterator[Row]) -> RawTable:
    check_width(name, header)
    numbers = array("q")
    columns: list[list[pa.Array]] = [[] for _ in header]
    for batch in batched(rows, _BATCH):
        numbers.extend([number for number, _ in batch])
        check_length(name, len(numbers))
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
        raise NoRows(f"{name} has no rows of data.")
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
    cells = pd.DataFrame(by_heading, index=pd.Index(np.asarray(numbers)), copy=False)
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
