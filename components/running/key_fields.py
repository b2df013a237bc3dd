"""Keys on the page: from Streamlit's secrets, the environment, or a field that lasts for this visit only."""

import os
from collections.abc import Iterable

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from evenhand.components import links, text
from evenhand.runs.keys import Keys, key_name, needs_key
from evenhand.runs.spec import Model


def stored_key(name: str) -> str:
    try:
        secret = st.secrets.get(name)
    except StreamlitSecretNotFoundError:
        secret = None
    return str(secret or os.environ.get(name, ""))


def keys_of(models: Iterable[Model]) -> Keys:
    keys = {}
    for name in _models_by_key_name(models):
        typed = st.session_state.get(_widget_key(name), "").strip()
        keys[name] = typed or stored_key(name)
    return keys


def key_fields(models: Iterable[Model]) -> None:
    """A field belongs to one address, so a key typed for one server is never sent to another."""
    for name, model in _models_by_key_name(models).items():
        if links.first_time(f"key {name}"):
            _key_field(name, model)


def _key_field(name: str, model: Model) -> None:
    if stored_key(name):
        placeholder = f"Using the one in {name}"
    elif needs_key(model):
        placeholder = "Paste it here"
    else:
        placeholder = "Only if the server needs one"
    with st.container(gap="xxsmall"):
        text.small(f"Key for {model.destination}. It is kept for this visit only, and never saved.")
        st.text_input(
            "Key",
            type="password",
            key=_widget_key(name),
            persist_state="session",
            placeholder=placeholder,
            autocomplete="off",
            label_visibility="collapsed",
        )


def _models_by_key_name(models: Iterable[Model]) -> dict[str, Model]:
    by_name = {}
    for model in models:
        name = key_name(model)
        if name:
            by_name[name] = model
    return by_name


def _widget_key(name: str) -> str:
    return f"_key-{name}"
