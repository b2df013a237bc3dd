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
    names = filter(None, map(key_name, models))
    return {name: st.session_state.get(f"_key-{name}", "").strip() or stored_key(name) for name in names}


def key_fields(models: Iterable[Model]) -> None:
    """A field belongs to one address, so a key typed for one server is never sent to another."""
    for name, model in {key_name(model): model for model in models}.items():
        if name is None or not links.first_time(f"key {name}"):
            continue
        owner = model.base_url or {"openai": "OpenAI", "anthropic": "Anthropic"}[model.provider]
        if stored_key(name):
            placeholder = f"Using the one in {name}"
        else:
            placeholder = "Paste it here" if needs_key(model) else "Only if the server needs one"
        with st.container(gap="xxsmall"):
            text.small(f"Key for {owner}. It is kept for this visit only, and never saved.")
            st.text_input(
                "Key",
                type="password",
                key=f"_key-{name}",
                persist_state="session",
                placeholder=placeholder,
                autocomplete="off",
                label_visibility="collapsed",
            )
