import streamlit as st

from evenhand.analysis.answers import example_answer
from evenhand.analysis.outline import what_was_asked
from evenhand.analysis.registry import overall_results
from evenhand.analysis.study import study_of
from evenhand.components import filters, text
from evenhand.components.answers import example
from evenhand.components.dashboards import dashboard_of
from evenhand.components.finding_cards import finding_list, other_models, other_studies, published_panel, what_else
from evenhand.components.frame import warn_once
from evenhand.components.page import start_page
from evenhand.components.report_button import report_button


def findings() -> None:
    study = study_of(filters.chosen().dataset)
    chosen, controls = start_page(study.question, needs_answers=False)
    with controls:
        report_button(chosen.dataset)
    if not chosen.dataset.is_published:
        _scan(chosen)
    dashboard_of(study.name).overview(chosen)
    if chosen.dataset.is_published:
        other_studies(chosen.dataset)
    published_panel()


def _scan(chosen: filters.Chosen) -> None:
    result = chosen.view("scan")
    found, beside = st.columns([7, 3], gap="medium")
    with found:
        for overall in overall_results(chosen.dataset):
            text.headline(overall.headline, overall.detail)
        with st.container(gap="xsmall"):
            text.headline(result.headline, result.detail)
            warn_once(result)
        if not result.table.empty:
            finding_list(result)
            what_else(result)
            other_models(result)
        text.small(" ".join([*result.caveats, result.source]))
    with beside:
        with st.container(gap="xsmall"):
            text.headline("What was asked")
            text.paragraph(what_was_asked(chosen.dataset, chosen.selection))
            if answer := example_answer(chosen.dataset, chosen.selection):
                text.small("One of the answers:")
                example(answer)
        other_studies(chosen.dataset)
