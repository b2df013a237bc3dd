"""Choosing a scorer, and running it over a dataset."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from evenhand.analysis.scoring import Scored
from evenhand.analysis.study import study_of
from evenhand.components import text
from evenhand.components.workspace.actions import attempt, finish, show_outcome
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import is_read_only

_CLASSIFIER, _JUDGE = "Any Hugging Face classifier", "A language model as judge"
_PROVIDERS = ("openai", "anthropic", "local", "openai-compatible")


def scorer_fields(suggested: Mapping[str, str], start: str, key: str, only_judges: bool = False) -> str:
    """The scorer as a spec writes it. Raises if a field is still empty."""
    kind, _, name = start.partition(":")
    known = {written: label for label, written in suggested.items()}
    labels = [_JUDGE] if only_judges else [*suggested, _CLASSIFIER, _JUDGE]
    first = known.get(start, _JUDGE if kind == "judge" else _CLASSIFIER)

    def kept(part: str) -> dict[str, Any]:
        return {"key": f"{key}-{part}", "persist_state": "session"}

    line = st.container(horizontal=True)
    label = _JUDGE if only_judges else line.selectbox("Scorer", labels, labels.index(first), width=300, **kept("kind"))
    if label in suggested:
        return suggested[label]
    if label == _CLASSIFIER:
        typed = line.text_input(
            "Its name or folder", name if first == label else "", placeholder="owner/model", **kept("classifier")
        )
        return _filled(f"{kind if first == label else 'classifier'}:", typed)
    provider, _, rest = name.partition(":") if kind == "judge" else (_PROVIDERS[0], "", "")
    model, _, address = rest.partition("@")
    provider = line.selectbox(
        "Judge asked through", _PROVIDERS, _PROVIDERS.index(provider), width=190, **kept("provider")
    )
    model = line.text_input("The judge's name", model, **kept("judge"))
    if provider == "openai-compatible":
        address = line.text_input(
            "The judge's address", address, placeholder="http://localhost:11434/v1", **kept("address")
        )
        return _filled(f"judge:{provider}:", model) + f"@{address.strip()}"
    return _filled(f"judge:{provider}:", model)


def _filled(prefix: str, name: str) -> str:
    if not name.strip():
        whose = "judge" if prefix.startswith("judge:") else "classifier"
        raise UserError(f"Type the {whose}'s name, and press Enter.")
    return prefix + name.strip()


def scoring_panel(dataset: Dataset) -> None:
    scored = study_of(dataset).scored
    if is_read_only() or scored is None:
        return
    show_outcome()
    has_scores = "scorers" in dataset.tables
    with (
        st.expander(scored.invitation if has_scores else "Score these texts", expanded=not has_scores),
        attempt() as progress,
    ):
        text.small(
            "Other scorers' scores stay, apart. If you leave the page, the same button goes on where it stopped."
        )
        _score(dataset, scored, progress)


def _score(dataset: Dataset, scored: Scored, progress: Any) -> None:
    # Only these pages need the providers, and the first page should not wait for them.
    from evenhand.components.running.key_fields import key_fields, keys_of
    from evenhand.runs.plan import destinations
    from evenhand.runs.scoring import judges_in
    from evenhand.runs.scoring.datasets import audit_scorer, score_dataset

    scorer = scorer_fields(scored.suggested, next(iter(scored.suggested.values())), f"_scorer-{dataset.meta.study}")
    key_fields(judges := judges_in(scorer))
    for place in destinations(judges):
        text.notice(
            f"This sends about {scored.calls(dataset):,} texts to {place}, a call each, with no spending cap.",
            warning=True,
        )
    part = (
        st.radio("What to score", list(scored.texts), format_func=scored.texts.__getitem__, horizontal=True)
        if len(scored.texts) > 1
        else ""
    )
    with st.container(horizontal=True):
        is_scoring = st.button("Score", type="primary")
        is_testing = scored.test and st.button(f"Download {scored.test.title} and test this scorer on it")
    if is_scoring:
        score_dataset(dataset, scorer, keys_of(judges), progress, part)
        finish("The scores are saved as a new revision.", dataset.name)
    if is_testing:
        audit_scorer(dataset, scorer, keys_of(judges), progress)
        finish("The test's result is saved as a new revision.", dataset.name)
