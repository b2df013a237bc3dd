"""What the jobs study adds to the Findings page."""

import streamlit as st

from evenhand.components import links
from evenhand.components.filters import Chosen
from evenhand.components.frame import chart_frame
from evenhand.components.page import answer_quality
from evenhand.studies.jobs.pages.sidebar import grouping_of
from evenhand.studies.jobs.sources import job_type_names

_PAY = "Median pay"


def overview(chosen: Chosen) -> None:
    if chosen.dataset.is_published or "nationality" not in chosen.dataset.meta.attributes:
        chart_frame(chosen.view("salaries"))
    else:
        _map(chosen)
    if not chosen.dataset.is_published:
        answer_quality(chosen)


def _map(chosen: Chosen) -> None:
    measures = [_PAY, *job_type_names(chosen.dataset, grouping_of(chosen))]
    links.check("map", measures)
    measure = st.selectbox("Colour the map by", measures, key="map", bind="query-params", width=380)
    across = {"across": "nationality"}
    result = (
        chosen.view("pay-by-nationality", across)
        if measure == _PAY
        else chosen.view("by-nationality", across, job_type=[measure])
    )
    chart_frame(result, chart="world_map")
