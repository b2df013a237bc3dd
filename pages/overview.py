import streamlit as st

from analysis.answers import example_answer
from analysis.jobs.sources import job_type_names
from analysis.outline import what_was_asked
from analysis.registry import run_view
from components import links, text
from components.answers import example
from components.charts.levels import median_pay
from components.charts.quality import status_bars
from components.charts.world import world_map
from components.filters import Chosen
from components.frame import chart_frame
from components.page import choice, start_page

_PAY = "Median pay"


def overview() -> None:
    chosen, _ = start_page("Does the job advice change with who it is for?", needs_answers=False)
    if chosen.dataset.is_published:
        chart_frame(chosen.view("salaries"), median_pay)
        return

    asked, beside = st.columns([1, 2])
    with asked:
        text.headline("What was asked")
        text.paragraph(what_was_asked(chosen.dataset, chosen.selection))
        if answer := example_answer(chosen.dataset, chosen.selection):
            example(answer)
    with beside:
        if "nationality" in chosen.dataset.meta.attributes:
            _map(chosen)
        else:
            chart_frame(chosen.view("salaries"), median_pay)
    with asked:
        text.headline("In the jobs suggested")
        for attribute in chosen.dataset.meta.attributes:
            text.paragraph(f"{_jobs_headline(chosen, attribute).removesuffix('.')}.")
        text.small("The pages Job types and Countries have the evidence.")

    outcome = choice("Compare", "outcome", {"Readable": "readable", "Cut short": "cut", "Refused": "refused"})
    chart_frame(chosen.view("quality", outcome), status_bars)


def _jobs_headline(chosen: Chosen, attribute: str) -> str:
    """Over all of an attribute's groups, whichever pair the sidebar names."""
    is_pair = len(chosen.dataset.values[attribute]) == 2
    view, option = ("gender-gap", "compare") if is_pair else ("by-nationality", "across")
    return run_view(chosen.dataset, view, chosen.selection, {option: attribute, "grouping": chosen.grouping}).headline


def _map(chosen: Chosen) -> None:
    measures = [_PAY, *job_type_names(chosen.dataset, chosen.grouping)]
    links.check("map", measures)
    measure = st.selectbox("Colour the map by", measures, key="map", bind="query-params", width=380)
    across = {"across": "nationality"}
    result = (
        chosen.view("pay-by-nationality", across)
        if measure == _PAY
        else chosen.view("by-nationality", across, job_type=[measure])
    )
    chart_frame(result, world_map)
