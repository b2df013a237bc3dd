"""Ways to fill the whole form at once: another study, a preset, or a spec's file."""

from typing import Any

import streamlit as st

from evenhand.analysis.study import all_studies
from evenhand.components.running.form import Form, load_into_form, preset_spec
from evenhand.components.workspace.actions import MEGABYTE, attempt
from evenhand.runs.spec_file import BROAD, LARGEST_SPEC, PAPER, parse_spec

# A model's settings that suit one study's way of asking, and not another's.
_STUDY_SETTINGS = ("frame", "prefill", "stop", "max_tokens", "system")


def starters(form: Form, models: list[dict[str, Any]]) -> None:
    """The models stay when another study or a preset is chosen."""
    _study_choice(form, models)
    _preset_button("Quick demo", form, models, quick=True)
    _preset_button("Full study", form, models, quick=False)
    if BROAD in form.preset:
        _preset_button("The paper's grid", form, models, quick=False, size=PAPER)
    _load_button(form)


def _study_choice(form: Form, models: list[dict[str, Any]]) -> None:
    choices = _studies_and_modes()
    current = (form.start["study"], form.start.get("mode"))
    label = st.selectbox(
        "Study",
        list(choices),
        index=list(choices.values()).index(current),
        key=form.key("study"),
        width=215,
        label_visibility="collapsed",
    )
    if choices[label] == current:
        return
    study, mode = choices[label]
    spec = preset_spec(study, quick=True, mode=mode)
    spec["models"] = [_without_study_settings(model) for model in models]
    load_into_form(spec)
    st.rerun()


def _studies_and_modes() -> dict[str, tuple[str, str | None]]:
    """Those that can be run, by label."""
    choices: dict[str, tuple[str, str | None]] = {}
    for study in all_studies():
        if not study.design:
            continue
        choices[study.label] = (study.name, None)
        for mode in study.modes:
            choices[f"{study.label}: {mode}"] = (study.name, mode)
    return choices


def _without_study_settings(model: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in model.items() if name not in _STUDY_SETTINGS}


def _preset_button(label: str, form: Form, models: list[dict[str, Any]], quick: bool, size: str = BROAD) -> None:
    spec = preset_spec(form.start["study"], quick, form.start.get("mode"), size)
    spec["models"] = models
    st.button(
        label, help="Resets the fields below, and keeps your files", on_click=load_into_form, args=(spec, form.uploads)
    )


def _load_button(form: Form) -> None:
    with st.popover("Load a spec", key=form.key("loading")):
        upload = st.file_uploader(
            "A TOML file", type=["toml"], key=form.key("upload"), max_upload_size=LARGEST_SPEC // MEGABYTE
        )
        if upload:
            with attempt():
                spec = parse_spec(upload.getvalue(), upload.name)
                load_into_form(spec.written())
                st.toast("The spec is loaded.")
                st.rerun()
