"""Takes a dataset away as a file from which an import gives the same tables again."""

import shutil
from pathlib import Path

import pyarrow as pa

from evenhand.analysis.privacy import flat_without_documents, has_documents, without_documents
from evenhand.analysis.study import study_of
from evenhand.data.atomic import replacing, writing_to
from evenhand.data.dataset import Dataset, write_dataset
from evenhand.data.errors import UserError
from evenhand.data.export import EXCEL_CELL, EXCEL_ROWS, WRITERS
from evenhand.data.workspace import home

SUFFIXES = (*WRITERS, ".duckdb")


def fits_excel(dataset: Dataset) -> bool:
    if dataset.is_published:
        return True
    rows = dataset.rows("SELECT max(greatest(length(response), length(prompt_text))) FROM responses")
    longest = rows[0][0] or 0
    return dataset.response_count <= EXCEL_ROWS and longest <= EXCEL_CELL


def export_dataset(dataset: Dataset, path: Path, with_documents: bool = False) -> None:
    """A .duckdb file is the dataset itself, notes and all. The others hold a row for each response."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path.name} must end in one of: {', '.join(SUFFIXES)}.")
    if path.resolve().is_relative_to(home() / "datasets"):
        raise UserError(f"{path} is among the workspace's own files. Export to another folder.")
    with writing_to(path), replacing(path) as draft:
        strip_documents = has_documents(dataset) and not with_documents
        if suffix != ".duckdb":
            write = WRITERS[suffix]
            write(_flat_table(dataset, strip_documents), draft)
        elif strip_documents:
            meta, tables = without_documents(dataset.meta, dataset.read_tables())
            write_dataset(draft, meta, tables)
        else:
            shutil.copyfile(dataset.path, draft)


def _flat_table(dataset: Dataset, strip_documents: bool) -> pa.Table:
    if dataset.is_published:
        return dataset.arrow("FROM figures")
    table = dataset.arrow(study_of(dataset).storage.export_query(dataset))
    if strip_documents:
        return flat_without_documents(table)
    return table
