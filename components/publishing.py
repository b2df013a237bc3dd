"""The download of a claim that is ready to print."""

from functools import partial

import streamlit as st

from evenhand.analysis.result import Result
from evenhand.api.citing import file_stem
from evenhand.api.publishing import USUAL_WIDTH
from evenhand.api.publishing.figure import LONGEST_TEXT, NARROWEST, WIDEST, Look
from evenhand.components import text
from evenhand.data.workspace import with_this_trust


def publish_button(result: Result, link: str, key: str, chart: str | None = None) -> None:
    with st.container(horizontal=True):
        title = st.text_input("Your title (optional)", max_chars=LONGEST_TEXT, key=f"{key}-title")
        source = st.text_input("Your source line (optional)", max_chars=LONGEST_TEXT, key=f"{key}-source")
        width = st.number_input("Width in pixels", NARROWEST, WIDEST, USUAL_WIDTH, 50, key=f"{key}-width", width=150)
    make = partial(_zipped, result, Look(width, title.strip(), source.strip(), chart), link)
    st.download_button(
        "Everything to publish it (ZIP)",
        data=with_this_trust(make),
        file_name=f"{file_stem(result)}.zip",
        mime="application/zip",
        key=f"{key}-zip",
        on_click="ignore",
        type="primary",
    )
    text.small(
        "The sentence, the chart for print, its numbers, the answers behind them, the method and a citation. "
        "It also holds the whole dataset, so that others can repeat the result."
    )


def _zipped(result: Result, look: Look, link: str) -> bytes:
    from evenhand.api.publishing.folder import zipped

    return zipped(result, look, link)
