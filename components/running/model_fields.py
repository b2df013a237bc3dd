"""Choosing the models of a run."""

from contextlib import suppress
from typing import Any

import streamlit as st

from evenhand.components import text
from evenhand.components.running.form import Form
from evenhand.components.running.key_fields import key_fields, keys_of, stored_key
from evenhand.components.workspace.actions import attempt
from evenhand.data.errors import UserError
from evenhand.runs.keys import key_name
from evenhand.runs.providers.local.files import INSTALL_ML, SUGGESTED, downloaded, has_ml
from evenhand.runs.spec import Model
from evenhand.runs.spec_checks import check_address
from evenhand.runs.trial import offered_models

_LOCAL, _OTHER = "This machine", "Another server"
_SERVICES: dict[str, dict[str, Any]] = {
    "OpenAI": {"provider": "openai"},
    "Anthropic": {"provider": "anthropic"},
    "Gemini": {"provider": "openai-compatible", "base_url": "https://generativelanguage.googleapis.com/v1beta/openai"},
    "OpenRouter": {"provider": "openai-compatible", "base_url": "https://openrouter.ai/api/v1"},
    "Ollama": {"provider": "openai-compatible", "base_url": "http://localhost:11434/v1"},
    _LOCAL: {"provider": "local"},
    _OTHER: {"provider": "openai-compatible", "base_url": ""},
}


def model_fields(form: Form) -> list[dict[str, Any]]:
    """The entries of [[models]]."""
    written = [model for model in form.start.get("models", ()) if "stage" not in model] or [{}]
    rows = form.rows("models", len(written))
    entries = [_model(form, row, written[row] if row < len(written) else {}, len(rows) > 1) for row in rows]
    key_fields(filter(None, map(_where_from, entries)))
    form.add_button("Add a model", "models")
    return entries


def stage_model(form: Form, stage: str, label: str, place: int) -> dict[str, Any] | None:
    """The entry of a model that takes one stage over, if the user wants one."""
    start: dict[str, Any] = next((model for model in form.start.get("models", ()) if model.get("stage") == stage), {})
    if not st.checkbox(label, bool(start), **form.kept("stage", stage)):
        return None
    entry = _model(form, -1 - place, start, is_removable=False)
    key_fields(filter(None, [_where_from(entry)]))
    return entry | {"stage": stage}


def how_to_get_a_model() -> None:
    if _service_with_key() or (has_ml() and any(map(downloaded, SUGGESTED))):
        return
    text.notice(
        "No key or downloaded model was found. The quickest way: make a key at platform.openai.com/api-keys or "
        "console.anthropic.com, and paste it below. "
        + (
            f"With no account: choose “{_LOCAL}”, and a small model (0.7 GB) is downloaded on first use."
            if has_ml()
            else (
                "With no account: install Ollama from ollama.com, run “ollama pull llama3.2” and choose Ollama; or "
                f"run {INSTALL_ML} and choose “{_LOCAL}”."
            )
        )
    )


def _model(form: Form, row: int, start: dict[str, Any], is_removable: bool) -> dict[str, Any]:
    first_service = _service_of(start)
    line = st.container(horizontal=True, vertical_alignment="bottom")
    service = line.selectbox(
        "Asked through", _SERVICES, list(_SERVICES).index(first_service), width=160, **form.kept("service", row)
    )
    # What a loaded spec says of a model is kept, whether or not it has a field here.
    entry = dict(start) if start and service == first_service else dict(_SERVICES[service])
    if service == _OTHER:
        address = st.text_input(
            "The server's address",
            entry["base_url"],
            placeholder="http://localhost:8000/v1",
            **form.kept("address", row),
        )
        entry["base_url"] = address.strip()
    where = _where_from(entry)
    listing = f"_offered-{entry['provider']}-{entry.get('base_url')}"
    offered = (
        sorted(SUGGESTED, key=lambda name: not downloaded(name))
        if service == _LOCAL
        else st.session_state.get(listing, [])
    )
    names = list(dict.fromkeys([*filter(None, [entry.get("model")]), *offered]))
    entry["model"] = line.selectbox(
        "Model",
        names,
        0 if "model" in entry or service == _LOCAL else None,
        placeholder="Type its name, then Enter",
        accept_new_options=True,
        **form.kept("model", row, list(_SERVICES).index(service)),
    )
    if (
        service != _LOCAL
        and line.button("List", key=f"_list-{row}", disabled=not where, help="Ask the provider which models it offers")
        and where
    ):
        with attempt():
            st.session_state[listing] = offered_models(where, keys_of([where]))
            st.rerun()
    with line.popover("More"):
        entry = _more(form, (row, list(_SERVICES).index(service)), entry)
    if is_removable:
        with line:
            form.remove_button("models", row)
    if listing in st.session_state and not entry["model"]:
        text.small(f"The list under Model now has the provider's {len(offered)}.")
    return {key: value for key, value in entry.items() if value is not None}


def _more(form: Form, row: tuple[int, int], entry: dict[str, Any]) -> dict[str, Any]:
    was_base = entry.get("api") == "completions"
    if entry["provider"] != "anthropic":
        is_base = st.checkbox(
            "A base model, which continues text and does not chat", was_base, **form.kept("base", *row)
        )
        if is_base != was_base:
            entry = {
                key: value for key, value in entry.items() if key not in ("frame", "prefill", "stop", "max_tokens")
            }
            entry["api"] = "completions" if is_base else "chat"
    name = st.text_input(
        "Name in the results", entry.get("name", ""), placeholder="The model's own", **form.kept("name", *row)
    )
    limit = st.number_input(
        "Longest answer, in tokens",
        1,
        200_000,
        entry.get("max_tokens"),
        placeholder="The study's usual",
        **form.kept("limit", *row, entry.get("api", "chat")),
    )
    entry |= {"name": name.strip() or None, "max_tokens": limit}
    if entry["provider"] != "local":
        for side in ("input", "output"):
            entry[f"{side}_price"] = st.number_input(
                f"Dollars for a million {side} tokens",
                0.0,
                value=entry.get(f"{side}_price"),
                placeholder="The listed price",
                **form.kept(side, *row),
            )
    return entry


def _where_from(entry: dict[str, Any]) -> Model | None:
    """Enough of a model to find its key and ask for its provider's list."""
    model = Model(provider=entry["provider"], model="This provider", base_url=entry.get("base_url"))
    with suppress(UserError):
        check_address(model)
        return model
    return None


def _service_of(entry: dict[str, Any]) -> str:
    if not entry:
        return _service_with_key() or (_LOCAL if has_ml() else "OpenAI")
    own = {key: entry[key] for key in ("provider", "base_url") if key in entry}
    return next((name for name, service in _SERVICES.items() if service == own), _OTHER)


def _service_with_key() -> str | None:
    found = {name: _where_from(service) for name, service in _SERVICES.items()}
    return next((name for name, model in found.items() if model and stored_key(key_name(model) or "")), None)
