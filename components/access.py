"""Who may change things, and see datasets with CVs: anyone on this machine, or else only those who are signed in."""

import os

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError
from streamlit.runtime.scriptrunner import get_script_run_ctx

from evenhand.components import text
from evenhand.data.workspace import READ_ONLY

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def is_trusted() -> bool:
    """With sign-in set up, localhost earns no trust, since a proxy may be passing strangers on."""
    allowed = _allowed_emails()
    if not allowed:
        is_local = st.get_option("server.address") in _THIS_MACHINE
        return is_local and not os.environ.get(READ_ONLY)
    has_visitor = get_script_run_ctx(suppress_warning=True) is not None
    if not has_visitor or not st.user.get("is_logged_in"):
        return False
    email = str(st.user.get("email")).casefold()
    is_verified = str(st.user.get("email_verified", True)).lower() == "true"
    return email in allowed and is_verified


def sign_in_button() -> None:
    if not _allowed_emails():
        return
    with st.sidebar:
        if not st.user.get("is_logged_in"):
            st.button("Sign in", on_click=st.login)
            return
        email = st.user.get("email")
        if is_trusted():
            text.small(f"Signed in as {email}.")
        else:
            text.small(f"Signed in as {email}, which is not on the list.")
        st.button("Sign out", on_click=st.logout)


def _allowed_emails() -> list[str]:
    """Empty unless sign-in is set up whole."""
    try:
        if "auth" not in st.secrets:
            return []
        emails = st.secrets.get("evenhand", {}).get("allowed", [])
    except (StreamlitSecretNotFoundError, AttributeError):
        return []
    if isinstance(emails, str):
        emails = [emails]
    return [str(email).strip().casefold() for email in emails]
