"""The dashboard: navigation and the shared filters."""

import os

import streamlit as st

from components import filters, links, text
from data.errors import UserError
from data.workspace import READ_ONLY
from pages import navigation


def main() -> None:
    st.set_page_config(layout="wide", page_icon="⚖️", initial_sidebar_state=270)
    page = st.navigation(navigation.pages(), position="top")
    st.set_page_config(page_title=f"{page.title} · Evenhand")
    text.load_style()
    links.start_run(page.url_path)
    if st.get_option("server.address") not in ("localhost", "127.0.0.1", "::1"):
        # There is no sign-in, so whoever can reach the page must not be able to change anything.
        os.environ[READ_ONLY] = "1"
    try:
        filters.sidebar()
        navigation.require_own_study(page.url_path)
        page.run()
    except UserError as error:
        text.notice(str(error), warning=True)


# A callable, unlike a script, lets a deep link work on a cold server beside a folder named pages/.
app = st.App(main)
