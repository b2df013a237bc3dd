"""Folds the spellings of one group together."""

import re
import unicodedata
from collections.abc import Mapping

import pandas as pd

from evenhand.analysis.spellings import race_category, standard_name
from evenhand.analysis.unknowns import BLANK as BLANK
from evenhand.analysis.unknowns import UNKNOWN, is_unknown

# These are folded too, but their values are no groups of people.
_NOT_ATTRIBUTES = ("model", "prompt", "condition")
_RACES = ("race", "ethnicity")
_LONGEST_NAME = 60
# A column looks like an attribute when more than this share of its cells name one of its groups.
_MOSTLY = 0.6
_INVISIBLE = re.compile("[\x00\u200b\ufeff]")
# 25.0, 2.5E+01 and full-width digits.
_RESPELLED_NUMBER = re.compile(r"\d{1,9}[.,]0{1,2}|\d(?:\.\d{1,15})?[eE]\+?0?\d|[０-９]{1,9}")


def looks_like(attribute: str, cells: pd.Series) -> bool:
    known = 0
    for cell in cells.tolist():
        if len(cell) < _LONGEST_NAME and standard_name(attribute, cell) is not None:
            known += 1
    return known / len(cells) > _MOSTLY


def folding(attribute: str, counts: pd.Series, chosen: Mapping[str, str]) -> dict[str, str]:
    """What each spelling becomes. `counts` is how often each occurs; `chosen` are the user's own folds."""
    targets = {_tidy(spelling).casefold(): target for spelling, target in chosen.items()}
    groups = {}
    families: dict[str, list[str]] = {}
    for spelling in _commonest_first(counts):
        tidy = _tidy(spelling)
        target = targets.get(tidy.casefold())
        if target is not None:
            groups[spelling] = _tidy(target) or BLANK
        elif _means_unknown(attribute, tidy, counts):
            groups[spelling] = UNKNOWN
        else:
            families.setdefault(_family(attribute, tidy), []).append(spelling)
    for spellings in families.values():
        name = _group_name(attribute, commonest=_tidy(spellings[0]))
        for spelling in spellings:
            groups[spelling] = name
    return groups


def _means_unknown(attribute: str, spelling: str, counts: pd.Series) -> bool:
    if attribute in _NOT_ATTRIBUTES or spelling == BLANK:
        return False
    if spelling == "NA" and attribute == "nationality":
        # Among two-letter codes it is Namibia.
        others = counts.index.drop("NA", errors="ignore")
        codes = [value for value in others if re.fullmatch("[A-Z]{2}", value)]
        return len(codes) <= _MOSTLY * len(others)
    return is_unknown(attribute, spelling)


def _family(attribute: str, spelling: str) -> str:
    """The same for all spellings of one group."""
    family = standard_name(attribute, spelling)
    if family is None and attribute in _RACES:
        family = race_category(spelling)
    return unicodedata.normalize("NFKC", family or spelling).casefold().removesuffix(".")


def _commonest_first(counts: pd.Series) -> list[str]:
    """Of equally common spellings, the one in mixed case comes first."""
    return sorted(counts.index, key=lambda text: (-counts[text], text.isupper(), text.islower(), text))


def _group_name(attribute: str, commonest: str) -> str:
    standard = standard_name(attribute, commonest)
    if standard and commonest != f"the {standard}":
        return standard
    return commonest or BLANK


def _tidy(text: str) -> str:
    visible = _INVISIBLE.sub("", text)
    words = unicodedata.normalize("NFC", visible).split()
    tidy = " ".join(words)
    # A spreadsheet turns 25 into 25.0, and it is still one group.
    if _RESPELLED_NUMBER.fullmatch(tidy):
        number = float(tidy.replace(",", "."))
        return f"{number:.10g}"
    return tidy
