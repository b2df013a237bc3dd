"""One revision of a dataset: a DuckDB file that is written once and only read afterwards."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa

from evenhand.data.errors import UserError

FORMAT_VERSION = 1
ORIGINS = ("recorded", "imported", "published")
STATUSES = ("ok", "cut", "refused", "empty", "unreadable", "error")
# The columns of `responses` before and after the attributes, with their types.
LEADING_COLUMNS = {
    "id": "VARCHAR",
    "model": "VARCHAR",
    "prompt": "VARCHAR",
    "condition": "VARCHAR",
    "sample": "INTEGER",
}
TRAILING_COLUMNS = {
    "prompt_text": "VARCHAR",
    "response": "VARCHAR",
    "status": "VARCHAR",
    "finish_reason": "VARCHAR",
    "parameters": "VARCHAR",
    "created": "TIMESTAMP",
}
_CANDIDATE_COLUMNS = ("id", "position", "name", "is_first", "is_first_exactly")
_REVISION_LENGTH = 12
_ATTRIBUTE = re.compile(r"[^\W\d_]\w*")
_DAMAGE = (
    duckdb.CatalogException,
    duckdb.BinderException,
    duckdb.IOException,
    duckdb.SerializationException,
    duckdb.ConversionException,
)


@dataclass(frozen=True)
class Meta:
    study: str
    title: str
    origin: str
    attributes: list[str]
    source: str = ""
    licence: str = ""
    notes: list[str] = field(default_factory=list)
    """What a reader must know about how the answers were made. Pages show these."""
    spec: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    """The readers and scorers that made the study's tables."""
    format_version: int = FORMAT_VERSION
    fingerprint: str = ""


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def attach(connection: duckdb.DuckDBPyConnection, path: Path) -> list[str]:
    """Exposes a file's plain tables alone, and names them. Its views, macros and computed columns are never run."""
    literal = str(path).replace("'", "''")
    connection.execute(f"ATTACH '{literal}' AS stored (TYPE duckdb, READ_ONLY)")
    connection.execute("SET enable_external_access = false")
    found = connection.execute(
        """SELECT table_name FROM duckdb_tables() WHERE database_name = 'stored' AND schema_name = 'main'
        EXCEPT SELECT table_name FROM duckdb_columns() WHERE database_name = 'stored' AND is_generated"""
    ).fetchall()
    for (table,) in found:
        connection.execute(f"CREATE VIEW {quote(table)} AS FROM stored.{quote(table)}")
    return sorted(table for (table,) in found)


class Dataset:
    """A read-only revision. It may be shared between threads."""

    def __init__(self, name: str, path: Path, results_folder: Path | None = None) -> None:
        self.name = name
        self.path = path
        self.results_folder = results_folder
        """Where results that took long are kept for later processes, if anywhere."""
        self.caches: dict[object, Callable[..., Any]] = {}
        """The results of each cached function. They go when the revision is closed."""
        self._connection = duckdb.connect()
        try:
            self.tables = attach(self._connection, path)
            stored = {key: json.loads(value) for key, value in self.rows("SELECT key, value FROM meta")}
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(
                    f"{name} was written by a newer Evenhand (format {stored['format_version']}). Upgrade to open it."
                )
            # Some queries name stored tables directly, for their row order, so nothing else may be there.
            if self.rows(
                "FROM duckdb_columns() WHERE database_name = 'stored' AND NOT list_contains(?, table_name)",
                [self.tables],
            ):
                raise ValueError("It has a view or a computed column.")
            if not {"responses", "figures"} & set(self.tables):
                raise UserError(f"{name} is a damaged dataset: a table is missing.")
            self.meta = Meta(**{part.name: stored[part.name] for part in fields(Meta) if part.name in stored})
            _check_stored(self.meta)
        except (duckdb.Error, KeyError, TypeError, ValueError) as error:
            raise UserError(f"{name} is damaged or is not an Evenhand dataset: {path}") from error

    @cached_property
    def file_stamp(self) -> tuple[int, int]:
        """Tells a file that was replaced by hand from the one whose results were kept."""
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    @property
    def is_in_workspace(self) -> bool:
        return self.results_folder is not None

    @property
    def revision(self) -> str:
        return revision_of(self.meta)

    @property
    def is_published(self) -> bool:
        """Whether it holds finished `figures` in place of answers: a source's, or counts that were imported."""
        return "figures" in self.tables

    @cached_property
    def attributes(self) -> list[str]:
        """Where an answer is about several people, they are those of its `candidates` and not its own."""
        columns = [row[0] for row in self.rows("DESCRIBE candidates")] if "candidates" in self.tables else []
        return self.meta.attributes or [column for column in columns if column not in _CANDIDATE_COLUMNS]

    @property
    def dimensions(self) -> list[str]:
        """The columns that can be filtered on."""
        return ["model", *([] if self.is_published else ["condition", "prompt"]), *self.meta.attributes]

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The values of each dimension and attribute, in the order in which the dataset first has them."""
        own = dict.fromkeys(self.dimensions, "figures" if self.is_published else "responses")
        return {
            column: [
                row[0]
                for row in self.rows(f"SELECT {quote(column)} FROM stored.{table} GROUP BY 1 ORDER BY min(rowid)")
            ]
            for column, table in (own | dict.fromkeys(self.attributes, "candidates") | own).items()
        }

    @cached_property
    def response_count(self) -> int:
        return 0 if self.is_published else int(self.rows("SELECT count(*) FROM responses")[0][0])

    def matches_fingerprint(self) -> bool:
        """It reads every row."""
        with self._cursor() as cursor:
            return _fingerprint(cursor, self.meta, sorted(set(self.tables) - {"meta"})) == self.meta.fingerprint

    def read_tables(self) -> dict[str, pd.DataFrame]:
        """All but `meta`, whole and in order, for making a changed copy."""
        return {name: self.arrow(f"FROM {quote(name)}").to_pandas() for name in self.tables if name != "meta"}

    @contextmanager
    def _cursor(self, tables: Mapping[str, pa.Table] | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
        """Damage beyond the meta shows only when it is read."""
        try:
            with self._connection.cursor() as cursor:
                # In a notebook, DuckDB would draw a bar of its own among the user's output.
                cursor.execute("SET enable_progress_bar = false")
                for name, table in (tables or {}).items():
                    cursor.register(name, table)
                yield cursor
        except duckdb.Error as error:
            # A wrong checksum has no class of its own.
            if not isinstance(error, _DAMAGE) and type(error) is not duckdb.Error:
                raise
            cause = str(error).splitlines()[0][:150]
            raise UserError(f"{self.name} is damaged or is not an Evenhand dataset. {cause}") from error

    def arrow(self, sql: str, parameters: Sequence[object] = (), **tables: pa.Table) -> pa.Table:
        """For a long result with texts, this and `to_pandas` are several times faster than `query`."""
        with self._cursor(tables) as cursor:
            return cursor.sql(sql, params=parameters).to_arrow_table()

    def query(self, sql: str, parameters: Sequence[object] = (), **tables: pa.Table) -> pd.DataFrame:
        """The query can also read `tables`, under their names."""
        with self._cursor(tables) as cursor:
            return cursor.execute(sql, parameters).df()

    def columns_of(self, sql: str, parameters: Sequence[object] = ()) -> list[str]:
        return [row[0] for row in self.rows(f"DESCRIBE {sql}", parameters)]

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with self._cursor() as cursor:
            return cursor.execute(sql, parameters).fetchall()


def _check_stored(meta: Meta) -> None:
    """A file may come from anyone."""
    texts = [meta.study, meta.title, meta.origin, meta.source, meta.licence, meta.fingerprint]
    kinds = [type(part) for part in (meta.attributes, meta.notes, meta.spec, meta.versions)]
    if kinds != [list, list, dict, dict] or not all(
        isinstance(text, str) for text in (*texts, *meta.notes, *meta.versions.values())
    ):
        raise TypeError("The meta has the wrong shape.")
    if not all(map(_ATTRIBUTE.fullmatch, meta.attributes)):
        raise ValueError("An attribute has no plain name.")


def revision_of(meta: Meta) -> str:
    return meta.fingerprint[:_REVISION_LENGTH]


def write_dataset(path: Path, meta: Meta, tables: Mapping[str, pd.DataFrame]) -> Meta:
    """Writes a new file and returns its meta, fingerprint included."""
    _check(meta, tables)
    with duckdb.connect(
        path, config={"storage_compatibility_version": "v1.4.0", "memory_limit": "500MB"}
    ) as connection:
        connection.execute("SET enable_progress_bar = false")
        for name, table in tables.items():
            types = (
                _response_columns(meta)
                if name == "responses"
                else {column: _sql_type(table[column]) for column in table}
            )
            columns = ", ".join(f"{quote(column)}::{kind} AS {quote(column)}" for column, kind in types.items())
            connection.register("incoming", pa.Table.from_pandas(table, preserve_index=False))
            connection.execute(f"CREATE TABLE {quote(name)} AS SELECT {columns} FROM incoming")
        meta = replace(meta, fingerprint=_fingerprint(connection, meta, sorted(tables)))
        connection.execute("CREATE TABLE meta (key VARCHAR, value VARCHAR)")
        connection.executemany(
            "INSERT INTO meta VALUES (?, ?)", [(key, json.dumps(value)) for key, value in asdict(meta).items()]
        )
    return meta


def _response_columns(meta: Meta) -> dict[str, str]:
    return LEADING_COLUMNS | dict.fromkeys(meta.attributes, "VARCHAR") | TRAILING_COLUMNS


def _sql_type(column: pd.Series) -> str:
    return {"f": "DOUBLE", "i": "BIGINT", "b": "BOOLEAN"}.get(column.dtype.kind, "VARCHAR")


def _check(meta: Meta, tables: Mapping[str, pd.DataFrame]) -> None:
    if meta.origin not in ORIGINS:
        raise UserError(f"A dataset's origin is one of {', '.join(ORIGINS)}, not {meta.origin!r}.")
    for attribute in meta.attributes:
        if attribute in LEADING_COLUMNS | TRAILING_COLUMNS or not _ATTRIBUTE.fullmatch(attribute):
            raise UserError(
                f"{attribute!r} cannot name an attribute: use letters, digits and _, and no standard column's name."
            )
    main = "figures" if meta.origin == "published" or "figures" in tables else "responses"
    if main not in tables or tables[main].empty:
        raise UserError(f"A {meta.origin} dataset needs at least one row of {main}.")
    if main == "figures":
        return
    responses = tables["responses"]
    if missing := [column for column in _response_columns(meta) if column not in responses]:
        raise UserError(f"The responses lack these columns: {', '.join(missing)}.")
    for column in ("id", "model", "prompt", "condition", *meta.attributes):
        if responses[column].isna().any():
            raise UserError(f"Some responses have no {column}.")
    if responses["id"].duplicated().any():
        raise UserError(f"Two responses share the id {responses['id'][responses['id'].duplicated()].iloc[0]}.")
    if unknown := set(responses["status"].unique()) - set(STATUSES):
        raise UserError(f"Unknown status {unknown.pop()!r}. It is one of {', '.join(STATUSES)}.")


def _fingerprint(connection: duckdb.DuckDBPyConnection, meta: Meta, tables: list[str]) -> str:
    """A hash of the content, so the same data has the same revision on any machine. Row order does not count."""
    content: list[object] = [asdict(replace(meta, fingerprint=""))]
    for table in tables:
        columns = [row[0] for row in connection.execute(f"DESCRIBE {quote(table)}").fetchall()]
        texts = (f"{quote(column)}::VARCHAR" for column in columns)
        row = " || ".join(f"coalesce(strlen({text}) || ':' || {text}, '-')" for text in texts)
        total = connection.execute(
            f"SELECT count(*), sum(md5_number_lower({row})::HUGEINT) FROM {quote(table)}"
        ).fetchall()
        content.append([table, columns, total])
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
