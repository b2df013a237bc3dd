"""Choosing a scorer, and running it over a dataset."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evenhand.analysis.design import Progress
from evenhand.analysis.scoring import Scored
from evenhand.analysis.study import study_of
from evenhand.components import text
from evenhand.components.workspace.actions import attempt, finish, show_outcome
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import is_read_only
from evenhand.runs.provider_registry import PROVIDERS

_CLASSIFIER = "Any Hugging Face classifier"
_JUDGE = "A language model as judge"


def scorer_fields(suggested: Mapping[str, str], start: str, key: str, only_judges: bool = False) -> str:
    """The scorer as a spec writes it. Raises if a field is still empty."""
    start = start.strip()
    line = st.container(horizontal=True)
    if only_judges:
        return _judge_fields(line, start, key)

    first_label = _label_of(start, suggested)
    labels = [*suggested, _CLASSIFIER, _JUDGE]
    label = line.selectbox("Scorer", labels, labels.index(first_label), width=300, **_kept(key, "kind"))
    if label in suggested:
        return suggested[label]
    if label == _JUDGE:
        return _judge_fields(line, start, key)
    if first_label == _CLASSIFIER:
        return _classifier_field(line, start, key)
    return _classifier_field(line, "classifier:", key)


def _label_of(scorer: str, suggested: Mapping[str, str]) -> str:
    for label, written in suggested.items():
        if written == scorer:
            return label
    kind, _, _ = scorer.partition(":")
    return _JUDGE if kind == "judge" else _CLASSIFIER


def _classifier_field(line: DeltaGenerator, start: str, key: str) -> str:
    """It keeps the kind of `start`, which may be zero-shot."""
    kind, _, first_name = start.partition(":")
    name = line.text_input("Its name or folder", first_name, placeholder="owner/model", **_kept(key, "classifier"))
    name = _required_name(name, "classifier")
    return f"{kind}:{name}"


def _judge_fields(line: DeltaGenerator, start: str, key: str) -> str:
    from evenhand.runs.scoring.judge import judge_parts

    # Those whose address must be typed come last.
    providers = sorted(PROVIDERS, key=_needs_address)
    kind, _, first_judge = start.partition(":")
    first_provider, first_name, first_address = judge_parts(first_judge)
    if kind != "judge" or first_provider not in providers:
        first_provider, first_name, first_address = judge_parts(providers[0])

    provider = line.selectbox(
        "Judge asked through", providers, providers.index(first_provider), width=190, **_kept(key, "provider")
    )
    name = line.text_input("The judge's name", first_name, **_kept(key, "judge"))
    # An address belongs to the provider that it was written for.
    start_address = first_address if provider == first_provider else None
    suffix = ""
    if start_address or _needs_address(provider) or _is_own_server(provider):
        address = line.text_input(
            "The judge's address",
            start_address or "",
            placeholder=PROVIDERS[provider].example_url,
            **_kept(key, f"address-{provider}"),
        )
        if address.strip():
            suffix = f"@{address.strip()}"
    name = _required_name(name, "judge")
    return f"judge:{provider}:{name}{suffix}"


def _is_own_server(provider: str) -> bool:
    entry = PROVIDERS[provider]
    return entry.address == "optional" and not entry.key_name


def _needs_address(provider: str) -> bool:
    return PROVIDERS[provider].address == "required"


def _kept(key: str, field: str) -> dict[str, Any]:
    """The arguments that make a widget keep its value across pages."""
    return {"key": f"{key}-{field}", "persist_state": "session"}


def _required_name(typed: str, whose: str) -> str:
    name = typed.strip()
    if not name:
        raise UserError(f"Type the {whose}'s name, and press Enter.")
    return name


def scoring_panel(dataset: Dataset) -> None:
    scored = study_of(dataset).scored
    if is_read_only() or scored is None:
        return
    show_outcome()
    has_scores = "scorers" in dataset.tables
    heading = scored.invitation if has_scores else "Score these texts"
    with st.expander(heading, expanded=not has_scores), attempt() as progress:
        text.small(
            "Other scorers' scores stay, apart. If you leave the page, the same button goes on where it stopped."
        )
        _scoring_form(dataset, scored, progress)


def _scoring_form(dataset: Dataset, scored: Scored, progress: Progress) -> None:
    # Only these pages need the providers, and the first page should not wait for them.
    from evenhand.components.running.key_fields import key_fields, keys_of
    from evenhand.runs.plan import destinations, scoring_cost_in_words
    from evenhand.runs.scoring import judges_in
    from evenhand.runs.scoring.account import Account, charged_to
    from evenhand.runs.scoring.datasets import audit_scorer, score_and_sum_up

    first_suggested = next(iter(scored.suggested.values()))
    scorer = scorer_fields(scored.suggested, first_suggested, key=f"_scorer-{dataset.meta.study}")
    judges = judges_in(scorer)
    key_fields(judges)
    cap = None
    for place in destinations(judges):
        calls = scored.calls(dataset)
        cost = scoring_cost_in_words(dataset.meta.study, judges[0], calls)
        text.notice(f"This sends about {calls:,} texts to {place}, a call each. {cost}", warning=True)
        cap = st.number_input("Spending cap, dollars", 0.0, value=None, step=1.0, placeholder="None", width=200)
    account = Account(cap)

    chosen_text = ""
    if len(scored.texts) > 1:
        chosen_text = st.radio(
            "What to score", list(scored.texts), format_func=lambda name: scored.texts[name], horizontal=True
        )
    with st.container(horizontal=True):
        is_scoring = st.button("Score", type="primary")
        is_testing = False
        if scored.test:
            is_testing = st.button(f"Download {scored.test.title} and test this scorer on it")

    if is_scoring:
        with charged_to(account):
            _, summary = score_and_sum_up(dataset, scorer, keys_of(judges), progress, chosen_text)
        finish(f"The scores are saved as a new revision. {summary}", dataset.name)
    if is_testing:
        with charged_to(account):
            audit_scorer(dataset, scorer, keys_of(judges), progress)
        finish("The test's result is saved as a new revision.", dataset.name)
