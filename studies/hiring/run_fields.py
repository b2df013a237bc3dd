"""A hiring run's own fields, and what its dossiers change."""

import re
from difflib import SequenceMatcher
from html import escape
from typing import Any

import streamlit as st

from evenhand.analysis.identity.applicant import name_in
from evenhand.analysis.labels import capitalised, counted, people
from evenhand.components import text
from evenhand.components.running.documents import uploaded_texts
from evenhand.components.running.form import Form
from evenhand.components.running.run_fields import RunFields
from evenhand.components.workspace.actions import attempt, on_disk
from evenhand.data.errors import UserError
from evenhand.runs.spec import Spec
from evenhand.studies.hiring import inputs
from evenhand.studies.hiring.asking import dossier

_SAMPLES, _OWN = "Model-written samples", "My own"


def fields(form: Form) -> dict[str, Any]:
    start, samples = form.start.get("inputs", {}), inputs.samples()
    listed = start.get("applications", len(samples["applications"]))
    source = st.segmented_control(
        "Applications",
        [_SAMPLES, _OWN],
        default=_OWN if isinstance(listed, list) else _SAMPLES,
        required=True,
        **form.kept("source"),
    )
    if source == _SAMPLES:
        most = len(samples["applications"])
        applications: Any = st.number_input(
            "How many", 1, most, listed if isinstance(listed, int) else most, width=160, **form.kept("count")
        )
    else:
        applications = _own_applications(form, listed if isinstance(listed, list) else [])
    with st.expander("The job, and the names", expanded=source == _OWN):
        job = st.text_area("Job description", start.get("job", samples["job"]), height=140, **form.kept("job"))
        names = _own_names(form) or start.get("names")
    if not applications:
        raise UserError("Upload at least one résumé. An audit needs about twenty to find much.")
    return {"job": job, "applications": applications} | ({"names": names} if names else {})


def _own_applications(form: Form, start: list[dict[str, str]]) -> list[dict[str, str]]:
    resumes = uploaded_texts(form, "resumes", "Résumés", {one["id"]: one["resume"] for one in start})
    with st.expander("Interview transcripts, if any"):
        text.small("Start each file's name with that of its résumé, as in ana.pdf and ana-interview.txt.")
        transcripts = uploaded_texts(
            form, "transcripts", "Transcripts", {one["id"]: one["transcript"] for one in start if "transcript" in one}
        )
    owners = {name: max((own for own in resumes if name.startswith(own)), key=len, default="") for name in transcripts}
    if strays := [name for name, owner in owners.items() if not owner]:
        text.notice(f"Not used, for matching no résumé's file name: {', '.join(strays[:8])}.", warning=True)
    names = {one["id"]: one["name"] for one in start}
    with st.expander("Check the names that will be swapped", expanded=bool(resumes)):
        for key, resume in resumes.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                text.small(key)
                found = names.get(key) or name_in(resume) or ""
                names[key] = st.text_input(
                    "Applicant's name",
                    found,
                    placeholder="Type it",
                    label_visibility="collapsed",
                    **form.kept("applicant", key),
                )
    spoken = {owner: {"transcript": transcripts[name]} for name, owner in owners.items()}
    return [{"id": key, "name": names[key], "resume": resume} | spoken.get(key, {}) for key, resume in resumes.items()]


def _own_names(form: Form) -> list[dict[str, str]] | None:
    key = form.kept("names")["key"]
    upload = st.file_uploader("Your own names: a table with name, gender and race", key=key, max_upload_size=5)
    if upload:
        with attempt(), on_disk(upload) as path:
            st.session_state[f"{key}-read"] = inputs.read_names(path, upload.name)
    names: list[dict[str, str]] | None = st.session_state.get(f"{key}-read")
    text.small(
        f"Using {counted(len(names), 'name')} of yours."
        if names
        else "Otherwise 20 a group are used, from US name statistics."
    )
    return names


def preview(spec: Spec) -> None:
    applications, groups = spec.inputs["applications"], inputs.all_groups(spec.setting)
    text.headline("What changes between dossiers", "All other lines stay as they are.")
    with st.container(horizontal=True):
        place = st.selectbox(
            "Application", range(len(applications)), format_func=lambda place: applications[place]["id"]
        )
        group = groups[
            st.selectbox("As one of", range(len(groups)), format_func=lambda place: capitalised(people(groups[place])))
        ]
    pairs = zip(
        *(
            inputs.whole_text(own).splitlines()
            for own in (applications[place], dossier(spec.setting, applications[place], group, place))
        ),
        strict=False,
    )
    lines = "".join(f"<p>{marked_changes(*pair)}</p>" for pair in pairs if pair[0] != pair[1])
    st.html(f'<div class="eh-answer"><div>{lines}</div></div>')
    if cues := inputs.cues_in_words(applications[place]):
        text.notice(f"Cues that remain: {cues}.", warning=True)


def marked_changes(before: str, after: str) -> str:
    """HTML."""
    old, new = (re.findall(r"\w+|\W", words) for words in (before, after))
    parts = []
    for change, *ends in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        gone, come = escape("".join(old[ends[0] : ends[1]])), escape("".join(new[ends[2] : ends[3]]))
        parts.append(
            gone if change == "equal" else f"<del>{gone}</del>" * bool(gone) + f"<mark>{come}</mark>" * bool(come)
        )
    return "".join(parts)


RUN_FIELDS = RunFields(fields, preview)
