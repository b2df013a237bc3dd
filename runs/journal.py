"""A run's record: a line of JSON for each event, only ever appended. docs/runs.md describes the lines."""

import errno
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evenhand.data.errors import UserError
from evenhand.runs.record_shapes import SHAPES

Record = dict[str, Any]
# Given back when the disk fills up, so that the calls in flight, which are paid for, can still be saved.
_SPARE_BYTES = 8_000_000
_BEFORE_CHECKSUM = b',"crc":'


def read_records(path: Path) -> Iterator[Record]:
    """Skips a line that is half-written or damaged. Its call counts as not made, as do those about its answer."""
    # Only a damaged journal needs this, and for a long run it is large.
    answered: set[str] | None = None
    for number, line in enumerate(_lines(path)):
        record = _record_in(line)
        if record is None:
            if answered is None:
                answered = _answered_in_first(number, path)
            continue
        if answered is not None:
            if record.get("parent") and record["parent"] not in answered:
                continue
            if record["event"] == "answer":
                answered.add(record["id"])
        yield record


def count_damaged(path: Path) -> int:
    return sum(_record_in(line) is None for line in _lines(path))


def line_of(record: Record) -> bytes:
    """Its last field is a checksum of all that comes before, since a changed byte often leaves good JSON."""
    fields = json.dumps(record, separators=(",", ":")).encode().removesuffix(b"}")
    return fields + _BEFORE_CHECKSUM + _ending(fields) + b"\n"


def _ending(fields: bytes) -> bytes:
    return b"%d}" % zlib.crc32(fields)


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from filter(None, map(bytes.strip, file))
    except FileNotFoundError:
        return
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def _record_in(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    if not isinstance(record, dict):
        return None
    if "crc" not in record:
        return record if _has_its_shape(record) else None
    del record["crc"]
    fields, _, ending = line.rpartition(_BEFORE_CHECKSUM)
    return record if ending == _ending(fields) else None


def _has_its_shape(record: Record) -> bool:
    try:
        SHAPES[record["event"]].model_validate(record)
    except (KeyError, TypeError, ValidationError):
        return False
    return True


def _answered_in_first(lines: int, path: Path) -> set[str]:
    answered = set()
    for line in islice(_lines(path), lines):
        record = _record_in(line)
        if record and record["event"] == "answer":
            answered.add(record["id"])
    return answered


class Journal:
    """For the one process that holds the run's lock."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        self._spare = path.with_name("spare")
        self.write_error: OSError | None = None
        """Set once a write has failed, even if the spare room saved it."""
        try:
            self._end_last_line()
            self._spare.write_bytes(os.urandom(_SPARE_BYTES))
        except OSError as error:
            # With no room to spare, no call should start. A limit on one file's size says nothing of the disk.
            if error.errno != errno.EFBIG:
                self.close()
                raise

    def append(self, record: Record) -> None:
        """Once this returns, the record outlives the process. `sync` makes it outlive a power cut."""
        line = line_of(record)
        try:
            self._write(line)
        except OSError as error:
            self.write_error = error
            self._spare.unlink(missing_ok=True)
            self._write(line)

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with suppress(OSError):
            self.sync()
        self._file.close()
        self._spare.unlink(missing_ok=True)

    def _write(self, line: bytes) -> None:
        """All of it or none of it."""
        end = self._file.seek(0, os.SEEK_END)
        written = 0
        try:
            while written < len(line):
                written += os.write(self._file.fileno(), line[written:])
        except OSError:
            self._file.truncate(end)
            raise

    def _end_last_line(self) -> None:
        """So that a new record is not glued to a half-written one."""
        size = self._file.seek(0, os.SEEK_END)
        if size == 0:
            return
        self._file.seek(size - 1)
        if self._file.read(1) != b"\n":
            self._write(b"\n")
