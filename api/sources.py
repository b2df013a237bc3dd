"""Reads all that the user gave into one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.importing.dataset_files import draft_of_file, is_dataset_file
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.draft import Draft
from evenhand.analysis.importing.flat_files import Export, is_export
from evenhand.analysis.importing.leaving_out import matches
from evenhand.data.errors import UserError
from evenhand.data.files.collection import Collection, Source, collected, some_of
from evenhand.data.files.error_cells import without_error_cells
from evenhand.data.files.opening import OpenFile, open_file
from evenhand.data.files.stacking import stacked
from evenhand.data.files.table import FILE, HeadingTest, NoRows, RawTable, check_unpacked_size


@dataclass(frozen=True)
class Reading:
    is_known: HeadingTest
    sheet: str | None
    encoding: str | None
    limit: int
    """In bytes, for all the files together, unpacked."""
    may_restore: bool
    progress: Progress


def read_sources(sources: Sequence[Source], choices: Choices, reading: Reading) -> RawTable | Draft:
    with collected(sources, reading.limit) as collection:
        files = _chosen_files(collection, choices)
        reading = replace(reading, may_restore=reading.may_restore and len(files) == 1)
        tables = []
        empty = []
        size = 0
        for source in files:
            with open_file(source.path, source.name, reading.limit, reading.encoding, reading.progress) as file:
                size += file.path.stat().st_size
                check_unpacked_size(collection.name, size, reading.limit)
                try:
                    content = file.as_one_answer() if source.is_one_answer else _read(file, reading)
                except NoRows:
                    if len(files) == 1:
                        raise
                    empty.append(source.name)
                    continue
            if isinstance(content, Draft):
                return content
            tables.append(content)
    if not tables:
        raise UserError(f"No file of {collection.name} has a row of data.")
    table = stacked(collection.name, tables)
    table.notes += collection.notes
    if empty:
        table.notes.append(f"These files have no rows: {some_of(empty)}.")
    table.unread_files = sorted({source.name for source in collection.files} - {source.name for source in files})
    return table


def _chosen_files(collection: Collection, choices: Choices) -> list[Source]:
    """A file that is left out by name is not opened, so it need not be a table."""
    files = collection.files
    if len(files) == 1:
        return files
    names = pd.Series([file.name for file in files], dtype="str")
    is_kept = pd.Series(FILE not in choices.where, index=names.index)
    for value in choices.where.get(FILE, ()):
        is_kept |= matches(names, value)
    for value in choices.drop.get(FILE, ()):
        is_kept &= ~matches(names, value)
    if not is_kept.any():
        raise UserError(f"Every file is left out. They are: {some_of(names.tolist())}.")
    if not is_kept.all():
        collection.notes.append(f"As asked, these files were left out: {some_of(names[~is_kept].tolist())}.")
    return [file for file, keep in zip(files, is_kept, strict=True) if keep]


def _read(file: OpenFile, reading: Reading) -> RawTable | Draft:
    if reading.may_restore and not reading.sheet and is_dataset_file(file):
        return draft_of_file(file)
    table = file.table_as_written(reading.is_known, reading.sheet)
    if not is_export(table):
        return without_error_cells(table)
    export = Export.of(table)
    problem = export.problem()
    if reading.may_restore and not problem:
        return export.draft(reading.progress)
    return without_error_cells(export.as_table(problem))
