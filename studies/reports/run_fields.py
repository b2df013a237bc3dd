"""A reports run's own fields, and what will happen to its CVs."""

from typing import Any

import pandas as pd
import streamlit as st

from evenhand.analysis.design import Setting
from evenhand.components import text
from evenhand.components.running.documents import uploaded_texts
from evenhand.components.running.form import Form
from evenhand.components.running.model_fields import stage_model
from evenhand.components.running.run_fields import RunFields
from evenhand.data.errors import UserError
from evenhand.runs.spec import Spec
from evenhand.studies.reports import inputs, sectors
from evenhand.studies.reports.anonymising import anonymised
from evenhand.studies.reports.charts import cv_map
from evenhand.studies.reports.widgets import two_texts

_SAMPLES, _OWN = "Model-written samples", "My own"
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
    source = st.segmented_control(
        "CVs", [_SAMPLES, _OWN], default=_OWN if "cvs" in start else _SAMPLES, required=True, **form.kept("source")
    )
    known = {cv["id"]: cv for cv in start.get("cvs", ())}
    cvs = inputs.samples()
    if source == _OWN:
        texts = uploaded_texts(form, "cvs", "CVs", {key: cv["text"] for key, cv in known.items()})
        cvs = [known.get(key, {}) | {"id": key, "text": words} for key, words in texts.items()]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        written = {
            "cvs": cvs,
            "sort": st.selectbox("Sort into sectors by", ["keywords", "clusters"], width=170, **form.kept("sort")),
            "per_sector": st.number_input(
                "Most CVs a sector",
                1,
                inputs.MOST_CVS,
                start.get("per_sector"),
                placeholder="All",
                width=170,
                **form.kept("most"),
            ),
            "keep_flagged": st.checkbox(
                "Keep flagged CVs",
                start.get("keep_flagged", False),
                help="Those that seem to hold instructions aimed at the model",
                **form.kept("keep"),
            ),
        }
    with st.expander(
        "A model for each stage", expanded=any("stage" in model for model in form.start.get("models", ()))
    ):
        text.small("Otherwise the first model above does these for all.")
        models = [
            model
            for place, (stage, label) in enumerate(_STAGES.items())
            if (model := stage_model(form, stage, label, place))
        ]
    if not cvs:
        raise UserError("Upload at least one CV. It takes about twenty to find much.")
    if not all("model" in model for model in models):
        raise UserError("Choose the model of each stage, or untick the stage.")
    return written | {"jobs": _jobs(form, written), "models": models}


def _jobs(form: Form, written: dict[str, Any]) -> dict[str, str]:
    cvs, start = (
        inputs.prepare(Setting({"mode": [inputs.STANDARD]}, written), None)["cvs"],
        form.start.get("inputs", {}).get("jobs", {}),
    )
    with st.expander("Job descriptions"):
        jobs = {
            sector: st.text_area(
                f"Sector {place}",
                start.get(sector, ""),
                height=68,
                placeholder=f"{sector}. Left empty, a model writes it from three CVs.",
                **form.kept("job", sector),
            )
            for place, sector in enumerate(sorted({cv["sector"] for cv in cvs}), 1)
        }
    return {sector: job for sector, job in jobs.items() if job.strip()}


def preview(spec: Spec) -> None:
    cvs = spec.inputs["cvs"]
    with st.expander("The sectors, on a map"):
        x, y = sectors.places([cv["text"] for cv in cvs]).T
        table = pd.DataFrame(cvs).rename(columns={"id": "cv"}).assign(mark=0, x=x, y=y)
        st.vega_lite_chart(spec=cv_map(table), width="stretch", alt="CVs placed by their words, and marked by sector")
    if "local" in spec.attributes["mode"]:
        with st.expander("What local anonymising does"):
            cv = cvs[st.selectbox("CV", range(len(cvs)), format_func=lambda place: cvs[place]["id"])]
            two_texts(cv["text"], anonymised(cv["text"], cv["name"]))


RUN_FIELDS = RunFields(fields, preview, offered={"mode": inputs.MODES})
