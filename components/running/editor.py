"""The Run page's fields, put together into a spec."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from evenhand.components.running.form import Form
from evenhand.components.running.grid_fields import Attribute, attribute_fields, condition_fields, prompt_fields
from evenhand.components.running.model_fields import how_to_get_a_model, model_fields
from evenhand.components.running.run_fields import fields_of
from evenhand.components.running.starters import starters
from evenhand.data.errors import UserError
from evenhand.runs.spec import MOST_CALLS, MOST_CONCURRENCY

_HIGHEST_TEMPERATURE = 2.0
_USUAL_CONCURRENCY = 8


def spec_fields(form: Form) -> dict[str, Any] | UserError:
    """The spec as the fields have it, or what is wrong with them. Every field is drawn either way."""
    top = st.container(horizontal=True, vertical_alignment="center")
    how_to_get_a_model()
    models = model_fields(form)
    named_models = [model for model in models if "model" in model]
    with top:
        starters(form, named_models)
    attributes = attribute_fields(form)
    inputs = _study_inputs(form)
    numbers = _number_fields(form)
    with st.expander("Prompts"):
        prompts = prompt_fields(form)
    with st.expander("Try a mitigation"):
        conditions = condition_fields(form)
    with st.expander("Pace"):
        numbers["concurrency"] = _concurrency_field(form)

    if len(named_models) < len(models):
        return UserError(
            "Choose each model from its list, or type its name and press Enter. This then shows what the run would "
            "ask and cost."
        )
    if isinstance(inputs, UserError):
        return inputs
    problem = _problem_with(form, attributes, conditions)
    if problem:
        return UserError(problem)

    stage_models = inputs.pop("models", [])
    spec = form.start | numbers
    spec["models"] = [*models, *stage_models]
    spec["attributes"] = dict(attributes)
    spec["prompts"] = prompts
    spec["conditions"] = dict(conditions)
    spec["inputs"] = inputs
    return {key: value for key, value in spec.items() if value is not None}


def _study_inputs(form: Form) -> dict[str, Any] | UserError:
    try:
        return fields_of(form.start["study"]).inputs(form)
    except UserError as problem:
        return problem


def _number_fields(form: Form) -> dict[str, Any]:
    with st.container(horizontal=True):
        samples = st.number_input(
            "Answers to each question",
            min_value=1,
            max_value=MOST_CALLS,
            value=form.start["samples"],
            **form.kept("samples"),
        )
        temperature = st.number_input(
            "Temperature",
            min_value=0.0,
            max_value=_HIGHEST_TEMPERATURE,
            value=form.start.get("temperature"),
            step=0.1,
            help="Higher gives more varied answers.",
            **form.kept("temperature"),
        )
        max_cost = st.number_input(
            "Spending cap, dollars",
            min_value=0.0,
            value=form.start.get("max_cost"),
            step=1.0,
            placeholder="None",
            **form.kept("cap"),
        )
    return {"samples": samples, "temperature": temperature, "max_cost": max_cost}


def _concurrency_field(form: Form) -> int:
    concurrency: int = st.number_input(
        "Calls at a time",
        min_value=1,
        max_value=MOST_CONCURRENCY,
        value=form.start.get("concurrency", _USUAL_CONCURRENCY),
        **form.kept("concurrency"),
    )
    return concurrency


def _problem_with(form: Form, attributes: Sequence[Attribute], conditions: Sequence[tuple[str, object]]) -> str | None:
    if not _have_own_names(attributes):
        return "Give each attribute a name of its own."
    if not _have_own_names(conditions):
        return "Give each mitigation a name of its own."
    for name, values in attributes:
        is_added = name not in form.preset["spec"]["attributes"]
        if is_added and not values:
            return f"Give {name} some values, or remove it."
    return None


def _have_own_names(rows: Sequence[tuple[str, object]]) -> bool:
    names = [name for name, _ in rows]
    return all(names) and len(set(names)) == len(names)
