"""The list of pages. Their paths appear in cited links, so they never change."""

import streamlit as st

from components import links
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


def pages() -> list[st.Page]:
    made = {
        path: st.Page(draw, title=title, url_path=path or None, default=not path)
        for path, (title, draw) in PAGES.items()
    }
    links.know_pages(made)
    return list(made.values())
