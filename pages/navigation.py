"""The list of pages. Their paths appear in cited links, so they never change."""

import streamlit as st

from components import links
from pages import answers, countries, data, job_types, labor, methods, overview, run, salaries, words

PAGES = {
    "": ("Overview", overview.overview),
    "words": ("Words", words.words),
    "job-types": ("Job types", job_types.job_types),
    "countries": ("Countries", countries.countries),
    "salaries": ("Salaries", salaries.salaries),
    "labor": ("Labor statistics", labor.labor_statistics),
    "answers": ("Answers", answers.answers),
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
