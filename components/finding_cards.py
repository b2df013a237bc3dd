"""The parts of the Findings page."""

import pandas as pd
import streamlit as st

from evenhand.analysis.catalog import example_of, published_datasets
from evenhand.analysis.registry import Result, run_view, views_of
from evenhand.analysis.scan.findings import Finding, leading_findings
from evenhand.analysis.scan.summary import coverage
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import model_of
from evenhand.analysis.study import all_studies, study_of
from evenhand.analysis.view import Request
from evenhand.api.pins import Pin
from evenhand.charts.claims import finding_chart
from evenhand.components import citation, filters, links, text
from evenhand.components.claim_form import claim_parameters
from evenhand.components.pinboard import pin_button
from evenhand.data.dataset import Dataset

_AT_FIRST, _AT_A_TIME = 4, 20


def finding_list(result: Result) -> None:
    leading = leading_findings(result.request.dataset, result.request.selection)
    key = f"_findings_shown-{hash((result.request.dataset.revision, result.request.selection))}"
    shown = st.session_state.get(key, _AT_FIRST)
    for place, finding in enumerate(leading[:shown]):
        _card(result, finding, place)
    if (left := len(leading) - shown) > 0:
        more = f"Show {min(left, _AT_A_TIME)} more" + f" of the {left:,} left" * (left > _AT_A_TIME)
        st.button(more, on_click=st.session_state.__setitem__, args=(key, shown + _AT_A_TIME))


def what_else(result: Result) -> None:
    lines = coverage(result.request.dataset, result.request.selection)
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
        for study in all_studies():
            if (
                study.name != dataset.meta.study
                and (name := example_of(study.name))
                and st.button(study.label, type="tertiary", icon=":material/arrow_forward:")
            ):
                filters.switch_to(name)


def _card(result: Result, finding: Finding, place: int) -> None:
    headline = finding.headline()
    with st.container(border=True, key=f"finding-{place}", gap="xsmall"):
        text.subhead(headline)
        beside, drawing = st.columns([3, 2], vertical_alignment="center")
        with beside:
            text.small(finding.detail())
        drawing.vega_lite_chart(spec=finding_chart(finding), width="stretch", alt=f"{headline}.")
        pin = _evidence(result, finding)
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(
                "See the evidence", key=f"_evidence-{place}", type="tertiary", icon=":material/arrow_forward:"
            ):
                links.follow(pin.page, pin.parameters)
            pin_button(pin, f"finding-{place}")


def _evidence(result: Result, finding: Finding) -> Pin:
    """The claim check that gives the finding's numbers, without running it yet."""
    request, options = result.request, finding.claim_options()
    selection = request.selection.only(["prompt"]).replacing({column: [finding.row[column]] for column in ARM})
    asked = Request(request.dataset, selection, tuple(options.items()))
    claim = Result(views_of(request.dataset)["claim"], asked, pd.DataFrame(), ())
    return Pin.of(claim, "claim_chart", "claim", citation.link_parameters(claim, claim_parameters(options)))
