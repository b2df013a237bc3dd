"""The list of pages. Their paths appear in cited links, so they never change."""

import streamlit as st

from evenhand.analysis.catalog import example_of
from evenhand.components import filters, links
from evenhand.data.workspace import is_read_only
from evenhand.pages import answers, claim, compare, data, findings, methods, present, run
from evenhand.pages.studies import STUDY_PAGES, Pages

PAGES: Pages = {
    "": ("Findings", findings.findings),
    "claim": ("Check a claim", claim.claim),
    **{path: page for study in STUDY_PAGES.values() for path, page in study.pages.items()},
    "answers": ("Answers", answers.answers),
    "compare": ("Compare", compare.compare),
    "present": ("Present", present.present),
    "run": ("Run", run.run),
    "data": ("Data", data.data),
    "methods": ("Methods", methods.methods),
}


_SEEN = "_last_datasets"
_FOR_OWNERS = ("run", "judge")
_STUDY_OF = {path: name for name, study in STUDY_PAGES.items() for path in study.pages}


def pages() -> list[st.Page]:
    """Other studies' pages are hidden, but their links still work."""
    study = filters.coming_study()
    made = {
        path: st.Page(
            draw,
            title=title,
            url_path=path or None,
            default=not path,
            visibility="visible"
            if _STUDY_OF.get(path, study) == study and not (path in _FOR_OWNERS and is_read_only())
            else "hidden",
        )
        for path, (title, draw) in PAGES.items()
    }
    links.know_pages(made)
    return list(made.values())


def require_own_study(path: str) -> None:
    """Choosing another study's dataset leads to its findings. A page reached otherwise gets a dataset that suits it."""
    dataset, seen = filters.chosen().dataset, st.session_state.setdefault(_SEEN, {})
    is_newly_chosen, seen[None], seen[dataset.meta.study] = seen.get(None) != dataset.name, dataset.name, dataset.name
    if path not in _STUDY_OF or (study := _STUDY_OF[path]) == dataset.meta.study:
        return
    is_wanted = bool(links.values("dataset")) or (is_newly_chosen and not links.is_arrival())
    if not is_wanted and (name := seen.get(study) or example_of(study, with_answers=path == "effects")):
        links.follow(path, links.parameters() | {"dataset": [name]})
    links.go_to("", with_notice=True)
