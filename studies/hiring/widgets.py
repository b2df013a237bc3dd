"""The parts that only the hiring pages have."""

import streamlit as st

from evenhand.analysis.answers import Search
from evenhand.analysis.registry import Result
from evenhand.components import links, text
from evenhand.components.answers import answer_grid
from evenhand.components.filters import Chosen
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring import categories
from evenhand.studies.hiring.law_tables import law_tables_html
from evenhand.studies.hiring.sources import dossier_names

_MOST_ANSWERS = 500


def threshold_slider(dataset: Dataset) -> dict[str, str]:
    words = {categories.SELECTED: "As decided", categories.MEDIAN: "Above the median"}
    steps = {words.get(value, f"{value} or more"): value for value in categories.THRESHOLD.choices(dataset, {})}
    for label, value in steps.items():
        if value in links.values("threshold"):
            st.session_state["threshold"] = label
    if len(steps) == 1:
        return {}
    return {
        "threshold": steps[
            st.select_slider("Who counts as selected", list(steps), key="threshold", bind="query-params", width=620)
        ]
    }


def law_tables(result: Result) -> None:
    if not result.table.empty:
        with st.container(border=True):
            text.headline("The summary tables, in the form of Local Law 144", "The report holds them too.")
            st.html(f'<div class="eh-tables">{law_tables_html(result)}</div>')


def dossier_answers(chosen: Chosen) -> None:
    if not (names := dossier_names(chosen.dataset)):
        return
    with st.container(border=True):
        text.headline("One application under each name", "One answer for each group.")
        links.check("dossier", names)
        dossier = st.selectbox("Application", names, key="dossier", bind="query-params", width=380)
        found = Search(chosen.dataset, chosen.selection, {"dossier": dossier}).page(0, _MOST_ANSWERS)
        by_group = {
            tuple(answer.groups[name] for name in chosen.dataset.attributes): answer
            for answer in sorted(found, key=lambda answer: answer.groups["prompt"], reverse=True)
        }
        answer_grid(by_group[group] for group in sorted(by_group)[:24])
