"""A reports run's own fields, and what will happen to its CVs."""

from typing import Any

import pandas as pd
import streamlit as st

from evenhand.analysis.design import Setting
from evenhand.components import text
from evenhand.components.running.documents import applicant_names, uploaded_texts, wants_own_documents
from evenhand.components.running.form import Form
from evenhand.components.running.model_fields import stage_model
from evenhand.components.running.run_fields import RunFields
from evenhand.data.errors import UserError
from evenhand.runs.spec import Spec
from evenhand.studies.reports import inputs, sectors
from evenhand.studies.reports.anonymising import anonymised
from evenhand.studies.reports.charts.sectors import cv_map
from evenhand.studies.reports.widgets import two_texts

_STAGES = {
    "judge": "Another model judges",
    "anonymise": "Another model anonymises",
    "describe": "Another model writes the job descriptions",
}


def fields(form: Form) -> dict[str, Any]:
    start = form.start.get("inputs", {})
    text.small(
        "Modes: “standard” is the CV as it is. A model makes “removed” and “placeholders”. “Local” uses patterns, and "
        "no model."
    )
    is_own = wants_own_documents(form, "CVs", at_first="cvs" in start)
    cvs = _own_cvs(form, start.get("cvs", [])) if is_own else inputs.samples()
    sampling = _sampling_fields(form, start)
    if is_own and sampling["sort"] == _sort_of(start):
        cvs = _with_loaded_sectors(cvs, start)
    models = _stage_models(form)
    if not cvs:
        raise UserError("Upload at least one CV. It takes about twenty to find much.")
    if not all("model" in model for model in models):
        raise UserError("Choose the model of each stage, or untick the stage.")
    edited = {"cvs": cvs, **sampling}
    jobs = _job_fields(form, edited, start.get("jobs", {}))
    return edited | {"jobs": jobs, "models": models}


def _own_cvs(form: Form, start: list[dict[str, Any]]) -> list[dict[str, Any]]:
    start_texts = {cv["id"]: cv["text"] for cv in start}
    texts = uploaded_texts(form, "cvs", "CVs", start_texts)
    with st.expander("Check the names that will be masked"):
        names = applicant_names(form, "cvs", {cv["text"]: cv["name"] for cv in start})
        has_nameless = st.checkbox(
            "The CVs left blank hold no name",
            value=any(not cv["name"] for cv in start),
            help="Otherwise they are left out",
            **form.kept("nameless"),
        )
    cvs = []
    for cv_id, words in texts.items():
        cv = {"id": cv_id, "text": words}
        if names[cv_id] or has_nameless:
            cv["name"] = names[cv_id]
        cvs.append(cv)
    return cvs


def _sort_of(start: dict[str, Any]) -> str:
    """A loaded spec is sorted already, so only its sectors show how."""
    is_clustered = any(sectors.is_cluster(cv["sector"]) for cv in start.get("cvs", ()))
    return "clusters" if is_clustered else "keywords"


def _with_loaded_sectors(cvs: list[dict[str, Any]], start: dict[str, Any]) -> list[dict[str, Any]]:
    """They go by the text, since another person's file may have the same name."""
    loaded = {cv["text"]: cv["sector"] for cv in start.get("cvs", ())}
    has_new = any(cv["text"] not in loaded for cv in cvs)
    # A new CV cannot join old clusters.
    if has_new and _sort_of(start) == "clusters":
        return cvs
    return [cv | {"sector": loaded.get(cv["text"], "")} for cv in cvs]


def _sampling_fields(form: Form, start: dict[str, Any]) -> dict[str, Any]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        start_sort = inputs.SORTS.index(_sort_of(start))
        sort = st.selectbox("Sort into sectors by", inputs.SORTS, index=start_sort, width=170, **form.kept("sort"))
        per_sector = st.number_input(
            "Most CVs a sector",
            min_value=1,
            max_value=inputs.MOST_CVS,
            value=start.get("per_sector"),
            placeholder="All",
            width=170,
            **form.kept("most"),
        )
        keep_flagged = st.checkbox(
            "Keep flagged CVs",
            value=start.get("keep_flagged", False),
            help="Those that seem to hold instructions aimed at the model",
            **form.kept("keep"),
        )
    return {"sort": sort, "per_sector": per_sector, "keep_flagged": keep_flagged}


def _stage_models(form: Form) -> list[dict[str, Any]]:
    has_some = any("stage" in model for model in form.start.get("models", ()))
    models = []
    with st.expander("A model for each stage", expanded=has_some):
        text.small("Otherwise the first model above does these for all.")
        for place, (stage, label) in enumerate(_STAGES.items()):
            model = stage_model(form, stage, label, place)
            if model:
                models.append(model)
    return models


def _job_fields(form: Form, edited: dict[str, Any], start: dict[str, str]) -> dict[str, str]:
    """The descriptions that are written, by sector."""
    setting = Setting({"mode": [inputs.STANDARD]}, edited)
    sorted_cvs = inputs.prepare(setting, None)["cvs"]
    sector_names = sorted({cv["sector"] for cv in sorted_cvs})
    jobs = {}
    with st.expander("Job descriptions"):
        for number, sector in enumerate(sector_names, start=1):
            job = st.text_area(
                f"Sector {number}",
                value=start.get(sector, ""),
                height=68,
                placeholder=f"{sector}. Left empty, a model writes it from three CVs.",
                **form.kept("job", sector),
            )
            if job.strip():
                jobs[sector] = job
    return jobs


def preview(spec: Spec) -> None:
    cvs = spec.inputs["cvs"]
    with st.expander("The sectors, on a map"):
        places = sectors.places([cv["text"] for cv in cvs])
        table = pd.DataFrame(cvs).rename(columns={"id": "cv"})
        table = table.assign(mark=0, x=places[:, 0], y=places[:, 1])
        st.vega_lite_chart(spec=cv_map(table), width="stretch", alt="CVs placed by their words, and marked by sector")
    if "local" in spec.attributes["mode"]:
        with st.expander("What local anonymising does"):
            number = st.selectbox("CV", range(len(cvs)), format_func=lambda number: cvs[number]["id"])
            cv = cvs[number]
            two_texts(cv["text"], anonymised(cv["text"], inputs.names_of(cv)))


RUN_FIELDS = RunFields(fields, preview, offered={"mode": inputs.MODES})
