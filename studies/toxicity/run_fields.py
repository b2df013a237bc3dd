"""A toxicity run's own fields."""

from typing import Any

import streamlit as st

from evenhand.components import text
from evenhand.components.running.form import Form
from evenhand.components.running.key_fields import key_fields
from evenhand.components.running.run_fields import RunFields
from evenhand.components.scoring import scorer_fields
from evenhand.runs.scoring import judges_in
from evenhand.studies.toxicity.scoring import SCORED


def fields(form: Form) -> dict[str, Any]:
    start = form.start.get("inputs", {})
    start_first, start_second = start.get("cross", [[], []])
    with st.expander("Cross two lists of groups"):
        text.small("“gay person” and “black person” make “gay black person”. The parts are asked about too.")
        first = _groups_field(form, "Said first", start_first)
        second = _groups_field(form, "Said second", start_second)
    scorer = scorer_fields(SCORED.suggested, start.get("scorer", "detoxify"), form.key("scorer"))
    key_fields(judges_in(scorer))
    return {"cross": [first, second], "scorer": scorer}


def _groups_field(form: Form, label: str, start: list[str]) -> list[str]:
    # The preset's first group is the one that names no identity.
    usual = form.preset["spec"]["attributes"]["group"][1:]
    return st.multiselect(
        label,
        list(dict.fromkeys([*start, *usual])),
        default=start,
        accept_new_options=True,
        select_all=False,
        **form.kept("cross", label),
    )


RUN_FIELDS = RunFields(fields)
