"""Choosing a claim: a measure and two groups. The link holds them as the command line writes them."""

from collections.abc import Mapping

import streamlit as st

from evenhand.analysis.groups import OTHERS, Group, groups_of
from evenhand.analysis.labels import capitalised, group_label, singular_of
from evenhand.analysis.outcomes import Mentions
from evenhand.analysis.registry import resolve_options, views_of
from evenhand.analysis.scan.measures import offered_outcomes, parse_measure, written_measure
from evenhand.components import links, text
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

# No attribute's name has a dash, so these cannot hide a filter.
_PARAMETERS = {"measure": "measure", "first": "first-group", "second": "second-group"}
_START = "_claim_start"


def claim_parameters(options: Mapping[str, str]) -> dict[str, list[str]]:
    return {_PARAMETERS[name]: [value] for name, value in options.items()}


def claim_form(dataset: Dataset) -> dict[str, str]:
    """The options of the view `claim`."""
    start, edition = _start(dataset)
    what, first, second = st.columns(3, border=True)
    with what:
        options = {"measure": _measure(dataset, start["measure"], edition)}
    for place, side, title in ((first, "first", "For this group"), (second, "second", "Against this group")):
        with place:
            text.subhead(title)
            options[side] = _group(dataset, side, start[side], edition)
    if not (options["first"] and options["second"]):
        raise UserError(f"Each group needs at least one of: {', '.join(map(singular_of, dataset.attributes))}.")
    st.query_params.update({name: values[0] for name, values in claim_parameters(options).items()})
    return options


def _start(dataset: Dataset) -> tuple[dict[str, str], int]:
    """The fields' first values. A link or another dataset starts them afresh."""
    linked = {name: value for name, parameter in _PARAMETERS.items() for value in links.values(parameter)}
    revision, start, edition = st.session_state.get(_START, ("", {}, 0))
    if linked or revision != dataset.revision:
        view = views_of(dataset)["claim"]
        try:
            start = resolve_options(dataset, view, linked)
        except UserError as problem:
            links.report(str(problem))
            start = resolve_options(dataset, view, {})
        st.session_state[_START] = dataset.revision, start, (edition := edition + 1)
    return start, edition


def _measure(dataset: Dataset, start: str, edition: int) -> str:
    text.subhead("Compare")
    offered = {one.label: one for one in offered_outcomes(dataset)}
    first_kind, first_measure = parse_measure(dataset, start)
    line = st.container(horizontal=True)
    label = line.selectbox(
        "Measure", offered, list(offered).index(first_kind.label), key=f"_claim-{edition}", persist_state="session"
    )
    chosen = offered[label]
    measures = list(dict.fromkeys([*[first_measure] * (chosen is first_kind), *chosen.measures(dataset)]))
    if measures == [""]:
        return chosen.name
    takes_any = isinstance(chosen, Mentions) and chosen.takes_any
    measure = line.selectbox(
        "Which (or type one)" if takes_any else "Which",
        measures,
        accept_new_options=takes_any,
        key=f"_claim-{edition}-{chosen.name}",
        persist_state="session",
    )
    return written_measure(chosen.name, measure or measures[0])


def _group(dataset: Dataset, side: str, start: str, edition: int) -> str:
    who, first, line = {}, Group.parse(dataset, start).values, st.container(horizontal=True)
    for attribute in dataset.attributes:
        labels = {"": "Any"}
        if (side == "second" and len(groups_of(dataset, attribute)) > 2) or first.get(attribute) == OTHERS:
            labels[OTHERS] = "The others"
        labels |= {value: group_label(attribute, value) for value in dataset.values[attribute]}
        who[attribute] = line.selectbox(
            capitalised(singular_of(attribute)),
            labels,
            list(labels).index(first.get(attribute, "")),
            labels.__getitem__,
            key=f"_claim-{edition}-{side}-{attribute}",
            persist_state="session",
        )
    return Group.of(dataset, {attribute: value for attribute, value in who.items() if value}).written()
