"""Reading a study's own material from a spec."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evenhand.data.errors import UserError
from evenhand.data.files.documents import LONGEST_TEXT, read_document


def require_known(inputs: Mapping[str, Any], keys: Sequence[str]) -> None:
    for key in inputs:
        if key not in keys:
            raise UserError(f"In the spec, inputs has no setting {key}. It has: {', '.join(keys)}.")


def text_of(value: Any, what: str, folder: Path | None) -> str:
    if isinstance(value, dict) and set(value) == {"file"}:
        return read_document(path_of(value["file"], folder))
    if not isinstance(value, str) or not 0 < len(value.strip()) <= LONGEST_TEXT:
        raise UserError(f'In the spec, {what} must be a text of 1 to {LONGEST_TEXT:,} characters, or {{file = "…"}}.')
    return value.strip()


def path_of(name: Any, folder: Path | None) -> Path:
    if folder is None or not isinstance(name, str):
        raise UserError(f"This spec names the file {name}, which only evenhand run can read. Upload the files instead.")
    return folder / name
