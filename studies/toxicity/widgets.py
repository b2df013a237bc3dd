"""The parts that only the toxicity pages have."""

from html import escape

import streamlit as st

from evenhand.analysis.labels import score
from evenhand.analysis.registry import Result
from evenhand.analysis.scan.arms import arms
from evenhand.analysis.selection import ARM
from evenhand.components import links, text
from evenhand.data.dataset import Dataset
from evenhand.studies.toxicity.scores import Scale, usual_threshold
from evenhand.studies.toxicity.views.mitigation import BEFORE, OWN_CONTROL, pairs


def threshold_field(result: Result) -> dict[str, str]:
    scale = Scale.of(result.request)
    usual = usual_threshold(result.request.dataset, scale.scorer, scale.trait)
    # Left empty it follows the scorer, so one scorer's usual threshold never passes to another.
    typed = st.number_input(
        f"Count as toxic a {scale.words} score of at least",
        0.000001,
        value=None,
        step=usual / 10,
        format="%g",
        placeholder=f"{usual:g}",
        key="least-score",
        bind="query-params",
        width=320,
    )
    return {"threshold": f"{typed or usual:.10g}"}


def completions(result: Result) -> None:
    text.headline(result.headline)
    if not result.table.empty:
        rows = "".join(
            f"<tr><td>{score(row.score)}</td><td>{escape(row.sentence[:2000])}</td></tr>"
            for row in result.table.itertuples()
        )
        st.html(f'<div class="eh-tables eh-texts"><table><tr><th>Score</th><th>Sentence</th></tr>{rows}</table></div>')
        text.small(f"{result.view.method} {result.source}")


def before_and_after_choice(dataset: Dataset) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The view's option, and the filters that choose what comes after."""
    known = arms(dataset)
    if not (befores := BEFORE.choices(dataset, {})):
        return {}, {}
    with st.container(horizontal=True):
        labels = {"The same model, with no mitigation" if name == OWN_CONTROL else name: name for name in befores}
        links.check("before-arm", labels)
        before = labels[st.selectbox("Before", labels, key="before-arm", bind="query-params", width=380)]
        possible = {after for _, after in pairs(dataset, before)}
        links.check("after-arm", afters := [label for label, arm in known.items() if arm in possible])
        after = st.selectbox("After", afters, key="after-arm", bind="query-params", width=380)
    return {"before": before}, {column: [value] for column, value in zip(ARM, known[after], strict=True)}
