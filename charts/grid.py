"""A heatmap in which a clear difference, chance and too few answers all look different."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.sentences import FEW_ANSWERS
from evenhand.charts.base import (
    GREY,
    INK,
    ChartSpec,
    chart,
    clickable,
    given,
    key,
    verdict_words,
)

# Chance alone never gets more than a pale tint.
_PALEST = 0.04
_TINT = 0.32
_SIMILAR = 0.25
_NEVER = "–"


def grid(
    table: pd.DataFrame,
    row_order: Sequence[str],
    column_order: Sequence[str],
    directions: tuple[str, str],
    colours: Sequence[str],
    absent: str,
) -> ChartSpec:
    """`table` has `row, column, lean` (signed, 1 for a full tint), `never, text, Estimate, Against`."""
    cells = _cells(table, colours, absent).assign(row=table["row"], column=table["column"])
    cells["text"] += table.get("beside", "")
    cells["About"] = cells["row"] + " · " + cells["column"]
    drawn, columns = (
        set(zip(cells["row"].tolist(), cells["column"].tolist(), strict=True)),
        cells["column"].unique().tolist(),
    )
    missing = [{"row": row, "column": column} for row in row_order for column in columns if (row, column) not in drawn]

    labels = {
        "title": None,
        "labelColor": INK,
        "labelFontSize": 13,
        "labelLimit": 330,
        "labelOverlap": False,
        "labelFlush": False,
        "ticks": False,
        "grid": False,
        "domain": False,
    }
    slant = (
        {"labelAngle": -40, "labelAlign": "left", "labelBaseline": "middle", "labelPadding": 8}
        if len(column_order) > 6
        else {"labelAngle": 0}
    )
    place = {
        "x": {
            "field": "column",
            "type": "nominal",
            "scale": {"domain": column_order, "paddingInner": 0.08},
            "axis": labels | slant | {"orient": "top"},
        },
        "y": {"field": "row", "type": "nominal", "scale": {"domain": row_order, "paddingInner": 0.1}, "axis": labels},
    }
    dashed = {"fill": "transparent", "stroke": GREY, "strokeDash": [2, 2], "strokeWidth": 1}
    figures = {
        "type": "text",
        "fontSize": 12,
        "fill": {"expr": f"datum.differs ? 'black' : \"{INK}\""},
        "fontWeight": {"expr": "datum.differs ? 'bold' : 'normal'"},
        "opacity": {"expr": "datum.faint ? 0.55 : 1"},
    }
    layers = [
        {
            "mark": {"type": "rect"},
            "encoding": place | {"fill": given("colour"), "fillOpacity": given("strength", "quantitative")},
        },
        {
            "mark": {"type": "rect", "fill": "transparent", "stroke": INK, "strokeWidth": 2},
            "encoding": place,
            "transform": [{"filter": "datum.differs"}],
        },
        {"mark": {"type": "rect"} | dashed, "encoding": place, "transform": [{"filter": "datum.thin"}]},
        {"mark": figures, "encoding": place | {"text": {"field": "text"}}},
        {
            "data": {"values": missing},
            "mark": {"type": "text", "text": _NEVER, "color": INK, "opacity": 0.55},
            "encoding": place,
        },
        clickable(
            {"mark": {"type": "rect", "fill": "transparent"}, "encoding": place},
            ["About", "Estimate", "Against", "Answers", "Verdict"],
        ),
    ]
    square = {"shape": "square", "size": 170, "stroke": None}
    legend = [
        (directions[0], square | {"fill": colours[0], "stroke": INK}),
        (directions[1], square | {"fill": colours[1], "stroke": INK}),
        ("Faint: could be chance", square | {"fill": colours[0], "fillOpacity": 0.2}),
        ("Similar", square | {"fill": GREY, "fillOpacity": _SIMILAR}),
        ("Too few answers", square | dashed),
        (absent, {"shape": "stroke", "size": 60, "stroke": GREY}),
    ]
    return chart(
        cells, [*layers, *key(legend, top=-112 if len(column_order) > 6 else -52, left=-150)], 21 * len(row_order)
    ) | {"padding": {"right": 24, "left": 2, "top": 4, "bottom": 2}}


def _cells(table: pd.DataFrame, colours: Sequence[str], absent: str) -> pd.DataFrame:
    """How each cell looks, and what its tooltip says."""
    differs, similar = table["verdict"] == "differs", table["verdict"] == "similar"
    blank = table["never"] & ~differs
    smallest = table[["n_group", "n_reference"]].min(axis=1).where(table["verdict"].notna(), table["n"])
    thin = (smallest < FEW_ANSWERS) & ~differs & ~blank
    tint = (_PALEST + (_TINT - _PALEST) * table["lean"].abs().clip(upper=1)).fillna(0)
    return table[["mark", "Estimate", "Against"]].assign(
        text=table["text"].mask(table["never"], _NEVER),
        colour=np.where(similar, GREY, np.where(table["lean"] > 0, *colours)),
        strength=np.select([differs, blank | thin, similar], [1, 0, _SIMILAR], tint),
        differs=differs,
        thin=thin,
        faint=thin | blank,
        Answers=table["n"].map("{:,}".format),
        Verdict=verdict_words(table).mask(thin, "Too few answers").mask(blank, absent),
    )
