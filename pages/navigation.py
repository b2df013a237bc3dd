"""The list of pages. Their paths appear in cited links, so they never change."""

import streamlit as st

from evenhand.analysis.catalog import example_of
from evenhand.components import filters, links
from evenhand.components.dashboards import Page, dashboard_of
from evenhand.components.visit import current_visit
from evenhand.data import study_folders
from evenhand.data.workspace import is_read_only
from evenhand.pages import answers, claim, compare, data, findings, methods, present, run


def _studies_by_path() -> dict[str, str]:
    studies = {}
    for study in study_folders.names():
        for path in dashboard_of(study).pages:
            studies[path] = study
    return studies


_STUDY_OF = _studies_by_path()
_STUDY_PAGES = {path: dashboard_of(study).pages[path] for path, study in _STUDY_OF.items()}
PAGES = {
    "": Page("Findings", findings.findings),
    "claim": Page("Check a claim", claim.claim),
    **_STUDY_PAGES,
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
    menu = {}
    for path, page in PAGES.items():
        is_barred = page.is_for_owners and is_read_only()
        is_hidden = is_barred or _is_of_another_study(path, study)
        menu[path] = st.Page(
            page.draw,
            title=page.title,
            url_path=path or None,
            default=not path,
            visibility="hidden" if is_hidden else "visible",
        )
    current_visit().pages = menu
    return list(menu.values())


def require_own_study(path: str) -> None:
    """Choosing another study's dataset leads to its findings. A page reached otherwise gets a dataset that suits it."""
    dataset = filters.chosen().dataset
    visit = current_visit()
    is_newly_chosen = visit.last_dataset != dataset.name and not visit.script_run.is_first
    visit.remember(dataset)
    if not _is_of_another_study(path, dataset.meta.study):
        return

    is_linked = bool(links.values("dataset"))
    if not is_newly_chosen and not is_linked:
        study = _STUDY_OF[path]
        name = visit.last_dataset_by_study.get(study) or example_of(study, with_answers=PAGES[path].prefers_answers)
        if name:
            links.follow(path, links.parameters() | {"dataset": [name]})
    links.go_to("", with_notice=True)


def _is_of_another_study(path: str, study: str) -> bool:
    return path in _STUDY_OF and _STUDY_OF[path] != study
