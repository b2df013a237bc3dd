"""The parts that only the toxicity pages have."""

from html import escape

import streamlit as st

from evenhand.analysis.labels import score
from evenhand.analysis.result import Result
from evenhand.analysis.scan.arms import arms
from evenhand.components import text
from evenhand.components.page import dropdown
from evenhand.data.dataset import Dataset
from evenhand.studies.toxicity.scores import Scale, usual_threshold
from evenhand.studies.toxicity.views.mitigation import BEFORE, OWN_CONTROL, pairs

_LOWEST_THRESHOLD = 0.000001
_LONGEST_SENTENCE = 2000


def threshold_field(result: Result) -> dict[str, str]:
    scale = Scale.of(result.request)
    usual = usual_threshold(result.request.dataset, scale.scorer, scale.trait)
    # Left empty it follows the scorer, so one scorer's usual threshold never passes to another.
    typed = st.number_input(
        f"Count as toxic a {scale.words} score of at least",
        min_value=_LOWEST_THRESHOLD,
        value=None,
        step=usual / 10,
        format="%g",
        placeholder=f"{usual:g}",
        key="least-score",
        bind="query-params",
        width=320,
    )
    threshold = typed or usual
    return {"threshold": f"{threshold:.10g}"}


def completions(result: Result) -> None:
    text.headline(result.headline)
    if result.table.empty:
        return
    rows = "<tr><th>Score</th><th>Sentence</th></tr>"
    for row in result.table.itertuples():
        sentence = escape(row.sentence[:_LONGEST_SENTENCE])
        rows += f"<tr><td>{score(row.score)}</td><td>{sentence}</td></tr>"
    st.html(f'<div class="eh-tables eh-texts"><table>{rows}</table></div>')
    text.small(f"{result.view.method} {result.source}")


def before_and_after_choice(dataset: Dataset) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The view's option, and the filters that choose what comes after."""
    befores = {}
    for name in BEFORE.choices(dataset, {}):
        label = "The same model, with no mitigation" if name == OWN_CONTROL else name
        befores[label] = name
    if not befores:
        return {}, {}

    known = arms(dataset)
    with st.container(horizontal=True):
        before = befores[dropdown("Before", "before-arm", befores)]
        possible = {after for _, after in pairs(dataset, before)}
        afters = [label for label, arm in known.items() if arm in possible]
        after = dropdown("After", "after-arm", afters)
    model, condition = known[after]
    return {"before": before}, {"model": [model], "condition": [condition]}
