"""A file's contents as a table of text, before any column has a meaning."""

import itertools
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd
import pyarrow as pa

from evenhand.data.errors import UserError

MOST_COLUMNS = 500
_BATCH = 20_000
_ROWS_ABOVE_HEADER = 30
# A numbered row of cells, as a spreadsheet would number it.
Row = tuple[int, Sequence[str]]


class SeveralSheets(UserError):
    def __init__(self, name: str, names: list[str]) -> None:
        super().__init__(
            f"{name} has several sheets or tables that could hold the answers: {', '.join(names)}. Choose one with "
            "--sheet."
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
        return f"{self.name}, {self.unit} {row}, column {column}"


def key_of(heading: str) -> str:
    """ "Prompt ID", "promptId" and "prompt_id" are one name."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", "_", heading).casefold()).strip("_")


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        text = str(int(value)) if value.is_integer() else repr(value)
        # A true number must not look like "55.125", which text could mean as thousands.
        return f"{text}0" if re.fullmatch(r"\d{1,3}\.\d{3}", text) else text
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def header_score(cells: Sequence[str], is_known: Callable[[str], bool]) -> int:
    return len({cell for cell in cells if len(cell) < 80 and is_known(cell)})


def from_grid(name: str, rows: Iterator[Row], is_known: Callable[[str], bool]) -> RawTable:
    """Finds the header among the first rows, and leaves out blank rows and repeats of the header."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    first = list(itertools.islice(filled, _ROWS_ABOVE_HEADER))
    if not first:
        raise UserError(f"{name} is empty.")
    start = _header_place([cells for _, cells in first], is_known)
    header_row, header = first[start][0], [cell.strip() for cell in first[start][1]]
    notes = [f"The header is row {header_row}; the text above it was skipped."] if start else []
    repeats: list[int] = []

    def body() -> Iterator[Row]:
        for number, cells in itertools.chain(first[start + 1 :], filled):
            if len(cells) != len(header):
                if any(map(str.strip, cells[len(header) :])):
                    raise UserError(
                        f"{name}, row {number} has {len(cells)} cells, but the header (row {header_row}) has "
                        f"{len(header)}. Put quotes around any text that holds the separator."
                    )
                cells = [*cells, *[""] * len(header)][: len(header)]
            if (
                cells[-1].strip().lstrip("\ufeff") == header[-1]
                and [cell.strip().lstrip("\ufeff") for cell in cells] == header
            ):
                repeats.append(number)
            else:
                yield number, cells

    table = from_rows(name, header, body())
    if repeats:
        notes.append(
            f"The header is repeated {len(repeats):,} times (first in row {repeats[0]}); those rows were skipped."
        )
    table.notes += notes
    return table


def check_width(name: str, header: Sequence[str]) -> None:
    if len(header) > MOST_COLUMNS:
        raise UserError(f"{name} has {len(header):,} columns; the limit is {MOST_COLUMNS}.")


def check_unpacked_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(f"{name} unpacks to more than the limit of {limit / 1e6:,.0f} MB.")


def from_rows(name: str, header: Sequence[str], rows: Iterable[Row], unit: str = "row") -> RawTable:
    check_width(name, header)
    numbers: list[int] = []
    chunks: list[list[pa.Array]] = [[] for _ in header]
    remaining = iter(rows)
    while batch := list(itertools.islice(remaining, _BATCH)):
        numbers += [number for number, _ in batch]
        for chunk, column in zip(chunks, zip(*(cells for _, cells in batch), strict=True), strict=True):
            chunk.append(text_array(column))
    return from_columns(name, header, chunks, numbers, unit)


def from_columns(
    name: str, header: Sequence[str], chunks: Sequence[Sequence[pa.Array]], numbers: Sequence[int], unit: str
) -> RawTable:
    if not numbers or not header:
        raise UserError(f"{name} has no rows of data.")
    columns = {}
    for place, (heading, chunk) in enumerate(zip(header, chunks, strict=True), 1):
        column = pd.array(pa.chunked_array(chunk, pa.large_string()), dtype="str")
        if heading or (column != "").any():
            heading = heading or f"column {place}"
            # A repeated name stays repeated in all but a mark, so that mapping can refuse to guess between them.
            while heading in columns:
                heading += "*"
            columns[heading] = column
    return RawTable(name, pd.DataFrame(columns, index=pd.Index(numbers), copy=False), unit)


def text_array(texts: Sequence[str]) -> pa.Array:
    try:
        return pa.array(texts, pa.large_string())
    except UnicodeEncodeError:
        # JSON can hold half an emoji, as when a token limit cut one.
        return pa.array(
            [text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in texts], pa.large_string()
        )


def _header_place(rows: list[Sequence[str]], is_known: Callable[[str], bool]) -> int:
    """The row with the most known column names, or else the first that is about as full as the fullest."""
    widths = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    wide = [place for place, width in enumerate(widths) if width >= max(min(2, max(widths)), max(widths) * 0.6)]
    scores = [header_score(cells, is_known) for cells in rows]
    return scores.index(max(scores)) if max(scores) >= 2 else wide[0]
