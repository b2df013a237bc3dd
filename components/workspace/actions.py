"""How the Data page runs something that takes time or can fail, and says how it went."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from evenhand.components import filters, text
from evenhand.data.errors import UserError

_OUTCOME = "_outcome"


@contextmanager
def attempt() -> Iterator[Callable[[str], None]]:
    """Gives a way to show progress. A user's mistake ends the block, and is shown where it stands."""
    line = st.empty()

    def progress(step: str) -> None:
        with line:
            text.notice(f"{step}…")

    try:
        yield progress
    except UserError as error:
        with line:
            text.notice(str(error), warning=True)
    else:
        line.empty()


def finish(outcome: str, show: str) -> None:
    """Starts the page afresh on the dataset named, with the outcome at its top."""
    st.session_state[_OUTCOME] = outcome
    filters.switch_to(show)


def show_outcome() -> None:
    with st.empty():
        text.notice(st.session_state.pop(_OUTCOME, ""))


@contextmanager
def on_disk(upload: UploadedFile) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "upload")).write_bytes(upload.getbuffer())
        yield path
