"""CSV and TSV, with any of the usual separators."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from evenhand.data.errors import UserError
from evenhand.data.files.table import Row, header_score

LONGEST_CELL = 10_000_000
_SEPARATORS = ",;\t|"
_SAMPLE = 200_000
# Excel's own way to name the separator, on a first line.
_DECLARED = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)


def delimited_rows(path: Path, name: str, encoding: str, is_known: Callable[[str], bool]) -> Iterator[Row]:
    csv.field_size_limit(LONGEST_CELL)
    with path.open(encoding=encoding, newline="") as file:
        sample = file.read(_SAMPLE).splitlines(keepends=True)
        declared = _DECLARED.match(sample[0]) if sample else None
        separator = declared[1] if declared else max(_SEPARATORS, key=lambda each: _fit(sample, each, is_known))
        file.seek(0)
        # A space after every separator is padding. Otherwise a leading space belongs to the text.
        padded = separator != "\t" and _is_padded(sample[bool(declared) :], separator)
        # Tab-separated files often leave quotes as they are, unescaped.
        literal = separator == "\t" and not _quotes_are_sound(file, separator)
        file.seek(0)
        if declared:
            file.readline()
        reader = csv.reader(
            file,
            delimiter=separator,
            skipinitialspace=padded,
            strict=True,
            quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
        )
        number = int(bool(declared))
        try:
            for number, cells in enumerate(reader, 1 + bool(declared)):
                yield number, cells
        except csv.Error as error:
            cause = (
                f"a cell of over {LONGEST_CELL:,} characters"
                if "limit" in str(error)
                else "a quote that is not closed, or not doubled inside quoted text"
            )
            raise UserError(f"{name}, row {number + 1} (line {reader.line_num}) has {cause}.") from error


def _sampled(lines: list[str], separator: str, rows: int = 40) -> list[list[str]]:
    try:
        return [cells for cells in itertools.islice(csv.reader(lines, delimiter=separator), rows) if any(cells)]
    except csv.Error:
        return []


def _fit(lines: list[str], separator: str, is_known: Callable[[str], bool]) -> tuple[int, float, int]:
    """Best is the separator that shows known column names, then the one that gives rows of one width."""
    rows = _sampled(lines, separator)
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not widths:
        return 0, 0, 0
    width, count = widths.most_common(1)[0]
    return max(header_score(cells, is_known) for cells in rows if len(cells) > 1), count / len(rows), width


def _is_padded(lines: list[str], separator: str) -> bool:
    return any(
        len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:]) for cells in _sampled(lines, separator, 10)
    )


def _quotes_are_sound(lines: Iterator[str], separator: str) -> bool:
    try:
        for _ in csv.reader(lines, delimiter=separator, strict=True):
            pass
    except csv.Error:
        return False
    return True
