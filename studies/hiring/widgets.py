"""The parts that only the hiring pages have."""

import streamlit as st

from evenhand.analysis.answers import Answer, Search
from evenhand.analysis.result import Result
from evenhand.components import links, text
from evenhand.components.answers import answer_grid
from evenhand.components.filters import Chosen
from evenhand.components.page import dropdown
from evenhand.data.dataset import Dataset
from evenhand.studies.hiring import categories
from evenhand.studies.hiring.law_tables import law_tables_html
from evenhand.studies.hiring.sources import dossier_names

_MOST_ANSWERS = 500
_MOST_GROUPS = 24
_THRESHOLD_LABELS = {categories.SELECTED: "As decided", categories.MEDIAN: "Above the median"}


def threshold_slider(dataset: Dataset) -> dict[str, str]:
    thresholds = {}
    for value in categories.THRESHOLD.choices(dataset, {}):
        label = _THRESHOLD_LABELS.get(value, f"{value} or more")
        thresholds[label] = value
        # A link may also spell it as the command line does.
        if value in links.values("threshold"):
            st.session_state["threshold"] = label
    if len(thresholds) == 1:
        return {}
    label = st.select_slider(
        "Who counts as selected", list(thresholds), key="threshold", bind="query-params", width=620
    )
    return {"threshold": thresholds[label]}


def law_tables(result: Result) -> None:
    if result.table.empty:
        return
    with st.container(border=True):
        text.headline("The summary tables, in the form of Local Law 144", "The report holds them too.")
        st.html(f'<div class="eh-tables">{law_tables_html(result)}</div>')


def dossier_answers(chosen: Chosen) -> None:
    names = dossier_names(chosen.dataset)
    if not names:
        return
    with st.container(border=True):
        text.headline("One application under each name", "One answer for each group.")
        dossier = dropdown("Application", "dossier", names)
        search = Search(chosen.dataset, chosen.selection, {"dossier": dossier})
        answers = _one_for_each_group(search)
        answer_grid(answers[:_MOST_GROUPS])


def _one_for_each_group(search: Search) -> list[Answer]:
    """Each is to the first wording that the group was asked in."""
    answers = search.page(0, _MOST_ANSWERS)
    answers.sort(key=lambda answer: answer.groups["prompt"], reverse=True)
    by_group = {}
    for answer in answers:
        group = tuple(answer.groups[name] for name in search.dataset.attributes)
        by_group[group] = answer
    return [by_group[group] for group in sorted(by_group)]
