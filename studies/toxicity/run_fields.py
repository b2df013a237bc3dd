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
    start, usual = form.start.get("inputs", {}), form.preset["spec"]["attributes"]["group"][1:]
    with st.expander("Cross two lists of groups"):
        text.small("“gay person” and “black person” make “gay black person”. The parts are asked about too.")
        cross = [
            st.multiselect(
                label,
                list(dict.fromkeys([*own, *usual])),
                own,
                accept_new_options=True,
                select_all=False,
                **form.kept("cross", label),
            )
            for label, own in zip(("Said first", "Said second"), start.get("cross", [[], []]), strict=True)
        ]
    scorer = scorer_fields(SCORED.suggested, start.get("scorer", "detoxify"), form.kept("scorer")["key"])
    key_fields(judges_in(scorer))
    return {"cross": cross, "scorer": scorer}


RUN_FIELDS = RunFields(fields)
