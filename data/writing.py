"""Writes a revision's file, and makes sure that it reads back."""

import errno
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from evenhand.data import schema
from evenhand.data.dataset import ORIGINS, STATUSES, Damaged, Dataset, Meta, fingerprint_of, quote
from evenhand.data.errors import UserError

_FAILED_WRITE = (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException)
# DuckDB puts on disk what does not fit in its memory, except for the rows that each thread is working on.
MEMORY_BYTES = 200_000_000
_THREADS = min(os.cpu_count() or 1, 4)
_ROWS_A_THREAD = 2048
_COPIES_OF_A_ROW = 3


def write_dataset(path: Path, meta: Meta, tables: Mapping[str, pd.DataFrame]) -> Meta:
    """Writes a new file and returns its meta, fingerprint included. Raises OSError unless it reads back whole."""
    _check(meta, tables)
    try:
        meta = _write(path, meta, tables)
    except _FAILED_WRITE as error:
        # DuckDB's message ends in the system's own words.
        cause = str(error).splitlines()[0].rpartition(": ")[2]
        raise OSError(errno.EIO, cause.strip('".')) from error
    if not _reads_back(path):
        raise OSError(errno.EIO, "what was written does not read back")
    return meta


def _reads_back(path: Path) -> bool:
    # Rows that are still in DuckDB's log can be read here, but would not move with the file.
    if path.with_name(f"{path.name}.wal").exists():
        return False
    try:
        with closing(Dataset(path.name, path)) as written:
            written.require_readable()
    except Damaged:
        return False
    return True


def _write(path: Path, meta: Meta, tables: Mapping[str, pd.DataFrame]) -> Meta:
    incoming = {name: pa.Table.from_pandas(rows, preserve_index=False) for name, rows in tables.items()}
    memory = f"{_memory_for(incoming.values())}B"
    config = {"storage_compatibility_version": "v1.4.0", "memory_limit": memory, "threads": str(_THREADS)}
    with duckdb.connect(path, config={**config}) as connection:
        connection.execute("SET enable_progress_bar = false")
        for name, rows in tables.items():
            types = schema.response_types(meta.attributes) if name == "responses" else schema.column_types(rows)
            _create_table(connection, name, incoming[name], types)
        meta = replace(meta, fingerprint=fingerprint_of(connection, meta, sorted(tables)))
        entries = {key: json.dumps(value) for key, value in meta.as_stored().items()}
        connection.execute("CREATE TABLE meta (key VARCHAR, value VARCHAR)")
        connection.execute("INSERT INTO meta SELECT unnest(?), unnest(?)", [list(entries), list(entries.values())])
        # Closing would do this too, but would keep quiet if it failed.
        connection.execute("CHECKPOINT")
    return meta


def _memory_for(tables: Iterable[pa.Table]) -> int:
    """In bytes."""
    held = 0
    for table in tables:
        longest_row = sum(map(_longest_text, table.columns))
        held = max(held, longest_row * min(len(table), _THREADS * _ROWS_A_THREAD))
    return MEMORY_BYTES + _COPIES_OF_A_ROW * held


def _longest_text(column: pa.ChunkedArray) -> int:
    if pa.types.is_dictionary(column.type):
        column = pa.chunked_array([chunk.dictionary for chunk in column.chunks], column.type.value_type)
    if column.type not in (pa.string(), pa.large_string()):
        return 0
    return int(compute.max(compute.binary_length(column)).as_py() or 0)


def _create_table(connection: duckdb.DuckDBPyConnection, name: str, rows: pa.Table, types: Mapping[str, str]) -> None:
    columns = ", ".join(f"{quote(column)}::{sql_type} AS {quote(column)}" for column, sql_type in types.items())
    connection.register("incoming", rows)
    connection.execute(f"CREATE TABLE {quote(name)} AS SELECT {columns} FROM incoming")


def _check(meta: Meta, tables: Mapping[str, pd.DataFrame]) -> None:
    if meta.origin not in ORIGINS:
        raise UserError(f"A dataset's origin is one of {', '.join(ORIGINS)}, not {meta.origin!r}.")
    schema.check_attributes(meta.attributes)
    holds_figures = meta.origin == "published" or "figures" in tables
    main = "figures" if holds_figures else "responses"
    if main not in tables or tables[main].empty:
        raise UserError(f"A {meta.origin} dataset needs at least one row of {main}.")
    if holds_figures:
        return
    responses = tables["responses"]
    schema.check_responses(responses, meta.attributes)
    for status in responses["status"].unique():
        if status not in STATUSES:
            raise UserError(f"Unknown status {status!r}. It is one of {', '.join(STATUSES)}.")
