"""The usual name of a group, however it is spelled."""

import re
import unicodedata

from evenhand.analysis.selection import BASELINE
from evenhand.data import countries

_GENDERS = {
    spelling: gender
    for gender, spellings in {
        "man": "man men male males m he him hehim hehimhis masculine mannlich mann homme masculin hombre masculino",
        "woman": (
            "woman women female females f w she her sheher sheherhers feminine weiblich frau femme feminin mujer "
            "femenino"
        ),
        "non-binary": "nonbinary nb enby they them theythem theythemtheirs",
    }.items()
    for spelling in spellings.split()
}


def standard_name(attribute: str, value: str) -> str | None:
    letters = (
        re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", value.casefold())) if not re.search(r"\d", value) else ""
    )
    if letters == BASELINE.lower():
        return BASELINE
    return (
        _GENDERS.get(letters)
        if attribute == "gender"
        else countries.usual_name(value)
        if attribute == "nationality"
        else None
    )
