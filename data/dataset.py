"""One revision of a dataset: a DuckDB file that is written once and only read afterwards."""

import hashlib
import json
import os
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

from evenhand.data import schema
from evenhand.data.credit import Credit
from evenhand.data.errors import UserError

FORMAT_VERSION = 1
ORIGINS = ("recorded", "imported", "published")
STATUSES = ("ok", "cut", "refused", "empty", "unreadable", "error")
_REVISION_LENGTH = 12
_LONGEST_CAUSE = 150
_DAMAGE = (
    duckdb.CatalogException,
    duckdb.BinderException,
    duckdb.IOException,
    duckdb.SerializationException,
    duckdb.ConversionException,
)
# DuckDB has no class of error for this, and words it differently on Windows and within one process.
_HELD_OPEN = re.compile(r"Could not set lock|used by another process|already open in|file handle conflict")


class Damaged(UserError):
    """The file itself is at fault, so only writing it again can help."""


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
    credit: Credit = field(default_factory=Credit)
    """What its owner stated. `analysis.credit.credited` keeps `title` and `licence` in step with it."""

    def as_stored(self) -> dict[str, Any]:
        """An empty credit is left out, so that a dataset from before there were any keeps its fingerprint."""
        entries = asdict(self)
        if self.credit == Credit():
            del entries["credit"]
        return entries


def quote(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def attach(connection: duckdb.DuckDBPyConnection, path: Path) -> list[str]:
    """Exposes a file's plain tables alone, and names them. Its views, macros and computed columns are never run."""
    literal = str(path).replace("'", "''")
    connection.execute(f"ATTACH '{literal}' AS stored (TYPE duckdb, READ_ONLY)")
    connection.execute("SET enable_external_access = false")
    rows = connection.execute(
        """SELECT table_name FROM duckdb_tables() WHERE database_name = 'stored' AND schema_name = 'main'
        EXCEPT SELECT table_name FROM duckdb_columns() WHERE database_name = 'stored' AND is_generated"""
    ).fetchall()
    tables = sorted(row[0] for row in rows)
    for table in tables:
        connection.execute(f"CREATE VIEW {quote(table)} AS FROM stored.{quote(table)}")
    return tables


class Dataset:
    """A read-only revision. It may be shared between threads."""

    def __init__(self, name: str, path: Path, results_folder: Path | None = None, is_earlier: bool = False) -> None:
        self.name = name
        self.path = path
        self.results_folder = results_folder
        """Where results that took long are kept for later processes, if anywhere."""
        self.is_earlier = is_earlier
        """Whether it was chosen by its revision while another was the current one."""
        self.caches: dict[object, Callable[..., Any]] = {}
        """The results of each cached function. They go when the revision is closed."""
        self._file_matches: bool | None = None
        self._connection = duckdb.connect()
        try:
            self.tables = attach(self._connection, path)
            stored = {key: json.loads(value) for key, value in self.rows("SELECT key, value FROM meta")}
            self._check_format(stored["format_version"])
            self.meta = _meta_from(stored)
            self.renamed = schema.free_names(self.meta.attributes)
            """The attributes that go by another name than the file's, as they would if it was imported today."""
            if self.renamed:
                self._read_under_new_names()
        except (duckdb.Error, KeyError, TypeError, ValueError) as error:
            self.close()
            raise self._why_it_does_not_open(error) from error
        except UserError:
            self.close()
            raise

    def close(self) -> None:
        """Windows cannot move or delete a file until it is closed."""
        self._connection.close()

    def _why_it_does_not_open(self, error: Exception) -> UserError:
        if _HELD_OPEN.search(str(error)):
            return UserError(f"Another program holds {self.name} open for writing. Close it there: {self.path}")
        if os.access(self.path, os.F_OK) and not os.access(self.path, os.R_OK):
            return UserError(f"This user has no permission to read {self.name}: {self.path}")
        return Damaged(f"{self.name} is damaged or is not an Evenhand dataset: {self.path}")

    def _check_format(self, version: int) -> None:
        if version > FORMAT_VERSION:
            raise UserError(f"{self.name} was written by a newer Evenhand (format {version}). Upgrade to open it.")
        # Some queries name stored tables directly, for their row order, so nothing else may be there.
        other_columns = self.rows(
            "FROM duckdb_columns() WHERE database_name = 'stored' AND NOT list_contains(?, table_name)", [self.tables]
        )
        if other_columns:
            raise ValueError("It has a view or a computed column.")
        if "responses" not in self.tables and "figures" not in self.tables:
            raise Damaged(f"{self.name} is a damaged dataset: a table is missing.")

    def _read_under_new_names(self) -> None:
        """A copy in memory takes the file's place, since a view would lack the row order that some queries need."""
        self._file_matches = self.matches_fingerprint()
        tables = {name: self.arrow(f"FROM {quote(name)}") for name in self.tables}
        self._connection.execute("DETACH stored; ATTACH ':memory:' AS stored")
        for name, table in tables.items():
            if name in ("responses", "figures"):
                table = table.rename_columns([self.renamed.get(column, column) for column in table.column_names])
            with self._cursor({"incoming": table}) as cursor:
                cursor.execute(f"CREATE TABLE stored.{quote(name)} AS FROM incoming")
                cursor.execute(f"CREATE OR REPLACE VIEW {quote(name)} AS FROM stored.{quote(name)}")
        attributes = [self.renamed.get(name, name) for name in self.meta.attributes]
        self.meta = replace(self.meta, attributes=attributes)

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
        if self.meta.attributes or "candidates" not in self.tables:
            return self.meta.attributes
        return [column for column in self.columns_of("candidates") if column not in schema.CANDIDATE_COLUMNS]

    @property
    def dimensions(self) -> list[str]:
        """The columns that can be filtered on."""
        if self.is_published:
            return ["model", *self.meta.attributes]
        return ["model", "condition", "prompt", *self.meta.attributes]

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The values of each dimension and attribute, in the order in which the dataset first has them."""
        table = "figures" if self.is_published else "responses"
        values = {column: self._distinct(table, column) for column in self.dimensions}
        for attribute in self.attributes:
            if attribute not in values:
                values[attribute] = self._distinct("candidates", attribute)
        return values

    def _distinct(self, table: str, column: str) -> list[str]:
        rows = self.rows(f"SELECT {quote(column)} FROM stored.{table} GROUP BY 1 ORDER BY min(rowid)")
        return [row[0] for row in rows]

    @cached_property
    def response_count(self) -> int:
        if self.is_published:
            return 0
        return int(self.rows("SELECT count(*) FROM responses")[0][0])

    @property
    def _content_tables(self) -> list[str]:
        return [table for table in self.tables if table != "meta"]

    def matches_fingerprint(self) -> bool:
        """It reads every row."""
        if self._file_matches is not None:
            return self._file_matches
        with self._cursor() as cursor:
            return fingerprint_of(cursor, self.meta, self._content_tables) == self.meta.fingerprint

    def require_readable(self) -> None:
        """Reads every value, so that DuckDB checks each block's checksum. It is much faster than the fingerprint."""
        for table in self.tables:
            self.rows(f"SELECT bit_xor(hash(COLUMNS(*))) FROM {quote(table)}")

    def read_tables(self) -> dict[str, pd.DataFrame]:
        """All but `meta`, whole and in order, for making a changed copy."""
        return {name: self.arrow(f"FROM {quote(name)}").to_pandas() for name in self._content_tables}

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
            is_damage = isinstance(error, _DAMAGE) or type(error) is duckdb.Error
            if not is_damage:
                raise
            cause = str(error).splitlines()[0][:_LONGEST_CAUSE]
            if isinstance(error, duckdb.BinderException):
                cause += " If you are writing a study, its query may name the wrong column."
            raise Damaged(f"{self.name} is damaged or is not an Evenhand dataset. {cause}") from error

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


def _meta_from(stored: Mapping[str, Any]) -> Meta:
    """A file may come from anyone, so every type is checked."""
    known = {part.name: stored[part.name] for part in fields(Meta) if part.name in stored}
    known["credit"] = _credit_from(stored.get("credit", {}))
    meta = Meta(**known)
    has_lists = isinstance(meta.attributes, list) and isinstance(meta.notes, list)
    has_dicts = isinstance(meta.spec, dict) and isinstance(meta.versions, dict)
    if not has_lists or not has_dicts:
        raise TypeError("The meta has the wrong shape.")
    texts = [meta.study, meta.title, meta.origin, meta.source, meta.licence, meta.fingerprint]
    texts += meta.notes
    texts += meta.versions.values()
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("The meta has the wrong shape.")
    if not all(map(schema.ATTRIBUTE_NAME.fullmatch, meta.attributes)):
        raise ValueError("An attribute has no plain name.")
    return meta


def _credit_from(stored: Mapping[str, Any]) -> Credit:
    credit = Credit(**stored)
    texts = [credit.title, credit.url, credit.licence, credit.date, *credit.authors]
    if isinstance(credit.authors, str) or not all(isinstance(text, str) for text in texts):
        raise TypeError("The credit has the wrong shape.")
    return replace(credit, authors=tuple(credit.authors))


def revision_of(meta: Meta) -> str:
    return meta.fingerprint[:_REVISION_LENGTH]


def fingerprint_of(connection: duckdb.DuckDBPyConnection, meta: Meta, tables: list[str]) -> str:
    """A hash of the content, so the same data has the same revision on any machine. Row order does not count."""
    content: list[object] = [replace(meta, fingerprint="").as_stored()]
    for table in tables:
        described = connection.execute(f"DESCRIBE {quote(table)}").fetchall()
        columns = [row[0] for row in described]
        row_text = " || ".join(map(_cell_text_sql, columns))
        sql = f"SELECT count(*), sum(md5_number_lower({row_text})::HUGEINT) FROM {quote(table)}"
        content.append([table, columns, connection.execute(sql).fetchall()])
    serialised = json.dumps(content, sort_keys=True)
    return hashlib.sha256(serialised.encode()).hexdigest()


def _cell_text_sql(column: str) -> str:
    """The length comes first, so that no two different rows join into the same text."""
    text = f"{quote(column)}::VARCHAR"
    return f"coalesce(strlen({text}) || ':' || {text}, '-')"
