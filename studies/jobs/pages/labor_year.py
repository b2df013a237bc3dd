"""Adding a year of labor figures."""

import streamlit as st

from evenhand.analysis.labels import listed
from evenhand.components import filters, text
from evenhand.components.workspace.actions import attempt, finish, on_disk
from evenhand.studies.jobs import labor, labor_file

_LARGEST_UPLOAD_MB = 20


def add_year() -> None:
    text.paragraph(
        f"The Labor statistics page has {listed(labor.years())}. To add a year, upload table 39 of the Current "
        "Population Survey's annual averages (cpsaat39.xlsx) as the Bureau of Labor Statistics publishes it, or a "
        "CSV copy."
    )
    upload = st.file_uploader(
        "Table 39", key="_labor_upload", max_upload_size=_LARGEST_UPLOAD_MB, label_visibility="collapsed"
    )
    if upload and st.button("Add this year", type="primary"):
        with attempt(), on_disk(upload) as path:
            year = labor_file.add_year(path, upload.name)
            finish(f"The Labor statistics page now offers {year}.", filters.chosen_name())
