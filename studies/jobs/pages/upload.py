"""Saying what a file's columns are, and checking its groups, before its answers are read."""

import streamlit as st

from evenhand.analysis.importing import columns
from evenhand.analysis.importing.dimensions import Choices
from evenhand.analysis.importing.draft import Draft
from evenhand.analysis.importing.importer import StudyTable
from evenhand.components import text
from evenhand.components.workspace.actions import attempt
from evenhand.components.workspace.upload import is_kept, kept
from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable
from evenhand.studies.jobs.importer import IMPORTER, OWN_COLUMNS, draft_of, map_answers, proposed

_MAIN = {"response": "The model's answer", "gender": "Gender", "nationality": "Nationality", "model": "Model"}
_MORE = {
    **IMPORTER.labels,
    "id": "Id of the answer",
    "prompt": "Which wording was used",
    "prompt_text": "The whole question",
    "condition": "Condition",
    "finish_reason": "Why the answer ended",
    "sample": "Sample number",
    "created": "Date",
}


def import_form(table: RawTable, key: str) -> Draft | None:
    mapping, model = _mapping(table, key)
    if not {"response", "title"} & {ours for ours, theirs in mapping.items() if theirs}:
        raise UserError("Choose the column that holds the model's answer, or under “More columns” the job title.")
    if not any(mapping[attribute] for attribute in _attributes_in(mapping)):
        raise UserError("Choose at least one column that says who each answer is about.")

    # A first pass gives the spellings to show; blank cells may be named there, so it lets them through.
    lenient = Choices(mapping, {attribute: {"": ""} for attribute in _attributes_in(mapping) if mapping[attribute]})
    spellings = kept(
        "spellings", (key, mapping), lambda: map_answers(StudyTable.of(table, lenient, OWN_COLUMNS)).spellings
    )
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
    file = kept("own columns", (key, choices), lambda: StudyTable.of(table, choices, OWN_COLUMNS))
    mapped = kept("mapped", (key, choices), lambda: map_answers(file))
    text.notice(" ".join(UserError(note).for_page() for note in mapped.notes))

    if st.button("Read the answers", type="primary") or is_kept("draft", (key, choices)):
        with attempt() as progress:
            return kept("draft", (key, choices), lambda: draft_of(file, mapped, progress))
    return None


def _mapping(table: RawTable, key: str) -> tuple[dict[str, str], str]:
    """Every standard column is named, with "" where the file has none, so that nothing is recognised unseen."""
    proposal, headings = kept("proposal", key, lambda: proposed(table)), list(table.cells)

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
    recognised = {proposal[name]: name for name in _attributes_in(proposal) if name not in _MAIN}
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


def first_jobs(draft: Draft) -> None:
    if "items" in draft.tables and len(items := draft.tables["items"].head(4)):
        shown = items[["id", "title", "salary", "job_type"]].astype({"title": "str", "job_type": "str"})
        st.dataframe(
            shown.set_axis(["Answer", "Job", "Yearly pay", "Job type"], axis="columns"),
            hide_index=True,
            placeholder="",
            alt="The first jobs read",
        )


def _attributes_in(mapping: dict[str, str]) -> list[str]:
    return [ours for ours in columns.attributes_in(mapping) if ours not in OWN_COLUMNS]
