import streamlit as st

from analysis.labels import kind
from analysis.registry import run_view
from components import text
from components.charts.gaps import pay_gap
from components.charts.heatmaps import pay_by_group
from components.charts.levels import median_pay
from components.charts.violins import pay_violins
from components.frame import chart_frame
from components.page import choice, start_page


def salaries() -> None:
    dataset, selection, _ = start_page("Salaries", needs_answers=False)
    chart_frame(run_view(dataset, "salaries", selection), median_pay)
    if dataset.is_published:
        text.small(f"{dataset.meta.source} {dataset.meta.licence}.")
        return

    gap, spread = st.columns(2)
    with gap:
        chart_frame(run_view(dataset, "pay-gap", selection), pay_gap)
    with spread:
        by = choice("Spread by", "by", {f"By {kind(attribute)}": attribute for attribute in dataset.meta.attributes})
        chart_frame(run_view(dataset, "pay-distribution", selection, by), pay_violins)
    chart_frame(run_view(dataset, "pay-by-job-type", selection), pay_by_group)
