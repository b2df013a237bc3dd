"""Reads a user's file into a table of text. The format is told from the content, not the name."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from evenhand.data.atomic import writing_to
from evenhand.data.errors import UserError
from evenhand.data.files.collection import is_inspect_log
from evenhand.data.files.columnar import read_duckdb, read_parquet
from evenhand.data.files.delimited import delimited_rows
from evenhand.data.files.encoding import encoding_of
from evenhand.data.files.error_cells import without_error_cells
from evenhand.data.files.records import read_eval, read_json
from evenhand.data.files.table import HeadingTest, RawTable, Row, from_columns, from_grid, text_array
from evenhand.data.files.workbook import read_workbook, workbook_rows

# In bytes, after unpacking.
LARGEST_FILE = 2_000_000_000
_CHUNK_BYTES = 1 << 22
_GZIP_SIGNATURE = b"\x1f\x8b"
_JSON_OPENINGS = ("{", "[{", "[[", "[]")
_JSON_NAME = re.compile(r"\.(?:nd)?jsonl?(?:\.gz)?$")
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as a plain .xlsx",
    b"%PDF": "a PDF, not a table",
    b"SQLite format": "a SQLite database. Export its table as CSV",
    b"\x89PNG": "a picture, not a table",
}


@dataclass(frozen=True)
class OpenFile:
    path: Path
    name: str
    """As the user knows it, for messages."""
    kind: str
    limit: int
    encoding: str | None = None
    """That of a text file, if the user has named it."""
    progress: Callable[[str], None] = lambda _: None

    def table(self, is_known: HeadingTest, sheet: str | None = None) -> RawTable:
        """`is_known` recognises column names, which tells the header from any titles above it."""
        return without_error_cells(self.table_as_written(is_known, sheet))

    def table_as_written(self, is_known: HeadingTest, sheet: str | None = None) -> RawTable:
        """With a spreadsheet's error cells still in it."""
        if self.kind == "parquet":
            return read_parquet(self.path, self.name, self.limit)
        if self.kind == "duckdb":
            return read_duckdb(self.path, self.name, sheet, self.limit)
        if self.kind == "eval":
            return read_eval(self.path, self.name, self.limit)
        if self.kind == "xlsx":
            return read_workbook(self.path, self.name, is_known, sheet, self.limit)
        return self._text_table(is_known)

    def as_one_answer(self) -> RawTable:
        encoding, notes = encoding_of(self.path, self.name, self.encoding)
        answer = text_array([self.path.read_text(encoding)])
        table = from_columns(self.name, ["response"], [[answer]], [1], unit="line")
        table.notes += notes
        return table

    def grid(self, is_known: HeadingTest) -> Iterator[Row]:
        """Every row of a spreadsheet or CSV as it stands, for layouts that are no plain table."""
        if self.kind == "xlsx":
            return workbook_rows(self.path, self.name, is_known, self.limit)
        if self.kind != "text":
            raise UserError(f"{self.name} is not a CSV file or an Excel workbook.")
        encoding, _ = encoding_of(self.path, self.name, self.encoding)
        return delimited_rows(self.path, self.name, encoding, is_known)

    def _text_table(self, is_known: HeadingTest) -> RawTable:
        encoding, notes = encoding_of(self.path, self.name, self.encoding)
        if self._is_json(encoding):
            table = read_json(self.path, self.name, encoding)
        else:
            rows = delimited_rows(self.path, self.name, encoding, is_known, self.progress)
            table = from_grid(self.name, rows, is_known)
            table.is_delimited = True
        table.notes += notes
        table.is_encoding_guessed = bool(notes)
        return table

    def _is_json(self, encoding: str) -> bool:
        with self.path.open(encoding=encoding) as file:
            opening = "".join(file.read(4096).split())
        if not opening:
            return False
        return opening.startswith(_JSON_OPENINGS) or bool(_JSON_NAME.search(self.name.lower()))


@contextmanager
def open_file(
    path: Path,
    name: str | None = None,
    limit: int = LARGEST_FILE,
    encoding: str | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Iterator[OpenFile]:
    name = name or path.name
    with tempfile.TemporaryDirectory() as scratch:
        try:
            _check_size(name, path.stat().st_size, limit)
            if _head(path).startswith(_GZIP_SIGNATURE):
                unpacked = Path(scratch, "unpacked")
                _unpack(path, unpacked, name, limit)
                path = unpacked
            head = _head(path)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{name} is a damaged or incomplete gzip file.") from error
        except OSError as error:
            raise UserError(f"Cannot read {name}: {error.strerror}.") from error
        kind = _kind_of(head, name)
        if kind == "xlsx" and is_inspect_log(path):
            kind = "eval"
        yield OpenFile(path, name, kind, limit, encoding, progress)


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise UserError(
            f"{name} is larger than the limit of {limit / 1e6:,.0f} MB, unpacked. "
            "Split it, import the parts under one model's name, and merge them."
        )


def _unpack(source: Path, target: Path, name: str, limit: int) -> None:
    with gzip.open(source) as packed, target.open("wb") as unpacked:
        for chunk in iter(partial(packed.read, _CHUNK_BYTES), b""):
            _check_size(name, unpacked.tell() + len(chunk), limit)
            with writing_to(Path(tempfile.gettempdir())):
                unpacked.write(chunk)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _kind_of(head: bytes, name: str) -> str:
    for signature, description in _NOT_READ.items():
        if head.startswith(signature):
            raise UserError(f"{name} is {description}.")
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith(b"PK\x03\x04"):
        return "xlsx"
    if head[8:12] == b"DUCK":
        return "duckdb"
    return "text"
