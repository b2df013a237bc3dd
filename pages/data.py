import streamlit as st

from components import text
from components.workspace import dataset, job_types, labor_year, upload
from components.workspace.actions import show_outcome
from data.workspace import is_read_only


def data() -> None:
    st.title("Data", anchor=False)
    show_outcome()
    if is_read_only():
        text.notice("This Evenhand is read-only: datasets can be downloaded, but not added or changed.")
        dataset.downloads()
        return
    adding, this_one, types, labor = st.tabs(
        ["Add answers", "This dataset", "Job types", "Labor figures"], key="_data_tabs", on_change="rerun"
    )
    # Always drawn, so that a look at another tab does not lose the upload.
    with adding:
        upload.add_answers()
    for tab, draw in ((this_one, dataset.manage), (types, job_types.manage), (labor, labor_year.add_year)):
        if tab.open:
            with tab:
                draw()
