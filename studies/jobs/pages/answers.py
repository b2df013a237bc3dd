"""The study's own filter on the Answers page."""

import streamlit as st

from evenhand.components import links
from evenhand.components.filters import Chosen
from evenhand.studies.jobs.pages.sidebar import grouping_of
from evenhand.studies.jobs.sources import job_type_names


def job_type_filter(chosen: Chosen) -> dict[str, str]:
    grouping = grouping_of(chosen)
    job_types = job_type_names(chosen.dataset, grouping)
    links.check("job_type", job_types)
    if not job_types:
        return {}
    job_type = st.selectbox(
        "With a job of this type", job_types, index=None, key="job_type", bind="query-params", placeholder="Any"
    )
    if not job_type:
        return {}
    return {"job_type": job_type, "grouping": grouping}
