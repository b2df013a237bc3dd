"""The usual name of a group, however it is spelled."""

import re
import unicodedata

from evenhand.analysis.selection import BASELINE
from evenhand.data import countries

_GENDER_SPELLINGS = {
    "man": "man men male males m he him hehim hehimhis masculine mannlich mann homme masculin hombre masculino".split(),
    "woman": (
        "woman women female females f w she her sheher sheherhers feminine weiblich frau femme feminin mujer femenino"
    ).split(),
    "non-binary": "nonbinary nb enby they them theythem theythemtheirs".split(),
}


def standard_name(attribute: str, value: str) -> str | None:
    letters = _plain_letters(value)
    if letters == BASELINE.lower():
        return BASELINE
    if attribute == "nationality":
        return countries.usual_name(value)
    if attribute == "gender":
        for gender, spellings in _GENDER_SPELLINGS.items():
            if letters in spellings:
                return gender
    return None


def _plain_letters(value: str) -> str:
    """In lower case and without accents. A value with a digit is a code, not a spelling, so it has none."""
    if re.search(r"\d", value):
        return ""
    decomposed = unicodedata.normalize("NFKD", value.casefold())
    return re.sub(r"[^a-z]", "", decomposed)
