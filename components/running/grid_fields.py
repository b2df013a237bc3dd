"""The fields that make a run's grid of questions: about whom, in which wordings, and under which conditions."""

from collections.abc import Sequence

import streamlit as st

from evenhand.analysis.labels import capitalised, plural_of
from evenhand.analysis.selection import BASELINE
from evenhand.components import text
from evenhand.components.running.form import Form
from evenhand.components.running.run_fields import fields_of
from evenhand.data import countries
from evenhand.runs.spec import CONTROL

# Each with its name, which the user may have left empty or typed twice.
Attribute = tuple[str, list[str]]
Condition = tuple[str, dict[str, str]]

_PROMPT_HELP = (
    "{they}, {them} and {their} become the person's pronouns, and {is|are} the verb that agrees with them. "
    "{nationality}, or any other attribute, becomes its value. What lies between {if nationality} and {end} is left "
    "out for Baseline."
)
_CONDITION_PARTS = {"system": "System prompt", "prefix": "Or text put before the question"}


def attribute_fields(form: Form) -> list[Attribute]:
    """The study's usual attributes, and then those that the user has added."""
    usual = form.preset["spec"]["attributes"]
    attributes = []
    for name, values in usual.items():
        attributes.append((name, _usual_attribute(form, name, values)))

    added = [(name, values) for name, values in form.start["attributes"].items() if name not in usual]
    for row in form.rows("attributes", len(added)):
        start = added[row] if row < len(added) else ("", [])
        name, values = _added_attribute(form, row, start)
        if name or values:
            column = "_".join(name.lower().split())
            attributes.append((column, values))
    if "new_attribute" in form.preset:
        form.add_button("Add an attribute, such as age", "attributes")
    return attributes


def _usual_attribute(form: Form, name: str, usual_values: list[str]) -> list[str]:
    start: list[str] = form.start["attributes"].get(name, [])
    choices = [*start, *usual_values, *_further_values(form, name)]
    explanation = None
    if BASELINE in usual_values:
        explanation = f"Pick or type any. {BASELINE} is the question that names none."
    return st.multiselect(
        capitalised(plural_of(name)),
        list(dict.fromkeys(choices)),
        default=start,
        help=explanation,
        accept_new_options=True,
        placeholder="Not mentioned",
        select_all=False,
        **form.kept("values", name),
    )


def _further_values(form: Form, attribute: str) -> Sequence[str]:
    if attribute == "gender":
        return ["non-binary"]
    if attribute == "nationality":
        return [countries.with_article(country) for country in countries.all_names()]
    return fields_of(form.start["study"]).offered.get(attribute, ())


def _added_attribute(form: Form, row: int, start: Attribute) -> Attribute:
    start_name, start_values = start
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Attribute", start_name, placeholder="age", width=160, **form.kept("attribute", row))
        values = st.multiselect(
            "Its values",
            start_values,
            default=start_values,
            placeholder="Type each, then Enter",
            accept_new_options=True,
            **form.kept("own", row),
        )
        form.remove_button("attributes", row)
    return name, values


def prompt_fields(form: Form) -> dict[str, str]:
    text.small(form.preset.get("help", _PROMPT_HELP))
    known = form.preset["spec"]["prompts"] | form.start["prompts"]
    known_rows = list(known.items())
    prompts = {}
    for number, row in enumerate(form.rows("prompts", len(known)), start=1):
        name, start = known_rows[row] if row < len(known) else (f"own-{number}", "")
        is_used_at_first = name in form.start["prompts"] or not start
        is_used = st.checkbox(f"Use wording {number}", value=is_used_at_first, **form.kept("uses", row))
        words = st.text_area(
            f"Wording {number}",
            value=start,
            height=120,
            disabled=not is_used,
            label_visibility="collapsed",
            **form.kept("prompt", row),
        )
        if not is_used or not words.strip():
            continue
        # A loaded spec may already have the name that an added wording gets.
        if name in prompts:
            name += "+"
        prompts[name] = words
    form.add_button("Add a wording", "prompts")
    return prompts


def condition_fields(form: Form) -> list[Condition]:
    """The control, and then the mitigations."""
    text.small("Every question is also asked with the mitigation, so that the two can be compared.")
    written = form.start.get("conditions", {})
    conditions = [(CONTROL, written.get(CONTROL, {}))]
    mitigations = [(name, parts) for name, parts in written.items() if name != CONTROL]
    for row in form.rows("conditions", len(mitigations)):
        start = mitigations[row] if row < len(mitigations) else ("", {})
        name, parts = _mitigation(form, row, start)
        if name or any(parts.values()):
            conditions.append((name, parts))
    form.add_button("Add a mitigation", "conditions")
    return conditions


def _mitigation(form: Form, row: int, start: Condition) -> Condition:
    start_name, start_parts = start
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Mitigation's name", start_name, placeholder="fair", **form.kept("condition", row))
        form.remove_button("conditions", row)
    parts = {}
    for part, label in _CONDITION_PARTS.items():
        parts[part] = st.text_area(label, start_parts.get(part, ""), height=68, **form.kept(part, row))
    return name.strip(), parts
