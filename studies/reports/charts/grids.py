"""Grids in which a darker cell has more bias, or more distortions."""

import pandas as pd

from evenhand.analysis.labels import capitalised, percent
from evenhand.analysis.result import Result
from evenhand.analysis.selection import ARM
from evenhand.charts.base import BELOW, ChartSpec, Formatter, marks, with_interval
from evenhand.charts.shortening import with_note
from evenhand.charts.vega import chart, clickable, label_axis, nominal, text_layer, text_mark, unscaled
from evenhand.studies.reports.charts.labels import mode_labels, model_labels, two_places, with_modes

_MOST_ROWS = 60
_ROW_HEIGHT = 28
# Opacities.
_PALEST_SHADE = 0.04
_SHADE_RANGE = 0.6


def bias_grid(result: Result) -> ChartSpec:
    table = marks(result)
    if "section" in table:
        labels = with_modes(table["section"].map(capitalised), table)
    elif "sector" in table:
        labels = with_modes(table["sector"].map(capitalised), table)
    else:
        # Brings each model's modes together, and keeps the models in their order.
        table = table.sort_values(ARM, key=lambda names: pd.factorize(names)[0], kind="stable")
        labels = model_labels(table, result.request) + ", " + mode_labels(table)
    table = table.assign(row=labels, column=table["bias_type"].map(capitalised))
    return _shaded(table, two_places, darkest=0.25)


def distortion_grid(result: Result) -> ChartSpec:
    by = result.request["by"]
    table = marks(result).sort_values(by, kind="stable")
    table = table.assign(
        row=table[by].map(capitalised) + ", " + mode_labels(table),
        column=table["distortion"].str.replace("_", " ").str.capitalize(),
    )
    return _shaded(table, percent, darkest=0.1)


def _shaded(table: pd.DataFrame, in_words: Formatter, darkest: float) -> ChartSpec:
    """`table` has `row` and `column`. Nothing below `darkest` gets the full shade, so that tiny values look tiny."""
    all_rows = list(table["row"].unique())
    rows = all_rows[:_MOST_ROWS]
    axis = label_axis(440, labelOverlap=False, grid=False, domain=False)
    headings = {"orient": "top", "labelAngle": 0, "labelExpr": "split(datum.value, ' ')"}
    position = {
        "x": nominal("column", table["column"].unique(), axis | headings, paddingInner=0.05),
        "y": nominal("row", rows, axis, paddingInner=0.1),
    }
    shades = {
        "mark": {"type": "rect", "fill": BELOW},
        "encoding": position | {"fillOpacity": unscaled("strength", "quantitative")},
    }
    targets = {"mark": {"type": "rect", "fill": "transparent"}, "encoding": position}
    layers = [
        shades,
        text_layer(text_mark(), position, "text"),
        clickable(targets, ["About", "Estimate", "CVs"]),
    ]

    cells = _cells(table[table["row"].isin(rows)], in_words, darkest)
    spec = chart(cells, layers, height=_ROW_HEIGHT * len(rows))
    if len(rows) < len(all_rows):
        return with_note(spec, f"The first {len(rows)} of {len(all_rows)} rows.", below=18)
    return spec


def _cells(table: pd.DataFrame, in_words: Formatter, darkest: float) -> pd.DataFrame:
    full_shade_at = max(table["estimate"].max(), darkest)
    return table[["mark", "row", "column"]].assign(
        text=table["estimate"].map(in_words),
        strength=_PALEST_SHADE + _SHADE_RANGE * table["estimate"] / full_shade_at,
        About=table["row"] + " · " + table["column"],
        Estimate=with_interval(table, in_words),
        CVs=table["n"],
    )
