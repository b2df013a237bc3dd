import streamlit as st

from evenhand.analysis.answers import Search
from evenhand.analysis.common_views import STATUS_LABELS
from evenhand.analysis.jobs.sources import job_type_names
from evenhand.components import links
from evenhand.components.answers import answer_pages
from evenhand.components.page import start_page

_ANSWERS_A_PAGE = 10


def answers() -> None:
    chosen, _ = start_page("Answers")
    job_types = job_type_names(chosen.dataset, chosen.grouping) if chosen.dataset.meta.study == "jobs" else ()
    links.check("job_type", job_types)
    links.check("status", STATUS_LABELS.values())
    search, status, kind = st.columns([2, 1, 1])
    words = search.text_input(
        "Search the questions and answers", key="search", bind="query-params", placeholder="Any word", max_chars=200
    )
    job_type = None
    if job_types:
        job_type = kind.selectbox(
            "With a job of this type", job_types, None, key="job_type", bind="query-params", placeholder="Any"
        )
    statuses = status.multiselect(
        "Outcome",
        STATUS_LABELS,
        format_func=lambda status: STATUS_LABELS[status],
        key="status",
        bind="query-params",
        placeholder="Any",
    )

    found = Search(
        chosen.dataset,
        chosen.selection.replacing({"status": statuses}),
        {"job_type": job_type, "grouping": chosen.grouping} if job_type else {},
        words.strip(),
    )
    answer_pages(found, "page", _ANSWERS_A_PAGE, in_url=True)
