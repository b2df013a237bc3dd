"""Uploading documents for a run. Only their text is kept, and only for this visit."""

from pathlib import Path

import streamlit as st

from evenhand.components import text
from evenhand.components.running.form import Form
from evenhand.data.errors import UserError
from evenhand.data.files.documents import LARGEST_DOCUMENT, document_text


def uploaded_texts(form: Form, name: str, label: str, start: dict[str, str] | None = None) -> dict[str, str]:
    """By file name without its ending. An uploader forgets its files on another page, so they are read at once."""
    key = form.kept(name)["key"]
    state = st.session_state.setdefault(f"{key}-read", {"texts": dict(start or {}), "problems": [], "round": 0})

    def read() -> None:
        state["problems"] = []
        for upload in st.session_state[f"{key}-{state['round']}"]:
            try:
                words = document_text(upload.getvalue(), upload.name)
            except UserError as problem:
                state["problems"].append(str(problem))
                continue
            stem = Path(upload.name).stem
            while state["texts"].get(stem, words) != words:
                stem += "+"
            state["texts"][stem] = words
        state["round"] += 1

    size = LARGEST_DOCUMENT // 1_000_000
    st.file_uploader(
        f"{label} (PDF, Word or text)",
        accept_multiple_files=True,
        key=f"{key}-{state['round']}",
        on_change=read,
        max_upload_size=size,
    )
    text.notice(" ".join(["Not added:"] * bool(state["problems"]) + state["problems"]), warning=True)
    if state["texts"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            names = list(state["texts"])
            text.small(f"{len(names):,} read: {', '.join(names[:8])}{', …' * (len(names) > 8)}")
            st.button("Remove all", key=f"{key}-clear", type="tertiary", on_click=state["texts"].clear)
    return dict(state["texts"])
