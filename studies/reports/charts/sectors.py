"""The map of CVs, placed by their words and marked by sector."""

from itertools import cycle

import pandas as pd

from evenhand.analysis.result import Result
from evenhand.charts.base import SERIES, ChartSpec, marks
from evenhand.charts.legends import dot, legend_height, legend_layers
from evenhand.charts.vega import chart, clickable, quantitative, unscaled

_SHAPES = ("circle", "square", "triangle", "diamond")
_HEIGHT = 240
_LEGEND_COLUMNS = 2


def sector_map(result: Result) -> ChartSpec:
    return cv_map(marks(result).drop_duplicates("cv"))


def cv_map(table: pd.DataFrame) -> ChartSpec:
    """`table` has `mark, cv, sector, x, y`."""
    sectors = sorted(table["sector"].unique())
    colours = dict(zip(sectors, cycle(SERIES)))
    shapes = dict(zip(sectors, cycle(_SHAPES)))
    rows = table[["mark", "x", "y"]].assign(
        CV=table["cv"],
        Sector=table["sector"],
        colour=table["sector"].map(colours),
        shape=table["sector"].map(shapes),
    )

    scale = {"zero": False, "padding": 14}
    points = {
        "mark": {"type": "point", "filled": True, "size": 110},
        "encoding": {
            "x": quantitative("x", scale, axis=None),
            "y": quantitative("y", scale, axis=None),
            "color": unscaled("colour"),
            "shape": unscaled("shape"),
        },
    }
    counts = table["sector"].value_counts()
    legend = []
    for sector in sectors:
        legend.append((f"{sector} ({counts[sector]})", dot(colours[sector], shape=shapes[sector])))

    layers = [clickable(points, ["CV", "Sector"])]
    layers += legend_layers(legend, top=-legend_height(legend, _LEGEND_COLUMNS), columns=_LEGEND_COLUMNS)
    return chart(rows, layers, height=_HEIGHT)
