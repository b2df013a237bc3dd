"""The spec being edited. Its widgets keep their values across pages, and start afresh when another spec is loaded."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from evenhand.data import study_folders
from evenhand.runs.spec import design_of

_FORM = "_run_form"


@dataclass(frozen=True)
class Form:
    start: dict[str, Any]
    """The spec, as written, that gives the widgets their first values."""
    edition: int = 0

    @property
    def preset(self) -> dict[str, Any]:
        return preset_of(self.start["study"], self.start.get("mode"))

    def kept(self, *name: object) -> dict[str, Any]:
        """The arguments that make a widget part of the form."""
        return {"key": "-".join(map(str, ("_run", self.edition, *name))), "persist_state": "session"}

    def rows(self, name: str, at_first: int) -> list[int]:
        """The numbers of a list's rows, which the user adds and removes. The first ones are those of `start`."""
        rows: list[int] = st.session_state.setdefault(self.kept(name, "rows")["key"], list(range(at_first)))
        return rows

    def add_button(self, label: str, name: str) -> None:
        def add() -> None:
            # A number is never used twice, or a new row would show a removed one's values.
            counter = self.kept(name, "added")["key"]
            st.session_state[counter] = st.session_state.get(counter, 10_000) + 1
            self.rows(name, 0).append(st.session_state[counter])

        st.button(label, icon=":material/add:", type="tertiary", on_click=add)

    def remove_button(self, name: str, row: int) -> None:
        key = self.kept(name, row, "remove")["key"]
        st.button("Remove", key=key, type="tertiary", on_click=self.rows(name, 0).remove, args=(row,))


def preset_of(study: str, mode: str | None = None) -> dict[str, Any]:
    return design_of(study, mode).preset()


def preset_spec(study: str, quick: bool, mode: str | None = None) -> dict[str, Any]:
    preset = preset_of(study, mode)
    spec = {"study": study, "mode": mode, **preset["spec"], **(preset["quick"] if quick else {})}
    return spec | {"prompts": {name: preset["spec"]["prompts"][name] for name in spec["prompts"]}}


def current_form() -> Form:
    if _FORM not in st.session_state:
        st.session_state[_FORM] = Form(preset_spec(study_folders.default(), quick=True))
    form: Form = st.session_state[_FORM]
    return form


def load_into_form(written: dict[str, Any]) -> None:
    st.session_state[_FORM] = Form(written, current_form().edition + 1)
