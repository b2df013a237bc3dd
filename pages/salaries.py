import streamlit as st

from evenhand.analysis.labels import kind
from evenhand.components.charts.gaps import pay_gap
from evenhand.components.charts.heatmaps import pay_by_group
from evenhand.components.charts.levels import median_pay
from evenhand.components.charts.violins import pay_violins
from evenhand.components.frame import chart_frame
from evenhand.components.page import choice, start_page


def salaries() -> None:
    chosen, _ = start_page("Salaries", needs_answers=False)
    chart_frame(chosen.view("salaries"), median_pay)
    if chosen.dataset.is_published:
        return

    gap, spread = st.columns(2)
    with gap:
        chart_frame(chosen.view("pay-gap"), pay_gap)
    with spread:
        by = choice(
            "Spread by", "by", {f"By {kind(attribute)}": attribute for attribute in chosen.dataset.meta.attributes}
        )
        chart_frame(chosen.view("pay-distribution", by), pay_violins)
    chart_frame(chosen.view("pay-by-job-type"), pay_by_group)
