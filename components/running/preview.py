"""What a run would do, and the buttons that test and start it."""

import re
from datetime import date
from html import escape
from itertools import count
from typing import Any

import streamlit as st

from evenhand.analysis.labels import counted
from evenhand.analysis.study import study_named
from evenhand.components import text
from evenhand.components.answers import raw_answer, raw_question
from evenhand.components.running.key_fields import keys_of
from evenhand.components.running.monitor import show_run
from evenhand.components.running.run_fields import fields_of
from evenhand.components.workspace.actions import attempt
from evenhand.data import store
from evenhand.data.errors import UserError
from evenhand.runs import background
from evenhand.runs.folder import Run, run_names
from evenhand.runs.grid import Grid
from evenhand.runs.plan import called_models, plan_of, warnings
from evenhand.runs.publishing import dropped_note
from evenhand.runs.spec import Spec
from evenhand.runs.spec_file import as_toml, spec_from
from evenhand.runs.trial import try_one_call

_MEASURED = "_measured_seconds"
_QUESTIONS_A_PAGE = 2


def preview(written: dict[str, Any] | UserError) -> None:
    text.headline("Before you start")
    if isinstance(written, UserError):
        text.notice(str(written))
        return
    try:
        spec = spec_from(written)
    except UserError as problem:
        text.notice(str(problem), warning=True)
        return
    facts = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suggested = _free_name(spec)
        name = (
            st.text_input("Name of the run", placeholder=suggested, key="_run_name", max_chars=80).strip() or suggested
        )
        is_testing, is_starting = st.button("Test one call"), st.button("Start", type="primary")
    if is_testing:
        _test(spec)
    if is_starting:
        _start(name, spec)
    with facts:
        plan = plan_of(spec, measured=st.session_state.get(_MEASURED))
        rows = "".join(f"<dt>{name}</dt><dd>{escape(words)}</dd>" for name, words in plan.facts().items())
        st.html(f'<dl class="eh-facts">{rows}</dl>')
        for warning in warnings(spec):
            text.notice(warning, warning=True)
    fields_of(spec.study).preview(spec)
    _questions(spec)
    st.download_button(
        "Download the spec (TOML)", as_toml(spec), f"{_plain(name)}.toml", "application/toml", on_click="ignore"
    )


def _test(spec: Spec) -> None:
    for model in spec.models:
        with attempt() as progress:
            progress(f"Asking {model.label}")
            trial = try_one_call(spec, model.label, keys_of(spec.models))
            st.session_state.setdefault(_MEASURED, {})[model.label] = trial.seconds
            dropped = trial.reply.parameters.get("dropped")
            text.notice(
                f"{model.label} answered in {trial.seconds:.1f} s. "
                f"{dropped_note(model.label, dropped) if dropped else ''}"
            )
            raw_answer(
                trial.reply.parameters.get("prefill", ""),
                trial.reply.text,
                trial.reply.finish_reason,
                study_named(spec.study).may_offend,
            )


def _start(name: str, spec: Spec) -> None:
    with attempt() as progress:
        if Run(name).exists() and Run(name).status().answered:
            raise UserError(f"There is already a run named {name}. Open it under Past runs, or choose another name.")
        progress("Starting")
        background.start(Run(name), spec, keys_of(called_models(spec)))
        show_run(name)
        st.rerun()


def _questions(spec: Spec) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.headline(f"The {counted(spec.cells, 'exact question')}")
        pages = -(-spec.cells // _QUESTIONS_A_PAGE)
        page = st.pagination(pages, key=f"_questions-{pages}", max_visible_pages=5, width=260) if pages > 1 else 1
    grid = Grid(spec)
    for number in range((page - 1) * _QUESTIONS_A_PAGE, min(spec.cells, page * _QUESTIONS_A_PAGE)):
        request = grid.first(number)
        varied = {name: value for name, value in request.cell.items() if len(spec.axes[name]) > 1}
        raw_question(varied, request.text, request.system, request.prefill)


def _free_name(spec: Spec) -> str:
    stem = f"{_plain(spec.models[0].label.rpartition('/')[2])[:50]}-{date.today():%m-%d}"
    taken = {name.casefold() for name in (*store.names(), *run_names())}
    return next(name for number in count(1) if (name := stem + f"-{number}" * (number > 1)) not in taken)


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", name.lower()).strip("-.") or "run"
