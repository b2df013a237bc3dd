"""The frame around every chart: the finding, the chart, its table, its answers, downloads and a citation."""

import hashlib
from collections.abc import Callable

import streamlit as st

from evenhand.analysis.answers import answers_behind
from evenhand.analysis.labels import group_label
from evenhand.analysis.registry import Result
from evenhand.analysis.study import study_of
from evenhand.api.pins import Pin
from evenhand.charts import pictures
from evenhand.charts.base import CLICK, ChartSpec
from evenhand.charts.catalog import chart_for, drawn
from evenhand.components import citation, links, text
from evenhand.components.answers import answer_pages
from evenhand.components.pinboard import pin_button
from evenhand.components.tables import show_table
from evenhand.data.formats import as_csv

_ANSWERS_A_PAGE = 4
# A row of the table, and a status where the mark is one part of a bar.
Mark = tuple[int, str | None]


def chart_frame(result: Result, place: str = "", chart: str | None = None) -> None:
    """`place` tells apart two frames of one view on a page. `chart` names one other than the view's usual."""
    with st.container(border=True, key=f"frame-{result.view.name}{place}", gap="xsmall"):
        if result.table.empty:
            text.headline(result.headline, result.view.title)
            return
        with st.container(horizontal=True, wrap=False):
            text.headline(result.headline, f"{result.view.title}.")
            with st.container(width="content"):
                pin_button(_pin(result, chart_for(result, chart).name), f"{result.view.name}{place}")
        warn_once(result)
        _tabs(result, drawn(result, chart), place)
        text.small(" ".join([*result.caveats, result.source]))


def warn_once(result: Result) -> None:
    if links.first_time(result.warning):
        text.notice(result.warning, warning=True)


def link_to(result: Result) -> str:
    return citation.link(result, st.context.url or "", links.parameters())


def _pin(result: Result, chart: str) -> Pin:
    return Pin.of(result, chart, links.current_page(), citation.link_parameters(result, links.parameters()))


@st.fragment
def _tabs(result: Result, spec: ChartSpec, place: str) -> None:
    # A click belongs to one table: with other filters, the same row number would be another mark.
    asked = result.request.dataset.revision, result.request.selection, result.request.options
    key = f"_{result.view.name}{place}-{hashlib.sha256(repr(asked).encode()).hexdigest()[:8]}"
    names = ["Chart", "Table", "Responses", "Download", "Cite"]
    chart, table, responses, download, citing = st.tabs(
        names, key=f"_tabs-{result.view.name}{place}", on_change="rerun"
    )
    with chart:
        with st.container(key=f"plot-{result.view.name}{place}"):
            _chart(result, spec, key)
        text.paragraph(result.detail)
    if table.open:
        with table:
            show_table(result.table, result.view.title)
            text.small(result.view.method)
    if responses.open:
        with responses:
            _responses(result, st.session_state.get(f"{key}-row"), f"{key}-tab")
    if download.open:
        with download:
            _downloads(result, spec, key)
    if citing.open:
        with citing:
            cite(result)


def _chart(result: Result, spec: ChartSpec, key: str) -> None:
    description = f"{result.view.title}. {result.headline}."
    if result.request.dataset.is_published:
        st.vega_lite_chart(spec=spec, width="stretch", alt=description)
        return
    event = st.vega_lite_chart(spec=spec, width="stretch", alt=description, key=key, on_select="rerun")
    # Each click toggles its mark, so a second click on the same one is noticed too.
    marks = {
        (point["mark"], point.get("status"))
        for point in event["selection"].get(CLICK) or []
        if point.get("mark") is not None
    }
    clicked = marks ^ st.session_state.get(f"{key}-marks", set())
    st.session_state[f"{key}-marks"] = marks
    if len(clicked) == 1:
        st.session_state[f"{key}-row"] = row = clicked.pop()
        _answers_dialog(result, row, f"{key}-dialog")


@st.dialog("The answers behind this mark", width="large")
def _answers_dialog(result: Result, row: Mark, key: str) -> None:
    _responses(result, row, key)


def _responses(result: Result, row: Mark | None, key: str) -> None:
    if result.request.dataset.is_published:
        text.paragraph("This dataset holds only the figures, not the answers behind them.")
        return
    search = answers_behind(result, *(row or (None, None)))
    if row is None:
        text.paragraph(
            "These are all the answers in the selection. Click a mark on the chart to see only those behind it."
        )
    else:
        things = [
            f"“{search.holding[column]}”"
            for column in (*study_of(search.dataset).subjects, "measure")
            if column in search.holding
        ]
        groups = [
            group_label(column, search.holding[column])
            for column in search.dataset.dimensions[2:]
            if column in search.holding
        ]
        text.headline(" · ".join([*things, *groups]) or "All the answers in the selection")
    answer_pages(search, f"{key}-{row}", _ANSWERS_A_PAGE)


def _downloads(result: Result, spec: ChartSpec, key: str) -> None:
    name = f"{result.request.dataset.name}-{result.view.name}"
    files: list[tuple[str, str, str, Callable[[], str | bytes]]] = [
        # The byte-order mark makes Excel read the file as UTF-8.
        ("Table (CSV)", "csv", "text/csv", lambda: as_csv(result.table).encode("utf-8-sig")),
        ("Picture (PNG)", "png", "image/png", lambda: pictures.picture(spec, result, "png")),
        ("Picture (SVG)", "svg", "image/svg+xml", lambda: pictures.picture(spec, result, "svg")),
    ]
    with st.container(horizontal=True):
        for label, suffix, mime, make in files:
            st.download_button(label, make, f"{name}.{suffix}", mime, key=f"{key}-{suffix}", on_click="ignore")
    text.small("The pictures carry their headline and source.")


def cite(result: Result) -> None:
    for label, words in (
        ("To quote", citation.citation(result)),
        (
            "A link to this view of this revision, for anyone who can reach this server",
            link_to(result),
        ),
        ("The command that prints the same numbers", citation.command(result)),
    ):
        text.small(label)
        st.code(words, language=None, wrap_lines=True)
