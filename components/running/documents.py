"""Uploading documents for a run. Only their text is kept, and only for this visit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from evenhand.components import text
from evenhand.components.running.form import Form
from evenhand.components.workspace.actions import MEGABYTE
from evenhand.data.errors import UserError
from evenhand.data.files.documents import LARGEST_DOCUMENT, document_text

MOST_FILES_NAMED = 8
_SAMPLES = "Model-written samples"
_OWN = "My own"


@dataclass
class _Documents:
    texts: dict[str, str]
    problems: list[str] = field(default_factory=list)
    """With the files that were last uploaded."""
    uploader: int = 0
    """Part of the uploader's key, so that a new number empties it."""

    def read(self, uploads: Iterable[UploadedFile]) -> None:
        self.problems = []
        for upload in uploads:
            try:
                words = document_text(upload.getvalue(), upload.name)
            except UserError as problem:
                self.problems.append(str(problem))
            else:
                self._add(Path(upload.name).stem, words)
        self.uploader += 1

    def _add(self, name: str, words: str) -> None:
        # Another document may have the same name.
        while name in self.texts and self.texts[name] != words:
            name += "+"
        self.texts[name] = words


def wants_own_documents(form: Form, label: str, at_first: bool) -> bool:
    """Offers the choice between the study's samples and the user's own."""
    default = _OWN if at_first else _SAMPLES
    source: str = st.segmented_control(label, [_SAMPLES, _OWN], default=default, required=True, **form.kept("source"))
    return source == _OWN


def uploaded_texts(form: Form, name: str, label: str, start: Mapping[str, str]) -> dict[str, str]:
    """By file name without its ending. An uploader forgets its files on another page, so they are read at once."""
    documents: _Documents = form.uploads.setdefault(name, _Documents(dict(start)))
    key = form.key(name, documents.uploader)
    st.file_uploader(
        f"{label} (PDF, Word or text)",
        accept_multiple_files=True,
        key=key,
        on_change=lambda: documents.read(st.session_state[key]),
        max_upload_size=LARGEST_DOCUMENT // MEGABYTE,
    )
    if documents.problems:
        problems = " ".join(documents.problems)
        text.notice(f"Not added: {problems}", warning=True)
    if documents.texts:
        with st.container(horizontal=True, vertical_alignment="center"):
            text.small(_summary(list(documents.texts)))
            st.button("Remove all", key=form.key(name, "clear"), type="tertiary", on_click=documents.texts.clear)
    return dict(documents.texts)


def _summary(names: list[str]) -> str:
    listed = ", ".join(names[:MOST_FILES_NAMED])
    if len(names) > MOST_FILES_NAMED:
        listed += ", …"
    return f"{len(names):,} read: {listed}"
