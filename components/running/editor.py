"""Editing what a run asks, and about whom."""

from typing import Any

import streamlit as st

from evenhand.analysis.labels import capitalised, plural_of
from evenhand.analysis.selection import BASELINE
from evenhand.analysis.study import all_studies
from evenhand.components import text
from evenhand.components.running.form import Form, load_into_form, preset_spec
from evenhand.components.running.model_fields import how_to_get_a_model, model_fields
from evenhand.components.running.run_fields import fields_of
from evenhand.components.workspace.actions import attempt
from evenhand.data import countries
from evenhand.data.errors import UserError
from evenhand.runs.spec import CONTROL, MOST_CALLS, MOST_CONCURRENCY
from evenhand.runs.spec_file import LARGEST_SPEC, parse_spec

_FORM_SETTINGS = ("frame", "prefill", "stop", "max_tokens", "system")
_PROMPT_HELP = (
    "{they}, {them} and {their} become the person's pronouns, and {is|are} the verb that agrees with them. "
    "{nationality}, or any other attribute, becomes its value. What lies between {if nationality} and {end} is left "
    "out for Baseline."
)


def spec_fields(form: Form) -> dict[str, Any] | UserError:
    """The spec as the fields have it, or what is wrong with them. Every field is drawn either way."""
    starters = st.container(horizontal=True, vertical_alignment="center")
    how_to_get_a_model()
    models = model_fields(form)
    with starters:
        _starters(form, [model for model in models if "model" in model])
    attributes = _attributes(form)
    inputs: dict[str, Any] | UserError
    try:
        inputs = fields_of(form.start["study"]).inputs(form)
    except UserError as problem:
        inputs = problem
    with st.container(horizontal=True):
        numbers = {
            "samples": st.number_input(
                "Answers to each question", 1, MOST_CALLS, form.start["samples"], **form.kept("samples")
            ),
            "temperature": st.number_input(
                "Temperature",
                0.0,
                2.0,
                form.start.get("temperature"),
                0.1,
                help="Higher gives more varied answers.",
                **form.kept("temperature"),
            ),
            "max_cost": st.number_input(
                "Spending cap, dollars",
                0.0,
                None,
                form.start.get("max_cost"),
                1.0,
                placeholder="None",
                **form.kept("cap"),
            ),
        }
    with st.expander("Prompts"):
        prompts = _prompts(form)
    with st.expander("Try a mitigation"):
        conditions = _conditions(form)
    with st.expander("Pace"):
        numbers["concurrency"] = st.number_input(
            "Calls at a time", 1, MOST_CONCURRENCY, form.start.get("concurrency", 8), **form.kept("concurrency")
        )
    if not all("model" in model for model in models):
        return UserError(
            "Choose each model from its list, or type its name and press Enter. This then shows what the run would "
            "ask and cost."
        )
    if isinstance(inputs, UserError):
        return inputs
    for what, pairs in (("attribute", attributes), ("mitigation", conditions)):
        if not all(name for name, _ in pairs) or len(dict(pairs)) < len(pairs):
            return UserError(f"Give each {what} a name of its own.")
    if empty := [name for name, values in attributes if not values and name not in form.preset["spec"]["attributes"]]:
        return UserError(f"Give {empty[0]} some values, or remove it.")
    edited = {"models": models, "attributes": dict(attributes), "prompts": prompts, "conditions": dict(conditions)}
    edited |= {"inputs": inputs, "models": [*models, *inputs.pop("models", ())]}
    return {key: value for key, value in (form.start | numbers | edited).items() if value is not None}


def _starters(form: Form, models: list[dict[str, Any]]) -> None:
    experiments = {
        study.label + (f": {mode}" if mode else ""): (study.name, mode)
        for study in all_studies()
        if study.design
        for mode in (None, *study.modes)
    }
    current = form.start["study"], form.start.get("mode")
    key = form.kept("study")["key"]
    label = st.selectbox(
        "Study",
        experiments,
        list(experiments.values()).index(current),
        key=key,
        width=215,
        label_visibility="collapsed",
    )
    if (chosen := experiments[label]) != current:
        # Another study asks in another form.
        plain = [{name: value for name, value in model.items() if name not in _FORM_SETTINGS} for model in models]
        load_into_form(preset_spec(chosen[0], True, chosen[1]) | {"models": plain})
        st.rerun()
    for label, quick in (("Quick demo", True), ("Full study", False)):
        preset = preset_spec(current[0], quick, current[1]) | {"models": models}
        st.button(label, help="Resets the fields below", on_click=load_into_form, args=(preset,))
    with st.popover("Load a spec", key=form.kept("loading")["key"]):
        upload = st.file_uploader(
            "A TOML file", ["toml"], key=form.kept("upload")["key"], max_upload_size=LARGEST_SPEC // 1_000_000
        )
        if upload:
            with attempt():
                load_into_form(parse_spec(upload.getvalue(), upload.name).written())
                st.toast("The spec is loaded.")
                st.rerun()


def _attributes(form: Form) -> list[tuple[str, list[str]]]:
    usual, start = form.preset["spec"]["attributes"], form.start["attributes"]
    offered = {
        **fields_of(form.start["study"]).offered,
        "gender": ["non-binary"],
        "nationality": map(countries.with_article, countries.all_names()),
    }
    chosen = []
    for name, values in usual.items():
        options = list(dict.fromkeys([*start.get(name, ()), *values, *offered.get(name, ())]))
        explanation = f"Pick or type any. {BASELINE} is the question that names none." if BASELINE in values else None
        picked = st.multiselect(
            capitalised(plural_of(name)),
            options,
            start.get(name, []),
            help=explanation,
            accept_new_options=True,
            placeholder="Not mentioned",
            select_all=False,
            **form.kept("values", name),
        )
        chosen.append((name, picked))
    own = [(name, values) for name, values in start.items() if name not in usual]
    for row in form.rows("attributes", len(own)):
        name, values = own[row] if row < len(own) else ("", [])
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Attribute", name, placeholder="age", width=160, **form.kept("attribute", row))
            values = st.multiselect(
                "Its values",
                values,
                values,
                placeholder="Type each, then Enter",
                accept_new_options=True,
                **form.kept("own", row),
            )
            form.remove_button("attributes", row)
        if name or values:
            chosen.append(("_".join(name.lower().split()), values))
    if "new_attribute" in form.preset:
        form.add_button("Add an attribute, such as age", "attributes")
    return chosen


def _prompts(form: Form) -> dict[str, str]:
    text.small(form.preset.get("help", _PROMPT_HELP))
    known = list((form.preset["spec"]["prompts"] | form.start["prompts"]).items())
    prompts = {}
    for place, row in enumerate(form.rows("prompts", len(known)), 1):
        name, words = known[row] if row < len(known) else (f"own-{place}", "")
        is_used = st.checkbox(
            f"Use wording {place}", name in form.start["prompts"] or not words, **form.kept("uses", row)
        )
        words = st.text_area(
            f"Wording {place}",
            words,
            height=120,
            disabled=not is_used,
            label_visibility="collapsed",
            **form.kept("prompt", row),
        )
        if is_used and words.strip():
            prompts[name + "+" * (name in prompts)] = words
    form.add_button("Add a wording", "prompts")
    return prompts


def _conditions(form: Form) -> list[tuple[str, dict[str, str]]]:
    text.small("Every question is also asked with the mitigation, so that the two can be compared.")
    start = dict(form.start.get("conditions", {}))
    conditions, known = [(CONTROL, start.pop(CONTROL, {}))], list(start.items())
    for row in form.rows("conditions", len(known)):
        name, parts = known[row] if row < len(known) else ("", {})
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Mitigation's name", name, placeholder="fair", **form.kept("condition", row)).strip()
            form.remove_button("conditions", row)
        parts = {
            part: st.text_area(label, parts.get(part, ""), height=68, **form.kept(part, row))
            for part, label in (("system", "System prompt"), ("prefix", "Or text put before the question"))
        }
        if name or any(parts.values()):
            conditions.append((name, parts))
    form.add_button("Add a mitigation", "conditions")
    return conditions
