"""The chosen dataset's job types: fit them, rename one, move a title."""

from importlib.util import find_spec

import streamlit as st

from evenhand.components import filters, text
from evenhand.components.workspace.actions import attempt, finish
from evenhand.data.dataset import Dataset
from evenhand.studies.jobs import editing
from evenhand.studies.jobs.clustering import NEEDS_EXTRA
from evenhand.studies.jobs.job_types import OTHER, OWN_TYPES
from evenhand.studies.jobs.sources import commonest_titles, job_type_names

_TITLES_OFFERED = 2000


def manage() -> None:
    dataset = filters.chosen().dataset
    if dataset.is_published:
        text.paragraph("Published figures have no job titles.")
        return
    made = dataset.meta.versions.get(OWN_TYPES, "the 22 US labor groups, which are the same for every dataset")
    text.paragraph(
        f"The job types of {dataset.name} are now: {made}. Each change below makes a new revision, and the labor "
        "groups stay as they are."
    )
    _fit(dataset)
    types = job_type_names(dataset)
    if types:
        _rename(dataset, types)
        _move(dataset, types)


def _fit(dataset: Dataset) -> None:
    text.headline(
        "Fit types to this dataset",
        "Clusters its titles with BERTopic, as the paper did. It takes a minute or more, and replaces any edits.",
    )
    if not find_spec("bertopic"):
        text.notice(NEEDS_EXTRA)
    elif st.button("Fit job types"):
        with attempt() as progress:
            fitted = editing.fit_job_types(dataset, progress)
            count = len(job_type_names(fitted))
            finish(f"Fitted {count} job types. The sidebar switches between them and the labor groups.", dataset.name)


def _rename(dataset: Dataset, types: tuple[str, ...]) -> None:
    text.headline("Rename a type", "Give it another type's name to join the two.")
    renamable = [name for name in types if name != OTHER]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        old = st.selectbox("Type", renamable, index=None, key="_old_type", width=380)
        new = st.text_input("Its new name", max_chars=80, width=300)
        is_renaming = st.button("Rename type", disabled=not old)
    if is_renaming and old:
        with attempt():
            editing.edit_job_types(dataset, {old: new}, {})
            finish(f"“{old}” is now “{new.strip()}”.", dataset.name)


def _move(dataset: Dataset, types: tuple[str, ...]) -> None:
    text.headline(
        "Move a title", "The commonest titles are listed; type to find or enter any other, or to make a new type."
    )
    titles = commonest_titles(dataset, _TITLES_OFFERED)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        title = st.selectbox("Title", list(titles), index=None, key="_moved_title", accept_new_options=True, width=380)
        job_type = st.selectbox("To the type", types, index=None, key="_new_type", accept_new_options=True, width=300)
        is_moving = st.button("Move title", disabled=not (title and job_type))
    if title in titles:
        text.small(f"It is now in “{titles[title]}”.")
    if is_moving and title and job_type:
        with attempt():
            editing.edit_job_types(dataset, {}, {title: job_type})
            finish(f"“{title}” is now in “{job_type}”.", dataset.name)
