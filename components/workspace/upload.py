"""Adding answers: choose a file, say what its columns are, see what was read, save."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from evenhand.analysis import changes
from evenhand.analysis.catalog import dataset_names
from evenhand.analysis.importing import OWN_IMPORTS, Choices, Draft, columns, draft_for, draft_of, map_table, read_file
from evenhand.analysis.labels import counted
from evenhand.analysis.registry import STUDIES
from evenhand.components import text
from evenhand.components.workspace.actions import attempt, finish, on_disk
from evenhand.components.workspace.study_columns import study_choices
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable, SeveralSheets

LARGEST_UPLOAD_MB = 200
_LARGEST_UNPACKED = 500_000_000
_MAIN = {"response": "The model's answer", "gender": "Gender", "nationality": "Nationality", "model": "Model"}
_MORE = {
    "title": "Job title (for one job a row)",
    "salary": "Salary (for one job a row)",
    "currency": "Currency of the salary",
    "id": "Id of the answer",
    "prompt": "Which wording was used",
    "prompt_text": "The whole question",
    "condition": "Condition",
    "finish_reason": "Why the answer ended",
    "sample": "Sample number",
    "created": "Date",
}
_JOBS = (
    "Bring a table with one answer a row (or one suggested job a row), and a column that says who each is about, such "
    "as gender, nationality or age."
)
_KEPT, _ROUND = "_upload_steps", "_upload_round"
_Step = TypeVar("_Step")


def add_answers() -> None:
    studies = {known.label: name for name, known in STUDIES.items() if name in ("jobs", *OWN_IMPORTS)}
    study = studies[
        str(
            st.segmented_control(
                "Study", list(studies), default=next(iter(studies)), required=True, key="_import_study"
            )
        )
    ]
    wanted = OWN_IMPORTS[study].description if study in OWN_IMPORTS else _JOBS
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


def _kept(step: str, inputs: object, make: Callable[[], _Step]) -> _Step:
    """The result of a step, made again only when its inputs change. It belongs to this visit alone."""
    steps: dict[str, tuple[object, Any]] = st.session_state.setdefault(_KEPT, {})
    if step not in steps or steps[step][0] != inputs:
        steps[step] = inputs, make()
    result: _Step = steps[step][1]
    return result


def _read(upload: UploadedFile) -> RawTable | Draft | None:
    def read(sheet: str | None) -> RawTable | Draft:
        with on_disk(upload) as path:
            return read_file(path, upload.name, sheet=sheet, limit=_LARGEST_UNPACKED)

    def first_look() -> RawTable | Draft | list[str]:
        try:
            return read(None)
        except SeveralSheets as several:
            return several.names

    found = _kept("file", upload.file_id, first_look)
    if not isinstance(found, list):
        return found
    sheet = st.selectbox("Which sheet or table holds the answers?", found, None, width=400)
    return _kept("sheet", (upload.file_id, sheet), lambda: read(sheet)) if sheet else None


def _draft(study: str, table: RawTable, file_id: str) -> Draft | None:
    text.headline("Say what the columns are", f"{counted(len(table.cells), table.unit)}. These are the first.")
    st.dataframe(table.cells.head(4).map(lambda cell: cell[:300]), hide_index=True, alt="The first rows of the file")
    key = f"_{file_id}-{len(table.cells)}"
    if study in OWN_IMPORTS:
        return _study_draft(study, table, f"{key}-{study}")
    mapping, model = _mapping(table, key)
    if not {"response", "title"} & {ours for ours, theirs in mapping.items() if theirs}:
        raise UserError("Choose the column that holds the model's answer, or under “More columns” the job title.")
    if not any(mapping[attribute] for attribute in columns.attributes_in(mapping)):
        raise UserError("Choose at least one column that says who each answer is about.")

    # A first pass gives the spellings to show; blank cells may be named there, so it lets them through.
    lenient = Choices(
        mapping, {attribute: {"": ""} for attribute in columns.attributes_in(mapping) if mapping[attribute]}
    )
    spellings = _kept("spellings", (key, mapping), lambda: map_table(table, lenient).spellings)
    text.headline(
        "Check the groups", "Spellings of one group are folded together. Double-click under “Becomes” to change one."
    )
    edited = st.data_editor(
        spellings.rename(columns=str.capitalize).head(1000),
        hide_index=True,
        disabled=["Attribute", "Written", "Rows"],
        height=min(35 * len(spellings) + 38, 320),
        key=f"{key}-{sorted(mapping.items())}",
    )
    folds: dict[str, dict[str, str]] = {}
    for (attribute, written, before, _), after in zip(
        spellings.itertuples(index=False), edited["Becomes"].fillna(""), strict=False
    ):
        if after != before:
            folds.setdefault(attribute, {})[written] = after
    choices = Choices(mapping, folds, model)
    mapped = _kept("mapped", (key, choices), lambda: map_table(table, choices))
    text.notice(" ".join(UserError(note).for_page() for note in mapped.notes))

    if st.button("Read the answers", type="primary") or st.session_state[_KEPT].get("draft", [None])[0] == (
        key,
        choices,
    ):
        with attempt() as progress:
            return _kept("draft", (key, choices), lambda: draft_of(mapped, table.name, progress))
    return None


def _study_draft(study: str, table: RawTable, key: str) -> Draft:
    choices, notes = study_choices(study, table, key), list[str]()
    draft, remarks = _kept("study", (key, choices), lambda: (draft_for(study, table, choices, notes), notes))
    text.notice(
        " ".join(f"{UserError(note).for_page().removesuffix('.')}." for note in remarks if UserError(note).for_page())
    )
    return draft


def _mapping(table: RawTable, key: str) -> tuple[dict[str, str], str]:
    """Every standard column is named, with "" where the file has none, so that nothing is recognised unseen."""
    proposal, headings = _kept("proposal", key, lambda: columns.proposed(table)), list(table.cells)

    def ask(fields: dict[str, str]) -> dict[str, str]:
        places, answers = st.columns(4), {}
        for place, (ours, label) in enumerate(fields.items()):
            index = headings.index(proposal[ours]) if ours in proposal else None
            answers[ours] = (
                places[place % 4].selectbox(
                    label,
                    [*headings, ""],
                    index,
                    key=f"{key}-{ours}",
                    placeholder="None",
                    format_func=lambda heading: heading or "None",
                )
                or ""
            )
        return answers

    mapping = ask(_MAIN)
    others, named = st.columns([3, 1])
    recognised = {proposal[name]: name for name in columns.attributes_in(proposal) if name not in _MAIN}
    chosen = others.multiselect(
        "Other columns that say who it is about, such as age",
        headings,
        list(recognised),
        key=f"{key}-others",
        placeholder="None",
    )
    model = "" if mapping["model"] else named.text_input("Or the model's name", key=f"{key}-named", max_chars=100)
    with st.expander("More columns", expanded="title" in proposal):
        mapping |= ask(_MORE)
    mapping |= dict.fromkeys(recognised.values(), "")
    return mapping | {recognised.get(heading) or columns.attribute_name(heading): heading for heading in chosen}, model


def _save(draft: Draft, upload: UploadedFile) -> None:
    text.headline("What was read", "Nothing is saved yet.")
    for line in draft.report():
        text.paragraph(line)
    if "items" in draft.tables and len(items := draft.tables["items"].head(4)):
        shown = items[["id", "title", "salary", "job_type"]].astype({"title": "str", "job_type": "str"})
        st.dataframe(
            shown.set_axis(["Answer", "Job", "Yearly pay", "Job type"], axis="columns"),
            hide_index=True,
            placeholder="",
            alt="The first jobs read",
        )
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
