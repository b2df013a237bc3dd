"""The sidebar's choices about verdicts: the margin, the reference group and a placebo."""

from collections.abc import Callable, Sequence

import streamlit as st

from evenhand.analysis.scan.terms import BASE, MARGIN, PLACEBO, USUAL, all_groups
from evenhand.components import links
from evenhand.data.dataset import Dataset

# Each option's name in a link. No attribute's name has a dash, so these cannot hide a filter.
PARAMETERS = {MARGIN.name: "similar-within", BASE.name: "reference-group", PLACEBO.name: "placebo-group"}


def verdict_terms(dataset: Dataset, select: Callable[..., str]) -> dict[str, str]:
    """The options that were changed from the usual. `select` draws a select box of the sidebar."""
    groups = [USUAL, *all_groups(dataset)]
    chosen = {}

    def offer(option: str, label: str, choices: Sequence[str], explanation: str) -> None:
        links.check(PARAMETERS[option], choices)
        picked = select(label, PARAMETERS[option], choices, help=explanation)
        if picked != choices[0]:
            chosen[option] = picked

    with st.expander("How gaps are judged", expanded=any(map(links.values, PARAMETERS.values()))):
        offer(
            MARGIN.name,
            "Similar if within",
            MARGIN.choices(dataset, {}),
            "0.05 is 5 points in a share, or 5% of pay. Rare things must be closer still.",
        )
        offer(BASE.name, "Reference group", groups, "Findings sets the other groups of its kind against this one.")
        offer(PLACEBO.name, "Placebo", groups, "A change that should not matter. Its gap is drawn beside the others.")
    return chosen
