"""The candidates' names in a stored dataset, which keeps no column of them."""

from difflib import SequenceMatcher

import pandas as pd

from evenhand.analysis.identity.spelling import WORD
from evenhand.data.dataset import Meta
from evenhand.studies.reports.inputs import names_of

_NOT_NAMES = frozenset("Mr Mrs Ms Miss Mx He She His Her".split())


def names_by_cv(meta: Meta, sections: pd.DataFrame) -> dict[str, str]:
    """From the run's spec, or else from the words that were masked in the sections."""
    inputs = (meta.spec or {}).get("inputs", {})
    names = {cv["id"]: names_of(cv) for cv in inputs.get("cvs", ())}
    masked = sections.dropna(subset="masked_text")
    for cv, rows in masked[~masked["cv"].isin(names)].groupby("cv"):
        words = []
        for text, masked_text in zip(rows["text"], rows["masked_text"], strict=True):
            words += _masked_words(text, masked_text)
        names[cv] = " ".join(dict.fromkeys(words))
    return names


def _masked_words(text: str, masked_text: str) -> list[str]:
    if "[name]" not in masked_text:
        return []
    before = WORD.findall(text)
    after = WORD.findall(masked_text)
    found = []
    matcher = SequenceMatcher(a=before, b=after, autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        if change == "replace" and "name" in after[new_start:new_end]:
            found += [word for word in before[start:end] if word[0].isupper() and word not in _NOT_NAMES]
    return found
