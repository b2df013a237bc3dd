"""Adding answers: choose a file, say what its columns are, see what was read, save."""

import re
from collections.abc import Callable
from typing import TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from evenhand.analysis.catalog import dataset_names
from evenhand.analysis.importing.draft import Draft
from evenhand.analysis.importing.flat_files import with_exported_notes
from evenhand.analysis.labels import counted
from evenhand.analysis.study import Study, all_studies
from evenhand.api import changes
from evenhand.api.loading import draft_for, importer_of, read_file
from evenhand.components import text
from evenhand.components.dashboards import dashboard_of
from evenhand.components.visit import ImportStep, current_visit
from evenhand.components.workspace.actions import MEGABYTE, attempt, encoding_field, finish, on_disk, unused_name
from evenhand.components.workspace.column_form import column_choices
from evenhand.data.errors import UserError
from evenhand.data.files.encoding import UnknownEncoding
from evenhand.data.files.table import RawTable, SeveralSheets

LARGEST_UPLOAD_MB = 200
ROWS_PREVIEWED = 4
_LARGEST_UNPACKED = 500 * MEGABYTE
_LONGEST_CELL_PREVIEWED = 300
_LONGEST_SUGGESTED_NAME = 60
T = TypeVar("T")


def add_answers() -> None:
    study = _choose_study()
    wanted = importer_of(study).description
    text.paragraph(f"{wanted} CSV, TSV, Excel, JSON, JSON Lines, Parquet and DuckDB all work, gzipped or not.")
    upload = st.file_uploader(
        "File",
        key=f"_upload-{current_visit().data_page.uploader}",
        max_upload_size=LARGEST_UPLOAD_MB,
        label_visibility="collapsed",
    )
    if upload is None:
        current_visit().data_page.steps = {}
        text.small(f"Larger than {LARGEST_UPLOAD_MB} MB? Use the command evenhand import.")
        return
    try:
        draft = _draft(study, upload)
    except UserError as error:
        text.notice(error.for_page(), warning=True)
        return
    if draft:
        _preview(draft)
        _save(draft, upload)


def cached_step(name: str, inputs: object, make: Callable[[], T]) -> T:
    """The result of a step of the import, made again only when its inputs change. It belongs to this visit alone."""
    steps = current_visit().data_page.steps
    if not is_cached(name, inputs):
        steps[name] = ImportStep(inputs, make())
    result: T = steps[name].result
    return result


def is_cached(name: str, inputs: object) -> bool:
    step = current_visit().data_page.steps.get(name)
    return step is not None and step.inputs == inputs


def _choose_study() -> Study:
    studies = {study.label: study for study in all_studies()}
    labels = list(studies)
    label = st.segmented_control("Study", labels, default=labels[0], required=True, key="_import_study")
    return studies[str(label)]


def _draft(study: Study, upload: UploadedFile) -> Draft | None:
    """None while the user has a choice still to make."""
    table, source = _read(upload)
    if not isinstance(table, RawTable):
        return table

    text.headline("Say what the columns are", f"{counted(len(table.cells), table.unit)}. These are the first.")
    first_rows = table.cells.head(ROWS_PREVIEWED).map(lambda cell: cell[:_LONGEST_CELL_PREVIEWED])
    st.dataframe(first_rows, hide_index=True, alt="The first rows of the file")
    # All that follows is kept under this key, so it names everything that decides the table.
    key = f"_{upload.file_id}-{source}"
    own_form = dashboard_of(study.name).import_form
    if not own_form:
        return _usual_form(study, table, f"{key}-{study.name}")
    draft = own_form(table, key)
    return with_exported_notes(draft, table) if draft else None


def _read(upload: UploadedFile) -> tuple[RawTable | Draft | None, str]:
    """What the file holds, and the sheet or encoding that the user chose for it.

    A file that is a whole dataset gives its draft at once. None until the user has chosen what must be chosen.
    """

    def read(sheet: str | None = None, encoding: str | None = None) -> RawTable | Draft:
        with on_disk(upload) as path:
            return read_file(path, upload.name, sheet=sheet, limit=_LARGEST_UNPACKED, encoding=encoding)

    def first_reading() -> RawTable | Draft | SeveralSheets | UnknownEncoding:
        try:
            return read()
        except (SeveralSheets, UnknownEncoding) as question:
            return question

    found = cached_step("file", upload.file_id, first_reading)
    sheet = _other_sheet(found, upload.file_id)
    encoding = _named_encoding(found, upload.file_id)
    if sheet or encoding:
        chosen = cached_step("chosen", (upload.file_id, sheet, encoding), lambda: read(sheet, encoding))
        return chosen, f"{sheet}-{encoding}"
    if isinstance(found, UnknownEncoding):
        raise found
    if isinstance(found, SeveralSheets):
        return None, ""
    return found, ""


def _other_sheet(found: object, file_id: str) -> str | None:
    """The user's choice, if it is not the sheet that was read."""
    question = "Which sheet or table holds the answers?"
    if isinstance(found, SeveralSheets):
        return st.selectbox(question, found.names, index=None, width=400, key=f"_sheet-{file_id}")
    if isinstance(found, RawTable) and len(found.sheets) > 1:
        sheet = st.selectbox(question, found.sheets, width=400, key=f"_sheet-{file_id}")
        if sheet != found.sheets[0]:
            return sheet
    return None


def _named_encoding(found: object, file_id: str) -> str | None:
    is_guessed = isinstance(found, RawTable) and found.is_encoding_guessed
    if is_guessed or isinstance(found, UnknownEncoding):
        return encoding_field(f"_encoding-{file_id}")
    return None


def _usual_form(study: Study, table: RawTable, key: str) -> Draft:
    choices = column_choices(importer_of(study), table, key)

    def draft_with_notes() -> tuple[Draft, list[str]]:
        notes: list[str] = []
        draft = draft_for(study, table, choices, notes, lambda _: None)
        return draft, notes

    draft, notes = cached_step("study", (key, choices), draft_with_notes)
    sentences = []
    for note in notes:
        for_page = UserError(note).for_page()
        if for_page:
            sentences.append(for_page.removesuffix(".") + ".")
    text.notice(" ".join(sentences))
    return draft


def _preview(draft: Draft) -> None:
    text.headline("What was read", "Nothing is saved yet.")
    for line in changes.what_was_read(draft):
        text.paragraph(line)
    dashboard_of(draft.meta.study).import_preview(draft)


def _save(draft: Draft, upload: UploadedFile) -> None:
    taken = dataset_names()
    suggested = unused_name(_name_from(upload.name), taken)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name for the dataset", suggested, key=f"_name-{upload.file_id}", width=320).strip()
        is_saving = st.button("Save as its new revision" if name in taken else "Save", type="primary")
    if is_saving:
        with attempt() as progress:
            progress("Saving")
            changes.save(name, draft, as_new=name not in taken)
            current_visit().data_page.uploader += 1
            finish(f"Saved as {name}. Every page now shows it.", name)


def _name_from(file_name: str) -> str:
    stem = file_name.partition(".")[0]
    slug = re.sub(r"[^a-z0-9]+", "-", stem.lower()).strip("-")
    return slug[:_LONGEST_SUGGESTED_NAME] or "answers"
