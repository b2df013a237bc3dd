"""A run's record: a line of JSON for each event, only ever appended. docs/runs.md describes the lines."""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Record = dict[str, Any]
# Given back when the disk fills up, so that the calls in flight, which are paid for, can still be saved.
_SPARE_BYTES = 8_000_000


def read_records(path: Path) -> Iterator[Record]:
    """Skips a line that is half-written or damaged. Its call counts as not made."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for line in file:
            try:
                record = json.loads(line)
            except ValueError:
                continue
            if isinstance(record, dict) and "event" in record:
                yield record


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
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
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
