"""The lists of runs that are going, and of those that are over."""

import math
from typing import Any

import pandas as pd
import streamlit as st

from evenhand.components import text
from evenhand.components.running.monitor import STATE_LABELS, show_run
from evenhand.runs.folder import ACTIVE
from evenhand.runs.listing import run_table
from evenhand.runs.prices import money

_RUNS_A_PAGE = 10


@st.fragment(run_every=2)
def active_runs() -> None:
    runs, _ = run_table()
    _rows(runs[runs["state"].isin(ACTIVE)], button_label="Watch")


def past_runs() -> None:
    runs, problems = run_table()
    text.notice(" ".join(problems), warning=True)
    past = runs[~runs["state"].isin(ACTIVE)]
    if past.empty:
        text.paragraph("There are none yet.")
    if len(past) > _RUNS_A_PAGE:
        page = st.pagination(math.ceil(len(past) / _RUNS_A_PAGE), key="_runs_page")
        start = (page - 1) * _RUNS_A_PAGE
        past = past[start : start + _RUNS_A_PAGE]
    _rows(past, button_label="Open")


def _rows(runs: pd.DataFrame, button_label: str) -> None:
    for row in runs.itertuples():
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(button_label, key=f"_{button_label}-{row.name}"):
                show_run(row.name)
                st.rerun()
            text.paragraph(_summary(row))


def _summary(row: Any) -> str:
    counts = f"{row.answered:,} of {row.calls:,} answered"
    if row.failed:
        counts += f", {row.failed:,} failed"
    if row.spent > 0:
        counts += f", {money(row.spent)}"
    return f"{row.name} · {STATE_LABELS[row.state]} · {counts} · {row.models} · {row.updated:%d %b %Y}"
