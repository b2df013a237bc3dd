"""The dashboard: navigation and the shared filters."""

import gc
import sys
import threading
from importlib import import_module

import streamlit as st

from data.errors import UserError
from data.workspace import trust_by

_loading = threading.Lock()


def load() -> None:
    """The pages' libraries take a second to import, which the browser can spend loading its own."""
    with _loading:
        if "pages.navigation" not in sys.modules:
            # The collector would walk the libraries many times now, and later in the middle of a page.
            gc.disable()
            try:
                import_module("pages.navigation")
            finally:
                gc.freeze()
                gc.enable()


def main() -> None:
    load()
    from components import access, filters, links, text
    from pages import navigation

    trust_by(access.is_trusted)
    if not access.is_trusted():
        st.set_option("client.showErrorDetails", "none")
    st.set_page_config(layout="wide", page_icon="⚖️", initial_sidebar_state=270)
    page = st.navigation(navigation.pages(), position="top")
    st.set_page_config(page_title=f"{page.title} · Evenhand")
    text.load_style()
    links.start_run(page.url_path)
    try:
        filters.sidebar()
        access.sign_in_button()
        navigation.require_own_study(page.url_path)
        page.run()
    except UserError as error:
        text.notice(str(error), warning=True)
    links.end_run()


# A callable, unlike a script, lets a deep link work on a cold server beside a folder named pages/.
app = st.App(main)
