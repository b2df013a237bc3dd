"""Words in any script, and the ways in which one is spelled in the letters a to z."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from anyascii import anyascii

# Thai, Japanese, Chinese and Korean, in which a name runs on into the next word.
UNSPACED = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
# To `re`, a separate accent or an Indian vowel sign is no letter.
LETTER = rf"(?:(?!{UNSPACED})[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"
# "O'Neil" is one word, and "Ana's" is two.
WORD = re.compile(rf"(?:{LETTER}{{1,3}}['’](?!(?:s|S|ll|d|re|ve|t)\b))?{LETTER}+")

_TWO_LETTER_VOWELS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_TWO_LETTER_VOWEL = re.compile(r"(?<=[aou])e|(?<=a)a")
# In a shorter word the "e" is seldom an accent: "Doe" is not "Do".
_SHORTEST_WITH_HIDDEN_ACCENT = 5
_NEVER_MATCHES = "(?!)"


def letters(text: str) -> str:
    """As an e-mail address would spell it: a to z only."""
    return re.sub(r"[^a-z]", "", anyascii(text).lower())


@lru_cache(maxsize=50_000)
def spellings(word: str) -> frozenset[str]:
    """Two words are the same if they share one: Björn, Bjorn and BJOERN."""
    composed = unicodedata.normalize("NFC", word).lower()
    plain = letters(composed)
    found = {plain, letters(composed.translate(_TWO_LETTER_VOWELS))}
    if len(plain) >= _SHORTEST_WITH_HIDDEN_ACCENT:
        found.add(_TWO_LETTER_VOWEL.sub("", plain))
    return frozenset(found - {""})


def spellings_of_all(words: Iterable[str]) -> set[str]:
    return set().union(*map(spellings, words))


def is_inside(names: Iterable[str], words: Iterable[str]) -> bool:
    """Whether any of the names is part of any of the words."""
    joined = " ".join(words)
    return any(name in joined for name in names)


def any_of(words: Iterable[str]) -> str:
    """A pattern that prefers the longest. With no words it matches nowhere, and an empty one would match everywhere."""
    longest_first = sorted(set(words), key=lambda word: (-len(word), word))
    choices = "|".join(map(re.escape, longest_first))
    return f"(?:{choices or _NEVER_MATCHES})"
