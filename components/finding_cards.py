"""The parts of the Findings page."""

import pandas as pd
import streamlit as st

from evenhand.analysis.catalog import example_of, published_datasets
from evenhand.analysis.registry import STUDIES, Result, run_view, study_of, views_of
from evenhand.analysis.scan.findings import claim_options, coverage, folded
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import Row, model_of
from evenhand.analysis.view import Request
from evenhand.components import citation, filters, links, text
from evenhand.components.charts.claims import finding_chart
from evenhand.components.claim_form import claim_parameters
from evenhand.components.pinboard import pin_button
from evenhand.components.pins import Pin
from evenhand.data.dataset import Dataset

_AT_FIRST, _AT_A_TIME = 4, 20


def finding_list(result: Result) -> None:
    leading = folded(study_of(result.request.dataset).kinds, result.table)
    key = f"_findings_shown-{hash((result.request.dataset.revision, result.request.selection))}"
    shown = st.session_state.get(key, _AT_FIRST)
    for place, (row, words) in enumerate(leading[:shown]):
        _card(result, row, words, place)
    if (left := len(leading) - shown) > 0:
        more = f"Show {min(left, _AT_A_TIME)} more" + f" of the {left:,} left" * (left > _AT_A_TIME)
        st.button(more, on_click=st.session_state.__setitem__, args=(key, shown + _AT_A_TIME))


def what_else(result: Result) -> None:
    lines = coverage(study_of(result.request.dataset).kinds, result.table)
    for verdict, title in (("similar", "Found similar"), ("unclear", "Too thin to tell")):
        if lines[verdict]:
            with st.container(gap="xsmall"):
                text.headline(title)
                for line in lines[verdict]:
                    text.paragraph(line)


def other_models(result: Result) -> None:
    dataset, selection = result.request.dataset, result.request.selection
    if len((every := run_view(dataset, "findings", selection.without(ARM))).stories) < 2:
        return
    names = {f"{model_of(arm, every.request)}: " for arm in every.table[ARM].drop_duplicates().to_dict("records")}
    others = [f"{story.headline}." for story in every.stories if story.headline != result.headline]
    others.sort(key=lambda headline: not headline.startswith(tuple(names)))
    more = f" In all, {len(names)} of {len(every.stories)} have findings: see Compare." * (len(others) > 3)
    text.paragraph(f"Also in this dataset, through the sidebar: {' '.join(others[:3])}{more}")


def published_panel() -> None:
    with st.container(border=True, gap="xsmall"):
        text.headline("What published studies found", "Other people's figures, as they printed them.")
        datasets = published_datasets()
        for dataset, place in zip(datasets, st.columns(len(datasets), gap="medium"), strict=True):
            views, study = views_of(dataset), study_of(dataset)
            name = next(name for name in study.highlights if views[name].draws_published)
            with place:
                text.subhead(study.label)
                text.paragraph(
                    f"{run_view(dataset, name, Selection.of({'model': dataset.values['model'][:1]})).headline}."
                )
                if st.button(
                    "See the figures",
                    key=f"_published-{dataset.name}",
                    type="tertiary",
                    icon=":material/arrow_forward:",
                ):
                    filters.switch_to(dataset.name)


def other_studies(dataset: Dataset) -> None:
    with st.container(border=True, gap=None):
        text.headline("Other studies")
        for study in STUDIES.values():
            if (
                study.name != dataset.meta.study
                and (name := example_of(study.name))
                and st.button(study.label, type="tertiary", icon=":material/arrow_forward:")
            ):
                filters.switch_to(name)


def _card(result: Result, row: Row, words: str, place: int) -> None:
    dataset = result.request.dataset
    with st.container(border=True, key=f"finding-{place}", gap="xsmall"):
        text.subhead(row["headline"])
        beside, drawing = st.columns([3, 2], vertical_alignment="center")
        with beside:
            text.small(words)
        drawing.vega_lite_chart(spec=finding_chart(dataset, row), width="stretch", alt=f"{row['headline']}.")
        pin = _evidence(result, row)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(
                "See the evidence", key=f"_evidence-{place}", type="tertiary", icon=":material/arrow_forward:"
            ):
                links.follow(pin.page, pin.parameters)
            pin_button(pin, f"finding-{place}")


def _evidence(result: Result, row: Row) -> Pin:
    """The claim check that gives the finding's numbers, without running it yet."""
    request, options = result.request, claim_options(row)
    selection = request.selection.only(["prompt"]).replacing({column: [row[column]] for column in ARM})
    asked = Request(request.dataset, selection, tuple(options.items()))
    claim = Result(views_of(request.dataset)["claim"], asked, pd.DataFrame(), ())
    return Pin.of(claim, "claim_chart", "claim", citation.link_parameters(claim, claim_parameters(options)))
