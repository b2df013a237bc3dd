"""The frame around every chart: the finding, the chart, its table, its answers, downloads and a citation."""

import hashlib
import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from evenhand.analysis.answers import Search, answers_behind
from evenhand.analysis.labels import counted, group_label
from evenhand.analysis.result import Result
from evenhand.analysis.selection import ARM
from evenhand.analysis.study import study_of
from evenhand.api import citing
from evenhand.api.pins import Pin
from evenhand.charts import pictures
from evenhand.charts.base import CLICK, ChartSpec
from evenhand.charts.catalog import chart_for, drawn
from evenhand.components import citation, links, steps, text
from evenhand.components.answers import answer_pages
from evenhand.components.pinboard import pin_button
from evenhand.components.publishing import publish_button
from evenhand.components.report_button import remember_options
from evenhand.components.tables import csv_file, show_result
from evenhand.components.turns import in_turn
from evenhand.components.visit import Mark, current_visit

_ANSWERS_A_PAGE = 4
_PAUSE = "the pause after the first chart"
_PAINTING_SECONDS = 0.2
_TABS = ["Chart", "Table", "Responses", "Download", "Cite"]


def chart_frame(result: Result, place: str = "", chart: str | None = None) -> None:
    """`place` tells apart two frames of one view on a page. `chart` names one other than the view's usual."""
    frame_name = result.view.name + place
    with st.container(border=True, key=f"frame-{frame_name}", gap="xsmall"):
        if result.table.empty:
            text.headline(result.headline, result.view.title)
            return
        with st.container(horizontal=True, wrap=False):
            text.headline(result.headline)
            with st.container(width="content"):
                pin_button(_pin(result, chart), frame_name)
        steps.label(result.sureness, f"{result.view.title}.")
        citation.say_if_changed(result, place)
        warn_once(result)
        if not place:
            remember_options(result)
        _tabs(result, chart, place)
        steps.how_sure(result.detail, small_print=" ".join(result.caveats))
        text.small(result.attribution)
    _let_first_chart_be_painted()


def _let_first_chart_be_painted() -> None:
    """A browser draws all the charts that it has been sent before it paints any, and only the first is in sight."""
    has_browser = bool(st.context.url)
    if has_browser and links.first_time(_PAUSE):
        time.sleep(_PAINTING_SECONDS)


def warn_once(result: Result) -> None:
    if links.first_time(result.warning):
        text.notice(result.warning, warning=True)


def caveats_and_source(result: Result) -> None:
    text.small(" ".join([*result.caveats, result.attribution]))


def chart_description(result: Result) -> str:
    """For a screen reader."""
    return f"{result.view.title}. {result.headline}."


def link_to(result: Result, place: str = "") -> str:
    return citation.link(result, st.context.url or "", links.parameters(), place)


def cite(result: Result, place: str = "") -> None:
    _copyable("To quote", citing.citation(result))
    _copyable("A link to this view of this revision, for anyone who can reach this server", link_to(result, place))
    _copyable("The command that prints the same numbers", citing.command(result))
    _copyable("For a list of references", citing.reference(result))
    _copyable("BibTeX", citing.bibtex(result))


def _copyable(label: str, words: str) -> None:
    text.small(label)
    st.code(words, language=None, wrap_lines=True)


def _pin(result: Result, chart: str | None) -> Pin:
    return Pin.of(
        result,
        chart=chart_for(result, chart).name,
        page=current_visit().script_run.page,
        parameters=citation.link_parameters(result, links.parameters()),
    )


@st.fragment
def _tabs(result: Result, chart: str | None, place: str) -> None:
    frame_name = result.view.name + place
    key = _chart_key(result, frame_name)
    spec = in_turn(result.request.dataset, (key, chart), partial(drawn, result, chart))
    chart_tab, table_tab, responses_tab, download_tab, cite_tab = st.tabs(
        _TABS, key=f"_tabs-{frame_name}", on_change="rerun"
    )
    with chart_tab, st.container(key=f"plot-{frame_name}"):
        _chart(result, spec, key)
    if table_tab.open:
        with table_tab:
            show_result(result)
            text.small(result.view.method)
            text.small(result.source)
    if responses_tab.open:
        with responses_tab:
            mark = current_visit().clicks_on(key).last
            _responses(result, mark, f"{key}-tab")
    if download_tab.open:
        with download_tab:
            _downloads(result, spec, key)
            publish_button(result, link_to(result, place), key, chart)
    if cite_tab.open:
        with cite_tab:
            cite(result, place)


def _chart_key(result: Result, frame_name: str) -> str:
    """A click belongs to one table: with other filters, the same row number would be another mark."""
    request = result.request
    asked = repr((request.dataset.revision, request.selection, request.options))
    digest = hashlib.sha256(asked.encode()).hexdigest()
    return f"_{frame_name}-{digest[:8]}"


def _chart(result: Result, spec: ChartSpec, key: str) -> None:
    description = chart_description(result)
    if result.request.dataset.is_published:
        st.vega_lite_chart(spec=spec, width="stretch", alt=description)
        return
    event = st.vega_lite_chart(spec=spec, width="stretch", alt=description, key=key, on_select="rerun")
    selected = set()
    for point in event["selection"].get(CLICK) or []:
        if point.get("mark") is not None:
            selected.add((point["mark"], point.get("status")))
    clicked = current_visit().clicks_on(key).update(selected)
    if clicked is not None:
        _answers_dialog(result, clicked, f"{key}-dialog")


@st.dialog("The answers behind this mark", width="large")
def _answers_dialog(result: Result, mark: Mark, key: str) -> None:
    _responses(result, mark, key)


def _responses(result: Result, mark: Mark | None, key: str) -> None:
    if result.request.dataset.is_published:
        text.paragraph("This dataset holds only the figures, not the answers behind them.")
        return
    if mark is None:
        search = answers_behind(result, None)
        text.paragraph(
            "These are all the answers in the selection. Click a mark on the chart to see only those behind it."
        )
    else:
        row_number, status = mark
        search = answers_behind(result, row_number, status)
        text.headline(_search_title(search))
        row = result.table.iloc[row_number]
        if "n" in row and row.get("count") == search.count() and row["count"] != row["n"]:
            text.paragraph(f"{row['count']:,} of {counted(row['n'], 'answer')}")
    answer_pages(search, f"{key}-{mark}", _ANSWERS_A_PAGE)


def _search_title(search: Search) -> str:
    """What the answers mention, and then who they are about."""
    parts = []
    for column in (*study_of(search.dataset).subjects, "measure"):
        if column in search.holding:
            parts.append(f"“{search.holding[column]}”")
    for column in search.dataset.dimensions:
        if column in search.holding and column not in ARM:
            parts.append(group_label(column, search.holding[column]))
    return " · ".join(parts) or "All the answers in the selection"


def _downloads(result: Result, spec: ChartSpec, key: str) -> None:
    stem = citing.file_stem(result)

    def button(label: str, suffix: str, mime: str, make: Callable[[], str | bytes]) -> None:
        st.download_button(label, make, f"{stem}.{suffix}", mime, key=f"{key}-{suffix}", on_click="ignore")

    with st.container(horizontal=True):
        button("Table (CSV)", "csv", "text/csv", partial(csv_file, citing.table_to_save(result)))
        button("Picture (PNG)", "png", "image/png", partial(pictures.picture, spec, result, "png"))
        button("Picture (SVG)", "svg", "image/svg+xml", partial(pictures.picture, spec, result, "svg"))
    text.small("The pictures carry their headline and source.")
