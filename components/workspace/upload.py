"""Adding answers: choose a file, say what its columns are, see what was read, save."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from evenhand.analysis.catalog import dataset_names
from evenhand.analysis.importing.draft import Draft
from evenhand.analysis.labels import counted
from evenhand.analysis.study import Study, all_studies
from evenhand.api import changes
from evenhand.api.loading import draft_for, importer_of, read_file
from evenhand.components import text
from evenhand.components.dashboards import dashboard_of
from evenhand.components.workspace.actions import attempt, finish, on_disk
from evenhand.components.workspace.column_form import column_choices
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable, SeveralSheets

LARGEST_UPLOAD_MB = 200
_LARGEST_UNPACKED = 500_000_000
_KEPT, _ROUND = "_upload_steps", "_upload_round"
_Step = TypeVar("_Step")


def add_answers() -> None:
    studies = {study.label: study for study in all_studies()}
    label = st.segmented_control(
        "Study", list(studies), default=next(iter(studies)), required=True, key="_import_study"
    )
    study = studies[str(label)]
    wanted = importer_of(study).description
    text.paragraph(f"{wanted} CSV, TSV, Excel, JSON, JSON Lines, Parquet and DuckDB all work, gzipped or not.")
    upload = st.file_uploader(
        "File",
        key=f"_upload-{st.session_state.get(_ROUND, 0)}",
        max_upload_size=LARGEST_UPLOAD_MB,
        label_visibility="collapsed",
    )
    if upload is None:
        st.session_state.pop(_KEPT, None)
        text.small(f"Larger than {LARGEST_UPLOAD_MB} MB? Use the command evenhand import.")
        return
    try:
        found = _read(upload)
        draft = found if isinstance(found, Draft) else _draft(study, found, upload.file_id) if found else None
    except UserError as error:
        text.notice(error.for_page(), warning=True)
        return
    if draft:
        _save(draft, upload)


def kept(step: str, inputs: object, make: Callable[[], _Step]) -> _Step:
    """The result of a step, made again only when its inputs change. It belongs to this visit alone."""
    steps: dict[str, tuple[object, Any]] = st.session_state.setdefault(_KEPT, {})
    if step not in steps or steps[step][0] != inputs:
        steps[step] = inputs, make()
    result: _Step = steps[step][1]
    return result


def is_kept(step: str, inputs: object) -> bool:
    steps = st.session_state.get(_KEPT, {})
    return step in steps and bool(steps[step][0] == inputs)


def _read(upload: UploadedFile) -> RawTable | Draft | None:
    def read(sheet: str | None) -> RawTable | Draft:
        with on_disk(upload) as path:
            return read_file(path, upload.name, sheet=sheet, limit=_LARGEST_UNPACKED)

    def first_look() -> RawTable | Draft | list[str]:
        try:
            return read(None)
        except SeveralSheets as several:
            return several.names

    found = kept("file", upload.file_id, first_look)
    if not isinstance(found, list):
        return found
    sheet = st.selectbox("Which sheet or table holds the answers?", found, None, width=400)
    return kept("sheet", (upload.file_id, sheet), lambda: read(sheet)) if sheet else None


def _draft(study: Study, table: RawTable, file_id: str) -> Draft | None:
    text.headline("Say what the columns are", f"{counted(len(table.cells), table.unit)}. These are the first.")
    st.dataframe(table.cells.head(4).map(lambda cell: cell[:300]), hide_index=True, alt="The first rows of the file")
    key = f"_{file_id}-{len(table.cells)}"
    own_form = dashboard_of(study.name).import_form
    if own_form:
        return own_form(table, key)
    return _study_draft(study, table, f"{key}-{study.name}")


def _study_draft(study: Study, table: RawTable, key: str) -> Draft:
    choices, notes = column_choices(importer_of(study), table, key), list[str]()
    draft, remarks = kept(
        "study", (key, choices), lambda: (draft_for(study, table, choices, notes, lambda _: None), notes)
    )
    text.notice(
        " ".join(f"{UserError(note).for_page().removesuffix('.')}." for note in remarks if UserError(note).for_page())
    )
    return draft


def _save(draft: Draft, upload: UploadedFile) -> None:
    text.headline("What was read", "Nothing is saved yet.")
    for line in changes.what_was_read(draft):
        text.paragraph(line)
    dashboard_of(draft.meta.study).import_preview(draft)
    suggestion = re.sub(r"[^a-z0-9]+", "-", upload.name.partition(".")[0].lower()).strip("-")[:60] or "answers"
    taken = dataset_names()
    suggestion = next(
        name for name in (suggestion, *(f"{suggestion}-{n}" for n in range(2, len(taken) + 3))) if name not in taken
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name for the dataset", suggestion, key=f"_name-{upload.file_id}", width=320).strip()
        saving = st.button("Save as its new revision" if name in taken else "Save", type="primary")
    if saving:
        with attempt() as progress:
            progress("Saving")
            changes.save(name, draft)
            st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
            finish(f"Saved as {name}. Every page now shows it.", name)
