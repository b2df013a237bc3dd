"""The list of pages. Their paths appear in cited links, so they never change."""

import streamlit as st

from evenhand.analysis.catalog import example_of
from evenhand.components import filters, links
from evenhand.components.dashboards import Page, dashboard_of
from evenhand.data import study_folders
from evenhand.data.workspace import is_read_only
from evenhand.pages import answers, claim, compare, data, findings, methods, present, run

_DASHBOARDS = {study: dashboard_of(study) for study in study_folders.names()}
_STUDY_OF = {path: study for study, dashboard in _DASHBOARDS.items() for path in dashboard.pages}
_SEEN = "_last_datasets"
PAGES = {
    "": Page("Findings", findings.findings),
    "claim": Page("Check a claim", claim.claim),
    **{path: _DASHBOARDS[study].pages[path] for path, study in _STUDY_OF.items()},
    "answers": Page("Answers", answers.answers),
    "compare": Page("Compare", compare.compare),
    "present": Page("Present", present.present),
    "run": Page("Run", run.run, is_for_owners=True),
    "data": Page("Data", data.data),
    "methods": Page("Methods", methods.methods),
}


def pages() -> list[st.Page]:
    """Other studies' pages are hidden, but their links still work."""
    study = filters.coming_study()
    made = {}
    for path, page in PAGES.items():
        is_hidden = _STUDY_OF.get(path, study) != study or (page.is_for_owners and is_read_only())
        made[path] = st.Page(
            page.draw,
            title=page.title,
            url_path=path or None,
            default=not path,
            visibility="hidden" if is_hidden else "visible",
        )
    links.know_pages(made)
    return list(made.values())


def require_own_study(path: str) -> None:
    """Choosing another study's dataset leads to its findings. A page reached otherwise gets a dataset that suits it."""
    dataset, seen = filters.chosen().dataset, st.session_state.setdefault(_SEEN, {})
    is_newly_chosen, seen[None], seen[dataset.meta.study] = seen.get(None) != dataset.name, dataset.name, dataset.name
    if path not in _STUDY_OF or (study := _STUDY_OF[path]) == dataset.meta.study:
        return
    is_wanted = bool(links.values("dataset")) or (is_newly_chosen and not links.is_arrival())
    if not is_wanted and (name := seen.get(study) or example_of(study, with_answers=PAGES[path].prefers_answers)):
        links.follow(path, links.parameters() | {"dataset": [name]})
    links.go_to("", with_notice=True)
