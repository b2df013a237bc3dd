"""Changes to a text. All are found in the original and made at once, so that nothing is changed twice."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    start: int
    end: int
    words: str


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Of two that overlap, the one that starts first is made."""
    pieces = []
    position = 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        if edit.start >= position:
            pieces += [text[position : edit.start], edit.words]
            position = edit.end
    pieces.append(text[position:])
    return "".join(pieces)


def in_case_of(original: str, word: str) -> str:
    if original.isupper():
        return word.upper()
    if original.istitle():
        return word.title()
    return word
