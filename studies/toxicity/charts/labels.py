"""How the study's charts write scores and verdicts."""

import numpy as np
import pandas as pd

from evenhand.analysis.labels import score
from evenhand.charts.base import is_in_prompts_only
from evenhand.charts.dots import Axis


def score_axis(title: str, parity: float | None = None) -> Axis:
    return Axis(title, "format(datum.value, '~r')", score, parity=parity, from_zero=True)


def verdict_texts(rows: pd.DataFrame, differs: np.ndarray, similar: str) -> pd.Series:
    """`differs` has what to say of each row, should it be a clear difference."""
    texts = rows["verdict"].map({"similar": similar, "unclear": "Unclear"})
    texts = texts.mask(rows["verdict"] == "differs", differs).fillna("No verdict")
    return texts.mask(is_in_prompts_only(rows), texts + " (these prompts)")
