"""Takes a dataset away as a file from which an import gives the same tables again."""

import errno
import shutil
from pathlib import Path

import pyarrow as pa

from evenhand.analysis.privacy import flat_without_documents, has_documents, without_documents
from evenhand.analysis.study import study_of
from evenhand.api.output import new_file
from evenhand.data import flat
from evenhand.data.dataset import Dataset, Meta, quote
from evenhand.data.errors import UserError
from evenhand.data.export import EXCEL_CELL, EXCEL_ROWS, WRITERS
from evenhand.data.files.delimited import LONGEST_CELL
from evenhand.data.workspace import home
from evenhand.data.writing import write_dataset

SUFFIXES = (*WRITERS, ".duckdb")
# Excel counts an emoji as two characters.
_LONGEST_EXCEL_DATA = EXCEL_CELL // 2


def fits_excel(dataset: Dataset) -> bool:
    if dataset.is_published:
        return True
    rows = dataset.rows("SELECT max(greatest(length(response), length(prompt_text))) FROM responses")
    longest = rows[0][0] or 0
    return dataset.response_count <= EXCEL_ROWS and longest <= EXCEL_CELL


def export_dataset(dataset: Dataset, path: Path, with_documents: bool = False, replace: bool = False) -> None:
    """A .duckdb file is the dataset itself. The others hold a row for each response."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path.name} must end in one of: {', '.join(SUFFIXES)}.")
    if path.resolve().is_relative_to(home() / "datasets"):
        raise UserError(f"{path} is among the workspace's own files. Export to another folder.")
    strip_documents = has_documents(dataset) and not with_documents
    with new_file(path, replace) as draft:
        if suffix == ".duckdb":
            _write_duckdb(dataset, draft, strip_documents)
        else:
            longest_cell = _LONGEST_EXCEL_DATA if suffix == ".xlsx" else LONGEST_CELL // 2
            write = WRITERS[suffix]
            write(_flat_table(dataset, strip_documents, longest_cell), draft)


def _write_duckdb(dataset: Dataset, path: Path, strip_documents: bool) -> None:
    """The other writers raise an error when a write fails, but DuckDB may not, so this file is read back."""
    if strip_documents:
        meta, tables = without_documents(dataset.meta, dataset.read_tables())
        write_dataset(path, meta, tables)
        should_match = True
    else:
        # This finds damage in the dataset itself. A file that was edited by hand goes out as it is.
        should_match = dataset.matches_fingerprint()
        shutil.copyfile(dataset.path, path)
    if not _reads_back(path, should_match):
        raise OSError(errno.EIO, "what was written does not read back")


def _reads_back(path: Path, should_match: bool) -> bool:
    # Rows that are still in DuckDB's log can be read here, but would not move with the file.
    if path.with_name(f"{path.name}.wal").exists():
        return False
    try:
        return Dataset(path.name, path).matches_fingerprint() == should_match
    except UserError:
        return False


def _flat_table(dataset: Dataset, strip_documents: bool, longest_cell: int) -> pa.Table:
    meta = dataset.meta
    if dataset.is_published:
        main = "figures"
        table = dataset.arrow("FROM figures")
    else:
        main = "responses"
        table = dataset.arrow(study_of(dataset).storage.export_query(dataset))
    tables = {name: dataset.arrow(f"FROM {quote(name)}") for name in _carried(dataset, main)}
    if strip_documents:
        table = flat_without_documents(table)
        meta, tables = _stripped(meta, tables)
    tables[main] = dataset.arrow(f"FROM {main} LIMIT 0")
    return flat.with_data(table, meta, main, tables, longest_cell)


def _carried(dataset: Dataset, main: str) -> list[str]:
    """The tables that an import could not make again."""
    if not dataset.is_published and study_of(dataset).storage.from_export:
        return []
    return [name for name in dataset.tables if name not in ("meta", main)]


def _stripped(meta: Meta, tables: dict[str, pa.Table]) -> tuple[Meta, dict[str, pa.Table]]:
    meta, frames = without_documents(meta, {name: table.to_pandas() for name, table in tables.items()})
    stripped = {}
    for name, frame in frames.items():
        stripped[name] = pa.Table.from_pandas(frame, tables[name].schema, preserve_index=False)
    return meta, stripped
