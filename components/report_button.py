import streamlit as st

from evenhand.components.pinboard import pins
from evenhand.data.dataset import Dataset


def report_button(dataset: Dataset) -> None:
    # The file is made on another thread, which cannot read the visit's state. The list itself is safe to hand over.
    pinned = pins()

    def write() -> str:
        from evenhand.api.report import report

        return report(dataset, list(pinned))

    st.download_button(
        "Download a report",
        write,
        f"{dataset.name}-report.html",
        "text/html",
        help=(
            "One file to forward or print: the findings of every model, your pinned charts or the usual ones, and the "
            "method."
        ),
        on_click="ignore",
    )
