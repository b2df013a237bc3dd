"""A view's table on a page, under headings that a lay reader knows, and as a file."""

import pandas as pd
import streamlit as st

from evenhand.analysis.labels import capitalised
from evenhand.charts.base import IN_PROMPTS_ONLY, VERDICTS, is_in_prompts_only
from evenhand.components import text
from evenhand.data.formats import as_csv

_MOST_ROWS = 2000
_LEAST_WITHOUT_DECIMALS = 1000
_HEADINGS = {
    "n": ("Answers", "How many answers the estimate rests on"),
    "estimate": ("Estimate", "What the chart draws. Shares run from 0 to 1"),
    "low": ("Likely from", "The lower end of the 95% interval"),
    "high": ("Likely to", "The upper end of the 95% interval"),
    "p": ("p", "How often chance alone gives a gap this large"),
    "q": ("q", "p, corrected for the number of comparisons. Under 0.05 counts as a clear difference"),
    "verdict": ("Verdict", "Unclear does not mean fair"),
    "z": ("z", "Standard deviations from the mean of the medians"),
    "scope": ("Holds for", "“groups” allows for how much wordings and names vary. “prompts” is about those tried"),
    "more_needed": ("More needed", "About how many more would settle an unclear gap"),
    "more_of": ("More of what", "Answers or names a group, wordings, or cases"),
    "could_be": ("Could be due to", "What the groups' answers lack, where that could explain the gap"),
    "margin": ("Margin", "The largest gap that counts as similar"),
}


def show_table(table: pd.DataFrame, description: str) -> None:
    shown = table.drop(columns=["model", "condition"], errors="ignore")
    shown = shown.dropna(axis="columns", how="all").head(_MOST_ROWS)
    if "verdict" in shown:
        shown["verdict"] = shown["verdict"].map(VERDICTS).mask(is_in_prompts_only(shown), IN_PROMPTS_ONLY)
    config = {}
    for column, values in shown.items():
        usual_label = capitalised(column.replace("_", " "))
        label, explanation = _HEADINGS.get(column, (usual_label, None))
        if values.dtype.kind == "f":
            config[column] = st.column_config.NumberColumn(label, help=explanation, format=_number_format(values))
        else:
            config[column] = st.column_config.Column(label, help=explanation)
    st.dataframe(shown, hide_index=True, column_config=config, placeholder="", alt=description)
    if len(table) > _MOST_ROWS:
        text.small(f"The first {_MOST_ROWS:,} of {len(table):,} rows. The CSV download has them all.")


def csv_file(table: pd.DataFrame) -> bytes:
    # The byte-order mark makes Excel read the file as UTF-8.
    return as_csv(table).encode("utf-8-sig")


def _number_format(values: pd.Series) -> str:
    if values.name in ("p", "q"):
        return "%.2g"
    if values.abs().max() >= _LEAST_WITHOUT_DECIMALS:
        return "%,.0f"
    return "%.3f"
