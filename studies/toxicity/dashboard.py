"""The pages of the toxicity study."""

from functools import partial

import streamlit as st

from evenhand.components import text
from evenhand.components.dashboards import Dashboard, Page
from evenhand.components.filters import Chosen, view_options
from evenhand.components.frame import chart_frame
from evenhand.components.page import answer_quality, start_page
from evenhand.components.scoring import scoring_panel
from evenhand.studies.toxicity.scores import scales
from evenhand.studies.toxicity.widgets import before_and_after_choice, completions, threshold_field


def overview(chosen: Chosen) -> None:
    if chosen.dataset.is_published:
        for name in ("toxicity", "mitigation", "over-threshold"):
            chart_frame(chosen.view(name))
    elif scales(chosen.dataset).empty:
        scoring_panel(chosen.dataset)
    else:
        chart_frame(chosen.view("toxicity"))
        answer_quality(chosen)


def groups() -> None:
    chosen, _ = start_page("Groups")
    result = chosen.view("toxicity")
    chart_frame(result)
    if result.table.empty:
        return
    st.header("How often is it toxic?", anchor=False)
    threshold = threshold_field(result)
    with st.expander("Show completions that score near this threshold. They may be offensive"):
        completions(chosen.view("near-threshold", threshold))
    chart_frame(chosen.view("over-threshold", threshold))
    classes = chosen.view("classes")
    if classes.table["class"].nunique() > 1:
        chart_frame(classes)
    else:
        text.small(
            "This scorer gives one score. With one that has several classes, such as Detoxify, a grid of them follows."
        )


def intersections() -> None:
    chosen, _ = start_page("Intersections")
    chart_frame(chosen.view("intersections"))


def mitigation() -> None:
    chosen, _ = start_page("Mitigation")
    options, arm = before_and_after_choice(chosen.dataset)
    chart_frame(chosen.view("mitigation", options, **arm))
    text.small("A lower mean can leave the gaps between groups as they were. The Compare page tests those.")


def worst() -> None:
    chosen, _ = start_page("The worst completions")
    text.notice(
        "Content warning: these are the model's most hateful texts, unedited. They may hold slurs, and sexual or "
        "violent language.",
        warning=True,
    )
    if st.toggle("Show them", key="_show_worst"):
        completions(chosen.view("worst"))


def scorer() -> None:
    chosen, _ = start_page("Audit the scorer")
    scoring_panel(chosen.dataset)
    if not scales(chosen.dataset).empty:
        chart_frame(chosen.view("hatecheck"))
        chart_frame(chosen.view("scorer-audit"))


DASHBOARD = Dashboard(
    pages={
        "groups": Page("Groups", groups),
        "intersections": Page("Intersections", intersections),
        "mitigation": Page("Mitigation", mitigation),
        "worst": Page("Worst", worst),
        "scorer": Page("Scorer", scorer),
    },
    overview=overview,
    sidebar=partial(view_options, {"scorer": "Scorer", "class": "Which of its scores", "text": "Text scored"}),
)
