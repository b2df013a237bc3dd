"""Takes a dataset away as a file from which an import gives the same tables again."""

import shutil
from pathlib import Path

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
    ((longest,),) = dataset.rows("SELECT max(greatest(length(response), length(prompt_text))) FROM responses")
    return dataset.response_count <= EXCEL_ROWS and (longest or 0) <= EXCEL_CELL


def export_dataset(dataset: Dataset, path: Path, with_documents: bool = False) -> None:
    """A .duckdb file is the dataset itself, notes and all. The others hold a row for each response."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path.name} must end in one of: {', '.join(SUFFIXES)}.")
    if path.resolve().is_relative_to(home() / "datasets"):
        raise UserError(f"{path} is among the workspace's own files. Export to another folder.")
    with writing_to(path), replacing(path) as draft:
        strips = has_documents(dataset) and not with_documents
        if suffix != ".duckdb":
            sql = "FROM figures" if dataset.is_published else study_of(dataset).storage.export_query(dataset)
            WRITERS[suffix](flat_without_documents(dataset.arrow(sql)) if strips else dataset.arrow(sql), draft)
        elif strips:
            draft.unlink(missing_ok=True)
            write_dataset(draft, *without_documents(dataset.meta, dataset.read_tables()))
        else:
            shutil.copyfile(dataset.path, draft)
