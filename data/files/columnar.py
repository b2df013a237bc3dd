"""Parquet files, and DuckDB files that are not Evenhand's own."""

from collections.abc import Iterable
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import parquet

from evenhand.data.dataset import attach, quote
from evenhand.data.errors import UserError
from evenhand.data.files.table import (
    RawTable,
    SeveralSheets,
    check_length,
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
            check_length(name, file.metadata.num_rows)
            return _table(name, file.schema_arrow.names, file.iter_batches(_BATCH), limit)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{name} is a damaged Parquet file.") from error


def read_duckdb(path: Path, name: str, table: str | None, limit: int) -> RawTable:
    try:
        with duckdb.connect() as connection:
            table = _choose_table(name, attach(connection, path), table)
            batches: pa.RecordBatchReader = connection.sql(f"FROM {quote(table)}").to_arrow_reader(_BATCH)
            return _table(name, batches.schema.names, batches, limit)
    except duckdb.Error as error:
        raise UserError(f"{name} is a damaged DuckDB file, or another program is writing to it.") from error


def _choose_table(name: str, tables: list[str], chosen: str | None) -> str:
    if chosen and chosen in tables:
        return chosen
    if chosen or not tables:
        others = ", ".join(tables) or "none"
        raise UserError(f"{name} has no such table. It has: {others}.")
    if "responses" in tables:
        return "responses"
    if len(tables) > 1:
        raise SeveralSheets(name, tables)
    return tables[0]


def _table(name: str, header: list[str], batches: Iterable[pa.RecordBatch], limit: int) -> RawTable:
    check_width(name, header)
    columns: list[list[pa.Array]] = [[] for _ in header]
    row_count = 0
    size = 0
    for batch in batches:
        row_count += batch.num_rows
        check_length(name, row_count)
        for chunks, values in zip(columns, batch.columns, strict=True):
            texts = _as_texts(values)
            chunks.append(texts)
            size += texts.nbytes
        check_unpacked_size(name, size, limit)
    return from_columns(name, header, columns, range(1, row_count + 1), unit="row")


def _as_texts(values: pa.Array) -> pa.Array:
    is_text = pa.types.is_string(values.type) or pa.types.is_large_string(values.type)
    if is_text or pa.types.is_integer(values.type):
        return values.cast(pa.large_string()).fill_null("")
    if pa.types.is_float32(values.type) or pa.types.is_float16(values.type):
        values = pa.array(as_written(values.to_numpy(zero_copy_only=False)))
    try:
        cells = values.to_pylist()
    except OverflowError:
        cells = [_unless_endless(cell) for cell in values]
    return text_array([text_of(cell) for cell in cells])


def _unless_endless(cell: pa.Scalar) -> object:
    """A database writes "no end" as a date beyond the year 9999, which Python cannot hold."""
    try:
        return cell.as_py()
    except OverflowError:
        return None


def as_written(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Widens short floats by way of their digits. Widened as it is, a float32's 0.7 becomes 0.699999988."""
    return values.astype(str).astype(np.float64)
