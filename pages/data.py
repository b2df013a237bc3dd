import streamlit as st

from evenhand.components import filters, text
from evenhand.components.dashboards import dashboard_of
from evenhand.components.workspace import dataset, public, upload
from evenhand.components.workspace.actions import show_outcome
from evenhand.data.workspace import is_read_only


def data() -> None:
    st.title("Data", anchor=False)
    show_outcome()
    if is_read_only():
        text.notice("This Evenhand is read-only: datasets can be downloaded, but not added or changed.")
        dataset.downloads()
        return
    panels = {"This dataset": dataset.manage, "Public datasets": public.offer}
    panels |= dashboard_of(filters.coming_study()).data_tabs
    adding_tab, *tabs = st.tabs(["Add answers", *panels], key="_data_tabs", on_change="rerun")
    # Always drawn, so that a look at another tab does not lose the upload.
    with adding_tab:
        upload.add_answers()
    for tab, draw in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab:
                draw()
