"""One run, going or over, and the list of them all."""

from contextlib import suppress

import pandas as pd
import streamlit as st

from evenhand.analysis.labels import counted
from evenhand.analysis.study import study_named
from evenhand.components import filters, text
from evenhand.components.answers import arriving_answer
from evenhand.components.running.form import load_into_form
from evenhand.components.running.key_fields import key_fields, keys_of
from evenhand.components.workspace.actions import attempt
from evenhand.data import store
from evenhand.runs import background
from evenhand.runs.folder import ACTIVE, Run, Status
from evenhand.runs.listing import problems_in_words, progress_in_words, run_table
from evenhand.runs.plan import called_models, plan_of
from evenhand.runs.prices import money
from evenhand.runs.publishing import NotScored, publish
from evenhand.runs.spec import MOST_CALLS, Spec
from evenhand.runs.spec_file import as_toml, changed

_STATES = {
    "running": "Running",
    "stopping": "Stopping once the calls in flight are saved",
    "saving": "Reading the answers",
    "finished": "Finished",
    "stopped": "Stopped",
    "capped": "Stopped at the spending cap",
    "halted": "Stopped by a problem",
    "interrupted": "Interrupted; every saved answer is kept",
}
_RUNS_A_PAGE = 10


def shown_run() -> str | None:
    return st.query_params.get("run")


def show_run(name: str | None) -> None:
    """It is kept in the URL, so a reload comes back to it."""
    if name is None:
        st.query_params.pop("run", None)
    else:
        st.query_params["run"] = name


def monitor(run: Run) -> None:
    spec, status = run.spec(), run.status()
    if status.state in ACTIVE:
        _while_active(run)
        return
    _progress(run, status)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_opening = st.button("Open the results", type="primary", disabled=not status.answered)
        st.button("Copy into a new run", on_click=_copy, args=(spec,))
        st.download_button("Download the spec (TOML)", as_toml(spec), f"{run.name}.toml", on_click="ignore")
        if st.button("Delete…"):
            _confirm_deletion(run)
    if is_opening:
        _open_results(run, is_saved=status.state == "finished")
    with st.container(border=True):
        _go_on(run, spec, status)
    _latest(run, status)


@st.fragment(run_every=2)
def active_runs() -> None:
    table, _ = run_table()
    _run_rows(table[table["state"].isin(ACTIVE)], "Watch")


def past_runs() -> None:
    table, problems = run_table()
    text.notice(" ".join(problems), warning=True)
    if (table := table[~table["state"].isin(ACTIVE)]).empty:
        text.paragraph("There are none yet.")
    if len(table) > _RUNS_A_PAGE:
        page = st.pagination(-(-len(table) // _RUNS_A_PAGE), key="_runs_page")
        table = table[(page - 1) * _RUNS_A_PAGE : page * _RUNS_A_PAGE]
    _run_rows(table, "Open")


def _state_in_words(state: str, failed: int) -> str:
    return _STATES[state] + (", with calls that failed" if state == "finished" and failed else "")


def _run_rows(table: pd.DataFrame, action: str) -> None:
    for row in table.itertuples():
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(action, key=f"_{action}-{row.name}"):
                show_run(row.name)
                st.rerun()
            failed = f", {row.failed:,} failed" if row.failed else ""
            spent = f", {money(row.spent)}" if row.spent > 0 else ""
            text.paragraph(
                f"{row.name} · {_STATES[row.state]} · {row.answered:,} of {row.calls:,} answered{failed}{spent} · "
                f"{row.models} · {row.updated:%d %b %Y}"
            )


@st.fragment(run_every=1)
def _while_active(run: Run) -> None:
    status = run.status()
    if status.state not in ACTIVE:
        st.rerun()
    _progress(run, status)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Stop", on_click=run.ask_to_stop, disabled=status.state != "running")
        is_opening = st.button("Open the results so far", disabled=not status.answered)
        text.small("The run goes on if you leave this page or close the tab.")
    if is_opening:
        _open_results(run, is_saved=status.state == "saving")
    _latest(run, status)


def _progress(run: Run, status: Status) -> None:
    with st.container(gap="xsmall"):
        text.headline(f"{run.name}: {_state_in_words(status.state, status.failed)}")
        st.progress(min(1.0, status.answered / max(1, status.total)))
        text.paragraph(progress_in_words(status) + " The cost is not known." * (status.spent is None))
        text.notice(status.message, warning=status.state in ("halted", "capped"))
        text.notice(" ".join(problems_in_words(status)), warning=True)


def _latest(run: Run, status: Status) -> None:
    if status.latest:
        text.headline("The latest answers")
    hidden = study_named(run.spec().study).may_offend
    for record in status.latest:
        arriving_answer(record, hidden)


def _open_results(run: Run, is_saved: bool) -> None:
    with attempt() as progress:
        if not is_saved or run.name not in store.names():
            # A dataset with no scores says so, and offers the scorers.
            with suppress(NotScored):
                publish(run, progress, keys_of(called_models(run.spec())))
        filters.switch_to(run.name, page="")


def _go_on(run: Run, spec: Spec, status: Status) -> None:
    text.small("Ask for more, keeping every answer that is here.")
    key_fields(called_models(spec))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"_{run.name}-{spec.samples}-{spec.max_cost}"
        samples = st.number_input("Answers to each question", spec.samples, MOST_CALLS, width=200, key=f"{key}-samples")
        cap = spec.max_cost
        if cap is not None:
            cap = st.number_input("Spending cap, dollars", 0.0, value=cap, step=1.0, width=200, key=f"{key}-cap")
        calls = status.total // spec.samples * samples - status.answered
        verb = "Top up" if samples > spec.samples or status.state == "finished" else "Resume"
        is_idle = samples == spec.samples and calls <= status.failed
        is_resuming = st.button(verb if is_idle else f"{verb}: {counted(calls, 'call')}", disabled=is_idle)
        is_retrying = bool(status.failed) and st.button(f"Retry the {status.failed:,} that failed")
    if (
        not is_idle
        and (plan := plan_of(spec.model_copy(update={"samples": samples, "max_cost": cap}), status.answered)).most_cost
    ):
        text.small(plan.facts()["Cost"])
    if is_resuming or is_retrying:
        with attempt() as progress:
            progress("Starting")
            wanted = changed(spec, samples=None if is_retrying else samples, max_cost=cap)
            background.start(run, wanted, keys_of(called_models(spec)), only_failures=is_retrying)
            st.rerun()


def _copy(spec: Spec) -> None:
    load_into_form(spec.written())
    show_run(None)


@st.dialog("Delete this run?")
def _confirm_deletion(run: Run) -> None:
    text.paragraph(f"This removes the journal of {run.name}, so it can no longer be resumed. Its dataset stays.")
    if st.button("Delete it", type="primary"):
        with attempt():
            run.delete()
            show_run(None)
            st.rerun()
