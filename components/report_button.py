"""The button that downloads a dataset's report, with this visit's pins."""

import streamlit as st

from evenhand.components.visit import current_visit
from evenhand.data.dataset import Dataset
from evenhand.data.workspace import with_this_trust

_HELP = (
    "One file to forward or print: the findings of every model, your pinned charts or the usual ones, and the method."
)


def report_button(dataset: Dataset) -> None:
    # The file is made on another thread, which cannot read the visit's state. The list itself is safe to hand over.
    pins = current_visit().presentation.pins

    def write() -> str:
        from evenhand.api.report import report

        return report(dataset, list(pins))

    st.download_button(
        "Download a report",
        data=with_this_trust(write),
        file_name=f"{dataset.name}-report.html",
        mime="text/html",
        help=_HELP,
        on_click="ignore",
    )
