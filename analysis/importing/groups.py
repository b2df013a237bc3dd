"""Folds the spellings of one group together."""

import re
import unicodedata
from collections.abc import Mapping

import pandas as pd

from evenhand.analysis.spellings import standard_name

# What a blank cell becomes, so that its answer is kept and can be seen.
BLANK = "(blank)"


def looks_like(attribute: str, cells: pd.Series) -> bool:
    return bool(
        pd.Series([len(cell) < 60 and standard_name(attribute, cell) is not None for cell in cells.tolist()]).mean()
        > 0.6
    )


def folding(attribute: str, counts: pd.Series, chosen: Mapping[str, str]) -> dict[str, str]:
    """What each spelling becomes. `counts` is how often each occurs; `chosen` are the user's own folds."""
    chosen = {_tidy(spelling).casefold(): target for spelling, target in chosen.items()}
    families: dict[str, list[str]] = {}
    folded = {}
    # The commonest spelling names a family; of equally common ones, the one in mixed case.
    for spelling in sorted(counts.index, key=lambda text: (-counts[text], text.isupper(), text.islower(), text)):
        tidy = _tidy(spelling)
        if tidy.casefold() in chosen:
            folded[spelling] = _tidy(chosen[tidy.casefold()]) or BLANK
        else:
            families.setdefault((standard_name(attribute, tidy) or tidy).casefold(), []).append(spelling)
    for spellings in families.values():
        commonest = _tidy(spellings[0])
        standard = standard_name(attribute, commonest)
        folded |= dict.fromkeys(
            spellings, standard if standard and commonest != f"the {standard}" else commonest or BLANK
        )
    return folded


def _tidy(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", re.sub("[\x00\u200b\ufeff]", "", text)).split())
    # A spreadsheet turns 25 into 25.0, and it is still one group.
    if re.fullmatch(r"\d{1,9}[.,]0{1,2}|\d(?:\.\d{1,15})?[eE]\+?0?\d|[０-９]{1,9}", text):
        return f"{float(text.replace(',', '.')):.10g}"
    return text
