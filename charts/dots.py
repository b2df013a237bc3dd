"""The workhorse chart: a row for each thing, a dot for each estimate, a line for its interval."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.charts.base import (
    ABOVE,
    BELOW,
    GREY,
    INK,
    ChartSpec,
    chart,
    clickable,
    given,
    key,
    verdict_words,
    with_interval,
)

SHARE_LABEL = "format(datum.value, '~%')"
_LINE_HEIGHT = 9


@dataclass(frozen=True)
class Axis:
    title: str
    label: str
    """A Vega expression of `datum.value`."""
    words: Callable[[float], str]
    parity: float | None = None
    from_zero: bool = False
    ticks: int = 6


@dataclass(frozen=True)
class Column:
    """Figures printed to the right of the plot, by row."""

    heading: str
    texts: dict[str, str]
    width: int


def dot(colour: str, hollow: bool = False, shape: str = "circle") -> ChartSpec:
    return {"shape": shape, "stroke": colour, "strokeWidth": 2, "fill": "transparent" if hollow else colour}


def column(heading: str, table: pd.DataFrame, texts: Iterable[str]) -> Column:
    """As wide as its longest text."""
    by_row = dict(zip(table["row"], texts, strict=True))
    return Column(heading, by_row, 20 + round(6.8 * max(map(len, [heading, *by_row.values()]))))


def by_verdict(table: pd.DataFrame, is_higher: pd.Series, colours: Sequence[str] = (ABOVE, BELOW)) -> pd.DataFrame:
    """Only a clear difference gets a colour."""
    colour = np.where(table["verdict"] == "differs", np.where(is_higher, *colours), GREY)
    return table.assign(colour=colour, hollow=~table["verdict"].isin(["differs", "similar"]))


def verdict_legend(higher: str, lower: str, colours: Sequence[str] = (ABOVE, BELOW)) -> list[tuple[str, ChartSpec]]:
    return [
        (higher, dot(colours[0])),
        (lower, dot(colours[1])),
        ("Similar: any gap is small", dot(GREY)),
        ("Unclear: too few to tell", dot(GREY, hollow=True)),
    ]


def dot_chart(
    table: pd.DataFrame,
    order: Sequence[str],
    axis: Axis,
    legend: Sequence[tuple[str, ChartSpec]],
    columns: Sequence[Column] = (),
    legend_columns: int = 9,
    row_height: int | None = None,
) -> ChartSpec:
    """`table` has `mark, row, estimate, low, high, n, colour`, and may have `series`, `hollow`, `about` and `real`."""
    series = (
        pd.factorize(table["series"], sort=True)[0] if "series" in table else pd.Series(0, index=table.index).to_numpy()
    )
    lines = int(series.max()) + 1
    rows = table[["mark", "row", "estimate", "low", "high", "colour"]].assign(
        offset=(series - (lines - 1) / 2) * _LINE_HEIGHT,
        fill=table["colour"].mask(table.get("hollow", pd.Series(False, index=table.index)), "transparent"),
        real=table.get("real", float("nan")),
        About=table.get("about", table["row"]) + (" · " + table["series"] if "series" in table else ""),
        Estimate=with_interval(table, axis.words),
        Answers=[f"{n:,.0f}" if pd.notna(n) else "Not published" for n in table["n"]],
        Verdict=verdict_words(table),
    )
    ends = [
        *rows[["estimate", "low", "high", "real"]].stack().dropna(),
        *([] if axis.parity is None else [axis.parity]),
    ]
    scale = {
        "domain": [0 if axis.from_zero else min(ends), max(ends)],
        "padding": 12,
        "nice": False,
        "zero": False,
    }
    x_axis = {
        "title": axis.title or None,
        "labelExpr": axis.label,
        "tickCount": axis.ticks,
        "grid": True,
        "labelOverlap": True,
        "labelSeparation": 8,
        "labelFontSize": 13,
    }
    x = {"field": "estimate", "type": "quantitative", "scale": scale, "axis": x_axis}
    y_axis = {
        "title": None,
        "labelLimit": 300,
        "labelFontSize": 13,
        "labelColor": INK,
        "labelOverlap": False,
        "labelFlush": False,
        "ticks": False,
        "grid": False,
    }
    y = {"field": "row", "type": "nominal", "scale": {"domain": list(order)}, "axis": y_axis}
    nudged = {"yOffset": {"expr": "datum.offset"}}
    step = row_height or max(22, _LINE_HEIGHT * lines + 8, min(40, 160 // len(order)))

    layers: list[ChartSpec] = [
        {
            "mark": {"type": "rule", "color": INK, "opacity": 0.08},
            "encoding": {"y": y},
            "transform": [{"aggregate": [], "groupby": ["row"]}],
        },
        {
            "mark": {"type": "rule", "strokeWidth": 2, "opacity": 0.6, "y2Offset": {"expr": "datum.offset"}} | nudged,
            "encoding": {"y": y, "x": x | {"field": "low"}, "x2": {"field": "high"}, "color": given("colour")},
        },
        {
            "mark": {"type": "point", "size": 60, "strokeWidth": 2, "opacity": 1} | nudged,
            "encoding": {"y": y, "x": x, "stroke": given("colour"), "fill": given("fill")},
        },
    ]
    if axis.parity is not None:
        layers.insert(
            1,
            {
                "data": {"values": [{"estimate": axis.parity}]},
                "mark": {"type": "rule", "color": INK, "opacity": 0.6},
                "encoding": {"x": x},
            },
        )
    if "real" in table:
        layers.append(
            {
                "mark": {"type": "point", "size": 60, "opacity": 1} | dot(INK, shape="diamond"),
                "encoding": {"y": y, "x": x | {"field": "real"}},
            }
        )
    target = {
        "mark": {"type": "point", "size": 320 // lines, "opacity": 0, "filled": True} | nudged,
        "encoding": {"y": y, "x": x},
    }
    layers.append(clickable(target, ["About", "Estimate", "Answers", "Verdict"]))
    right = 0
    for figures in columns:
        right += figures.width
        text = {"type": "text", "align": "right", "color": INK, "fontSize": 13, "x": {"expr": f"width + {right}"}}
        values = [{"row": row, "text": words} for row, words in figures.texts.items()]
        layers.append({"data": {"values": values}, "mark": text, "encoding": {"y": y, "text": {"field": "text"}}})
        if figures.heading:
            heading = {"y": -10, "text": figures.heading, "fontWeight": "bold"}
            layers.append({"data": {"values": [{}]}, "mark": text | heading})
    legend_rows = -(-len(legend) // legend_columns)
    longest_label = min(300, round(5.5 * max(map(len, order))))
    top = -20 * legend_rows - (12 if columns else 0)
    return chart(rows, [*layers, *key(legend, top, -longest_label, legend_columns)], step * len(order))
