"""Takes a dataset away as a file from which an import gives the same tables again."""

import shutil
from pathlib import Path

from analysis.jobs.job_types import OWN_TYPES
from data.atomic import replacing, writing_to
from data.dataset import Dataset
from data.errors import UserError
from data.export import EXCEL_CELL, EXCEL_ROWS, WRITERS
from data.workspace import home

SUFFIXES = (*WRITERS, ".duckdb")
# The rest follows from the answers, but a dataset's own job types do not: each answer carries those of its titles.
_WITH_TYPES = f"""SELECT r.*, t.{OWN_TYPES} FROM stored.responses r LEFT JOIN (
    SELECT id, to_json(list({{'title': t.title, 'job_type': t.job_type, 'x': x, 'y': y}} ORDER BY position))::VARCHAR
        AS {OWN_TYPES}
    FROM items i JOIN titles t ON lower(i.title) = t.title GROUP BY id
) t USING (id) ORDER BY r.rowid"""


def fits_excel(dataset: Dataset) -> bool:
    if dataset.is_published:
        return True
    ((longest,),) = dataset.rows("SELECT max(greatest(length(response), length(prompt_text))) FROM responses")
    return dataset.response_count <= EXCEL_ROWS and (longest or 0) <= EXCEL_CELL


def export_dataset(dataset: Dataset, path: Path) -> None:
    """A .duckdb file is the dataset itself, notes and all. The others hold a row for each response."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise UserError(f"{path.name} must end in one of: {', '.join(SUFFIXES)}.")
    if path.resolve().is_relative_to(home() / "datasets"):
        raise UserError(f"{path} is among the workspace's own files. Export to another folder.")
    with writing_to(path), replacing(path) as draft:
        if suffix == ".duckdb":
            shutil.copyfile(dataset.path, draft)
        else:
            sql = (
                "FROM figures"
                if dataset.is_published
                else _WITH_TYPES
                if OWN_TYPES in dataset.meta.versions
                else "FROM responses"
            )
            WRITERS[suffix](dataset.arrow(sql), draft)
