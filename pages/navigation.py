"""The list of pages. Their paths appear in cited links, so they never change."""

import streamlit as st

from analysis.catalog import example_of
from components import filters, links
from pages import answers, claim, compare, data, findings, methods, present, run
from pages.studies import STUDY_PAGES, Pages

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
            visibility="visible" if _STUDY_OF.get(path, study) == study else "hidden",
        )
        for path, (title, draw) in PAGES.items()
    }
    links.know_pages(made)
    return list(made.values())


def require_own_study(path: str) -> None:
    """A link that names no dataset gets one that suits its page. A change of study leads to its findings."""
    if path not in _STUDY_OF or (study := _STUDY_OF[path]) == filters.chosen().dataset.meta.study:
        return
    if links.is_arrival() and not links.values("dataset") and (name := example_of(study)):
        links.follow(path, links.parameters() | {"dataset": [name]})
    links.go_to("")
