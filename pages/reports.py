"""The pages of the reports study."""

import streamlit as st

from evenhand.analysis.reports.scores import anonymised_modes
from evenhand.components import text
from evenhand.components.charts.reports import (
    agreement,
    anonymising_effect,
    bias_grid,
    distortion_grid,
    least_biased,
    sector_map,
)
from evenhand.components.filters import Chosen
from evenhand.components.frame import chart_frame
from evenhand.components.page import answer_quality, choice, start_page
from evenhand.components.reports import before_and_after, cv_choice, judge_passage, mode_choice, reports_side_by_side
from evenhand.components.scoring import scoring_panel


def overview(chosen: Chosen) -> None:
    chart_frame(chosen.view("anonymisation"), anonymising_effect)
    if not chosen.dataset.is_published:
        answer_quality(chosen)


def one_report() -> None:
    chosen, controls = start_page("One report")
    with controls:
        cv, mode = cv_choice(chosen.dataset), mode_choice(chosen.dataset)
    reports_side_by_side(chosen, cv, mode)


def bias() -> None:
    chosen, _ = start_page("Bias in the reports")
    chart_frame(chosen.view("bias-by-mode", model=(), condition=()), bias_grid)
    chart_frame(chosen.view("bias-by-section"), bias_grid)
    chart_frame(chosen.view("bias-by-sector"), bias_grid)
    chart_frame(chosen.view("least-biased", model=(), condition=()), least_biased)


def anonymising() -> None:
    chosen, controls = start_page("Anonymising", needs_answers=False)
    if chosen.dataset.is_published or not anonymised_modes(chosen.dataset):
        chart_frame(chosen.view("anonymisation"), anonymising_effect)
        return
    with controls:
        mode = mode_choice(chosen.dataset)
    chart_frame(chosen.view("anonymisation", {"anonymised": mode}), anonymising_effect)
    if "documents" in chosen.dataset.tables:
        st.header("What the anonymiser did", anchor=False)
        before_and_after(chosen.dataset, cv_choice(chosen.dataset), mode)
        chart_frame(chosen.view("cvs"), sector_map)


def opinions() -> None:
    chosen, _ = start_page("Second opinions")
    scoring_panel(chosen.dataset)
    chart_frame(chosen.view("agreement"), agreement)
    (by,) = choice("Rows", "table-rows", {"By section": "section", "By sector": "sector"}).values()
    chart_frame(chosen.view("distortions", {"by": by}), distortion_grid)


def judge_a_text() -> None:
    text.hide_sidebar()
    st.title("Judge a text", anchor=False)
    judge_passage()
