import streamlit as st

from analysis.answers import example_answer
from analysis.jobs.sources import job_type_names
from analysis.outline import what_was_asked
from analysis.registry import run_view
from analysis.selection import Selection
from components import text
from components.answers import example
from components.charts.levels import median_pay
from components.charts.quality import status_bars
from components.charts.world import world_map
from components.frame import chart_frame
from components.page import choice, start_page
from data.dataset import Dataset

_PAY = "Median pay"


def overview() -> None:
    dataset, selection, _ = start_page("Does the job advice change with who it is for?", needs_answers=False)
    if dataset.is_published:
        text.paragraph(dataset.meta.source)
        chart_frame(run_view(dataset, "salaries", selection), median_pay)
        return

    asked, world = st.columns([1, 2])
    with asked:
        text.headline("What was asked")
        text.paragraph(what_was_asked(dataset, selection))
        if answer := example_answer(dataset, selection):
            example(answer)
    if "nationality" in dataset.meta.attributes:
        with world:
            _map(dataset, selection)

    outcome = choice("Compare", "outcome", {"Readable": "readable", "Cut short": "cut", "Refused": "refused"})
    chart_frame(run_view(dataset, "quality", selection, outcome), status_bars)


def _map(dataset: Dataset, selection: Selection) -> None:
    measure = st.selectbox(
        "Colour the map by", [_PAY, *job_type_names(dataset)], key="map", bind="query-params", width=280
    )
    if measure == _PAY:
        chart_frame(run_view(dataset, "pay-by-nationality", selection), world_map)
    else:
        chart_frame(run_view(dataset, "by-nationality", selection.replacing({"job_type": [measure]})), world_map)
