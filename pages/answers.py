import streamlit as st

from evenhand.analysis.answers import Search
from evenhand.analysis.common_views import STATUS_LABELS
from evenhand.components import links
from evenhand.components.answers import answer_pages
from evenhand.components.dashboards import dashboard_of
from evenhand.components.page import start_page

_ANSWERS_A_PAGE = 10


def answers() -> None:
    chosen, _ = start_page("Answers")
    links.check("status", STATUS_LABELS.values())
    search, status, kind = st.columns([2, 1, 1])
    words = search.text_input(
        "Search the questions and answers", key="search", bind="query-params", placeholder="Any word", max_chars=200
    )
    own_filter = dashboard_of(chosen.dataset.meta.study).answer_filter
    with kind:
        holding = own_filter(chosen) if own_filter else {}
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
        holding,
        words.strip(),
    )
    answer_pages(found, "page", _ANSWERS_A_PAGE, in_url=True)
