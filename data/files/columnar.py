"""Parquet files, and DuckDB files that are not Evenhand's own."""

from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa
from pyarrow import parquet

from evenhand.data.dataset import attach, quote
from evenhand.data.errors import UserError
from evenhand.data.files.table import (
    RawTable,
    SeveralSheets,
    check_unpacked_size,
    check_width,
    from_columns,
    text_array,
    text_of,
)

_BATCH = 50_000


def read_parquet(path: Path, name: str, limit: int) -> RawTable:
    try:
        with parquet.ParquetFile(path) as file:
            return _table(name, file.schema_arrow.names, file.iter_batches(_BATCH), limit)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} is a damaged Parquet file.") from error


def read_duckdb(path: Path, name: str, table: str | None, limit: int) -> RawTable:
    try:
        with duckdb.connect() as connection:
            tables = attach(connection, path)
            table = table or ("responses" if "responses" in tables else tables[0] if len(tables) == 1 else None)
            if table is None and tables:
                raise SeveralSheets(name, tables)
            if table is None or table not in tables:
                raise UserError(f"{name} has no such table. It has: {', '.join(tables) or 'none'}.")
            batches: pa.RecordBatchReader = connection.sql(f"FROM {quote(table)}").to_arrow_reader(_BATCH)
            return _table(name, batches.schema.names, batches, limit)
    except duckdb.Error as error:
        raise UserError(f"{name} is a damaged DuckDB file, or another program is writing to it.") from error


def _table(name: str, header: list[str], batches: Iterable[pa.RecordBatch], limit: int) -> RawTable:
    check_width(name, header)
    chunks: list[list[pa.Array]] = [[] for _ in header]
    rows = size = 0
    for batch in batches:
        rows += batch.num_rows
        for chunk, column in zip(chunks, batch.columns, strict=True):
            plain = (
                pa.types.is_string(column.type)
                or pa.types.is_large_string(column.type)
                or pa.types.is_integer(column.type)
            )
            chunk.append(
                column.cast(pa.large_string()).fill_null("")
                if plain
                else text_array([text_of(cell) for cell in column.to_pylist()])
            )
            size += chunk[-1].nbytes
        check_unpacked_size(name, size, limit)
    return from_columns(name, header, chunks, range(1, rows + 1), "row")
