"""Downloading other people's datasets."""

import streamlit as st

import evenhand
from evenhand.components import text
from evenhand.components.workspace.actions import attempt, finish
from evenhand.data import public


def offer() -> None:
    text.paragraph("Each is downloaded from github.com when you ask, checked against its known SHA-256, and imported.")
    for entry in public.entries().values():
        with st.container(horizontal=True, vertical_alignment="center"):
            is_wanted = st.button("Download", key=f"_public-{entry.name}")
            with st.container(gap=None):
                text.subhead(entry.title)
                text.small(f"{entry.credit} {entry.licence}.")
        if not is_wanted:
            continue
        with attempt() as progress:
            if entry.study:
                evenhand.fetch(entry.name, say=progress)
                finish(f"Saved as {entry.name}. Every page now shows it.", entry.name)
            else:
                public.download(entry)
                text.notice("It is downloaded. Evenhand can now use it with no network.")
