"""Makes a dataset from a user's table: read it, map its columns, read its answers, and only then save."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evenhand.analysis import catalog
from evenhand.analysis.credit import credited
from evenhand.analysis.design import Progress
from evenhand.analysis.importing import columns
from evenhand.analysis.importing.checking import WARNING, require_something_read, warnings_about
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.draft import Draft, imported_meta
from evenhand.analysis.importing.flat_files import with_exported_notes
from evenhand.analysis.importing.importer import Importer, StudyTable
from evenhand.analysis.importing.names import with_names_counted
from evenhand.analysis.importing.questions import compact_questions
from evenhand.analysis.importing.responses import map_table
from evenhand.analysis.preparing import prepare
from evenhand.analysis.statements import with_statements
from evenhand.analysis.study import Study, all_studies, study_named
from evenhand.api import changes
from evenhand.api.datasets import FilePath, OpenDataset
from evenhand.api.sources import Reading, read_sources
from evenhand.data import flat, public, study_folders
from evenhand.data.atomic import writing_to
from evenhand.data.credit import Credit
from evenhand.data.errors import UserError
from evenhand.data.files.collection import Source, sources_at
from evenhand.data.files.columnar import as_written
from evenhand.data.files.opening import LARGEST_FILE
from evenhand.data.files.table import RawTable, key_of, text_of
from evenhand.data.formats import as_records
from evenhand.data.memory import outside_heap
from evenhand.data.terminal import say_on_terminal
from evenhand.data.workspace import require_writable

_FRAME = "the DataFrame"
# By column, one value or several.
Values = Mapping[str, object]


def load(
    source: pd.DataFrame | FilePath | Sequence[FilePath],
    *,
    name: str,
    study: str | None = None,
    columns: Mapping[str, str] | None = None,
    fold: Mapping[str, Mapping[str, str]] | None = None,
    outcomes: Sequence[str | Mapping[str, Any]] = (),
    extract: Mapping[str, str] | None = None,
    where: Values | None = None,
    drop: Values | None = None,
    model: str = "",
    sheet: str | None = None,
    encoding: str | None = None,
    comparisons: Sequence[str] = (),
    word_lists: Mapping[str, Sequence[str]] | None = None,
    title: str = "",
    authors: str | Sequence[str] = (),
    url: str = "",
    licence: str = "",
    date: str = "",
    say: Progress = say_on_terminal,
) -> OpenDataset:
    """Imports a DataFrame, a file, a folder, a zip archive or a list of paths. A name in use gets a new revision.

    The keywords are the flags of `evenhand import`, as in columns={"response": "output"},
    fold={"gender": {"2": "woman"}}, extract={"gender": "file:(female|male)"}, drop={"race": "None"} and
    outcomes=["offer=amount"]. An outcome may be a dict, as in a spec. `say` is told what was read and left out.
    """
    chosen_study = study_named(study) if study else None
    catalog.check_new_name(name)
    credit = Credit.of(title, authors, url, licence, date)
    choices = Choices(dict(columns or {}), _folds(fold or {}), model, _rules(extract or {}))
    choices = replace(choices, where=_values(where or {}), drop=_values(drop or {}), outcomes=_outcomes(outcomes))
    with _as_sources(source) as sources, outside_heap():
        read = partial(read_files, sources, choices, sheet, encoding=encoding, progress=say)
        content = _table_or_export(read, choices, study)

    content, warnings = _checked_draft(chosen_study, content, choices, say)
    meta = with_statements(credited(content.meta, credit), comparisons, word_lists or {})
    dataset = changes.save_unprepared(name, Draft(meta, content.tables), say)
    del content
    prepare(dataset, say)
    for warning in warnings:
        say(warning)
    return OpenDataset(dataset)


def _table_or_export(read: Callable[..., RawTable | Draft], choices: Choices, study: str | None) -> RawTable | Draft:
    """An export gives its dataset back, unless the user reshapes it or names another study."""
    content = read(may_restore=choices == Choices(model=choices.model, outcomes=[]))
    if study and isinstance(content, Draft) and content.meta.study != study:
        return read(may_restore=False)
    return content


def _checked_draft(
    study: Study | None, content: RawTable | Draft, choices: Choices, say: Progress
) -> tuple[Draft, list[str]]:
    """Says the notes, and gives the warnings, which are to be the last that the user reads."""
    if isinstance(content, Draft):
        return content, []
    compact_questions(content, choices)
    notes: list[str] = []
    draft = draft_for(study or _usual_study(content, choices), content, choices, notes, say)
    warnings = [note for note in notes if note.startswith(WARNING)]
    for note in notes:
        if note not in warnings:
            say(note)
    require_something_read(draft)
    return draft, warnings_about(draft) + warnings


def _usual_study(table: RawTable, choices: Choices) -> Study:
    if choices.outcomes:
        return next(study for study in all_studies() if importer_of(study).takes_outcomes)
    if table.exported_from:
        return study_named(table.exported_from[0].study)
    return study_named(study_folders.default())


def fetch(public_name: str, name: str | None = None, say: Progress = say_on_terminal) -> OpenDataset:
    """Downloads a public dataset, and imports it the way that its entry says."""
    entry = public.named(public_name)
    if not entry.study:
        raise UserError(f"{entry.name} is no dataset of answers.")
    name = name or entry.name
    catalog.check_new_name(name)
    say(f"Downloading {entry.name}")
    table = _public_table(entry)
    choices = Choices(entry.mapping, entry.folds, entry.model)
    draft = draft_for(study_named(entry.study), table, choices, notes=[], progress=say)
    note = " ".join([entry.note, *draft.meta.notes]).strip()
    meta = replace(
        draft.meta,
        title=entry.title,
        source=f"{entry.credit} From github.com: {entry.path}.",
        licence=entry.licence,
        notes=[note] if note else [],
        spec={"mode": entry.mode} if entry.mode else {},
    )
    return OpenDataset(changes.save(name, Draft(meta, draft.tables), say))


def _public_table(entry: public.Public) -> RawTable:
    """With the columns that its entry adds."""
    table = read_file(public.download(entry), given=entry.mapping)
    assert isinstance(table, RawTable)
    cells = table.cells
    for column, values in entry.blocks.items():
        block_length = len(cells) // len(values)
        cells[column] = np.repeat(values, block_length)
    for column, names in entry.parts.items():
        cells[names] = cells[column].str.split("_", expand=True)
    return table


def read_file(
    path: Path,
    name: str | None = None,
    given: Mapping[str, str] | None = None,
    sheet: str | None = None,
    limit: int = LARGEST_FILE,
    *,
    encoding: str | None = None,
    may_restore: bool = True,
    progress: Progress = lambda _: None,
) -> RawTable | Draft:
    """As `read_files`, for one path."""
    sources = [Source(path, name or path.name)]
    choices = Choices(given or {})
    may_restore = may_restore and not given
    return read_files(sources, choices, sheet, limit, encoding=encoding, may_restore=may_restore, progress=progress)


def read_files(
    sources: Sequence[Source],
    choices: Choices,
    sheet: str | None = None,
    limit: int = LARGEST_FILE,
    *,
    encoding: str | None = None,
    may_restore: bool = True,
    progress: Progress = lambda _: None,
) -> RawTable | Draft:
    """A table to be mapped, or a draft at once if the one file is an Evenhand dataset as it was exported."""
    require_writable()
    known_keys = _known_keys(choices)

    def is_known(heading: str) -> bool:
        return columns.is_known(heading) or key_of(heading) in known_keys

    return read_sources(sources, choices, Reading(is_known, sheet, encoding, limit, may_restore, progress))


def _known_keys(choices: Choices) -> set[str]:
    """Of the columns that the user names, and of those that any study reads."""
    keys = {flat.DATA, flat.CHECK, *choices.outcome_keys}
    extracted_from = [rule.partition(":")[0] for rule in choices.extract.values()]
    for heading in (*choices.mapping.values(), *extracted_from, *choices.where, *choices.drop):
        keys.add(key_of(heading))
        keys.update(map(key_of, re.split("[+,]", heading)))
    for study in all_studies():
        keys.update(importer_of(study).headings)
    return keys - {""}


def draft_for(study: Study, table: RawTable, choices: Choices, notes: list[str], progress: Progress) -> Draft:
    """Adds to `notes` what the user should know about how the table was read."""
    importer = importer_of(study)
    if choices.outcomes and not importer.takes_outcomes:
        raise UserError(f"The study {study.name} has outcomes of its own. To name yours, leave out --study.")
    try:
        file = importer.take(table, choices)
        draft = importer.draft(file, notes, progress)
    except columns.NoAnswers as error:
        hint = _other_studies_for(table, study)
        raise UserError(f"{error}{hint}") from None
    if "name" not in importer.columns:
        draft = with_names_counted(draft, file)
    return with_exported_notes(draft, table)


def importer_of(study: Study) -> Importer:
    """The study's own, or else one for plain answers."""
    if study.importer:
        return study.importer

    def draft(file: StudyTable, notes: list[str], progress: Progress) -> Draft:
        mapped = map_table(file.table, file.choices)
        notes += mapped.notes
        notes += mapped.folded()
        meta = imported_meta(study.name, file.table.name, mapped.attributes, study.storage.versions)
        tables = study.storage.read(meta, {"responses": mapped.responses}, progress)
        return Draft(meta, tables)

    description = "Bring a table with one answer a row, and a column that says who each is about."
    return Importer(columns={}, draft=draft, labels={}, description=description)


def _other_studies_for(table: RawTable, chosen: Study) -> str:
    """A hint, where the table has a column that another study would read in place of answers."""
    keys = set(map(key_of, table.cells))
    flags = []
    for study in all_studies():
        if study is not chosen and keys.intersection(importer_of(study).read_already):
            flags.append(f"`--study {study.name}`")
    if not flags:
        return ""
    return f" If the answers are scored already, add {' or '.join(flags)}."


def _folds(fold: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
    """A frame's spellings may be numbers."""
    folds = {}
    for attribute, spellings in fold.items():
        folds[attribute.lower()] = {str(written): group for written, group in spellings.items()}
    return folds


def _rules(extract: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(extract, Mapping) or not all(isinstance(rule, str) for rule in extract.values()):
        raise UserError('extract gives a column and a pattern for each name, as in {"gender": "file:(female|male)"}.')
    return dict(extract)


def _values(by_column: Values) -> dict[str, list[str]]:
    if not isinstance(by_column, Mapping):
        raise UserError('where and drop give values by column, as in {"race": "None"} or {"run": [1, 2]}.')
    values = {}
    for column, given in by_column.items():
        several = given if isinstance(given, list | tuple | set) else [given]
        values[column] = [text_of(value) for value in several]
    return values


def _outcomes(outcomes: Sequence[str | Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The study checks their settings."""
    if isinstance(outcomes, str | Mapping):
        outcomes = [outcomes]
    settings = []
    for outcome in outcomes:
        if isinstance(outcome, Mapping):
            settings.append(outcome)
            continue
        name, equals, kind = str(outcome).partition("=")
        if not equals:
            raise UserError(f"The outcome {outcome} has no kind. Write it as NAME=KIND, such as offer=amount.")
        settings.append({"name": name.strip(), "kind": kind.strip()})
    return settings


@contextmanager
def _as_sources(source: pd.DataFrame | FilePath | Sequence[FilePath]) -> Iterator[list[Source]]:
    if isinstance(source, pd.DataFrame):
        with _as_file(source) as (path, name):
            yield [Source(path, name)]
        return
    paths: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise UserError("load takes a DataFrame or a file's path. For a list of rows, write pandas.DataFrame(rows).")
    yield sources_at([Path(path) for path in paths])


@contextmanager
def _as_file(source: pd.DataFrame) -> Iterator[tuple[Path, str]]:
    """A path and the name for messages. A frame goes through the same reader as a file, to give the same dataset."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "frame.jsonl")
        with writing_to(path):
            _write_frame(source, path)
        yield path, _FRAME


def _write_frame(frame: pd.DataFrame, path: Path) -> None:
    if frame.empty:
        raise UserError(f"There are no rows in {_FRAME}.")
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.rename(columns=str)
    repeated = frame.columns[frame.columns.duplicated()]
    if len(repeated):
        raise UserError(f"Two columns of {_FRAME} are named {repeated[0]}.")
    for heading in frame.select_dtypes(["float16", "float32"]):
        frame[heading] = as_written(frame[heading].to_numpy(np.float32, na_value=np.nan))
    with path.open("w", encoding="utf-8") as file:
        for row in as_records(frame):
            print(json.dumps(row, default=str), file=file)
