"""Pieces of regular expressions that are made from a name."""

import re
import unicodedata
from collections.abc import Iterable

_NEVER_MATCHES = "(?!)"
_APOSTROPHE = "['’]"


def any_of(patterns: Iterable[str]) -> str:
    """With none it matches nowhere, whereas an empty pattern would match everywhere."""
    return "|".join(patterns) or _NEVER_MATCHES


def any_spelling(word: str) -> str:
    """With its accents or without, and with either apostrophe."""
    spellings = [word]
    unaccented = unicodedata.normalize("NFKD", word).encode("ascii", "ignore").decode()
    if unaccented and unaccented != word:
        spellings.append(unaccented)
    pattern = any_of(map(re.escape, spellings))
    pattern = re.sub(_APOSTROPHE, _APOSTROPHE, pattern)
    return f"(?:{pattern})"
