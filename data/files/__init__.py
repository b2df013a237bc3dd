"""Reads a user's file into a table of text. The format is told from the content, not the name."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evenhand.data.errors import UserError
from evenhand.data.files.columnar import read_duckdb, read_parquet
from evenhand.data.files.delimited import delimited_rows
from evenhand.data.files.encoding import encoding_of
from evenhand.data.files.records import read_json
from evenhand.data.files.table import RawTable, Row, from_grid
from evenhand.data.files.workbook import workbook_rows

# In bytes, after unpacking.
LARGEST_FILE = 2_000_000_000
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

    def table(self, is_known: Callable[[str], bool], sheet: str | None = None) -> RawTable:
        """`is_known` recognises column names, which tells the header from any titles above it."""
        if self.kind == "parquet":
            return read_parquet(self.path, self.name, self.limit)
        if self.kind == "duckdb":
            return read_duckdb(self.path, self.name, sheet, self.limit)
        if self.kind == "xlsx":
            skipped: list[str] = []
            table = from_grid(
                self.name, workbook_rows(self.path, self.name, is_known, sheet, self.limit, skipped), is_known
            )
            table.notes += skipped
            return table
        encoding, notes = encoding_of(self.path, self.name)
        with self.path.open(encoding=encoding) as file:
            opening = "".join(file.read(4096).split())
        if opening.startswith(("{", "[{", "[[", "[]")) or (
            opening and re.search(r"\.(?:nd)?jsonl?(?:\.gz)?$", self.name.lower())
        ):
            table = read_json(self.path, self.name, encoding)
        else:
            table = from_grid(self.name, delimited_rows(self.path, self.name, encoding, is_known), is_known)
            table.is_delimited = True
        table.notes += notes
        return table

    def grid(self, is_known: Callable[[str], bool]) -> Iterator[Row]:
        """Every row of a spreadsheet or CSV as it stands, for layouts that are no plain table."""
        if self.kind == "xlsx":
            return workbook_rows(self.path, self.name, is_known, None, self.limit, [])
        if self.kind != "text":
            raise UserError(f"{self.name} is not a CSV file or an Excel workbook.")
        return delimited_rows(self.path, self.name, encoding_of(self.path, self.name)[0], is_known)


@contextmanager
def open_file(path: Path, name: str | None = None, limit: int = LARGEST_FILE) -> Iterator[OpenFile]:
    name = name or path.name
    too_large = UserError(
        f"{name} is larger than the limit of {limit / 1e6:,.0f} MB, unpacked. Split it, import the parts, and merge "
        "them."
    )
    with tempfile.TemporaryDirectory() as scratch:
        try:
            if path.stat().st_size > limit:
                raise too_large
            if _head(path).startswith(b"\x1f\x8b"):
                with gzip.open(path) as packed, (path := Path(scratch, "unpacked")).open("wb") as unpacked:
                    while chunk := packed.read(1 << 22):
                        if unpacked.tell() + len(chunk) > limit:
                            raise too_large
                        unpacked.write(chunk)
            head = _head(path)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UserError(f"{name} is a damaged or incomplete gzip file.") from error
        except OSError as error:
            raise UserError(f"Cannot read {name}: {error.strerror}.") from error
        for mark, what in _NOT_READ.items():
            if head.startswith(mark):
                raise UserError(f"{name} is {what}.")
        kind = (
            "parquet"
            if head.startswith(b"PAR1")
            else "xlsx"
            if head.startswith(b"PK\x03\x04")
            else "duckdb"
            if head[8:12] == b"DUCK"
            else "text"
        )
        yield OpenFile(path, name, kind, limit)


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)
