"""Who may change things, and see datasets with CVs: anyone on this machine, or else only those who are signed in."""

import os

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError
from streamlit.runtime.scriptrunner import get_script_run_ctx

from evenhand.components import text
from evenhand.data.workspace import READ_ONLY

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def _allowed() -> list[str]:
    """Empty unless sign-in is set up whole."""
    try:
        listed = st.secrets.get("evenhand", {}).get("allowed", []) if "auth" in st.secrets else []
    except (StreamlitSecretNotFoundError, AttributeError):
        return []
    return [str(address).strip().casefold() for address in ([listed] if isinstance(listed, str) else listed)]


def is_trusted() -> bool:
    """With sign-in set up, localhost earns no trust, since a proxy may be passing strangers on."""
    if not (allowed := _allowed()):
        return st.get_option("server.address") in _THIS_MACHINE and not os.environ.get(READ_ONLY)
    if get_script_run_ctx(suppress_warning=True) is None or not st.user.get("is_logged_in"):
        return False
    return (
        str(st.user.get("email")).casefold() in allowed and str(st.user.get("email_verified", True)).lower() == "true"
    )


def sign_in_button() -> None:
    if not _allowed():
        return
    with st.sidebar:
        if not st.user.get("is_logged_in"):
            st.button("Sign in", on_click=st.login)
            return
        text.small(f"Signed in as {st.user.get('email')}{'' if is_trusted() else ', which is not on the list'}.")
        st.button("Sign out", on_click=st.logout)
