"""Downloading other people's datasets."""

import streamlit as st

from evenhand.analysis import changes
from evenhand.analysis.importing.public import draft_of_public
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
        if is_wanted:
            with attempt() as progress:
                if entry.study:
                    changes.save(entry.name, draft_of_public(entry, progress))
                    finish(f"Saved as {entry.name}. Every page now shows it.", entry.name)
                public.download(entry)
                text.notice("It is downloaded. The Scorer page of a toxicity dataset can now use it with no network.")
