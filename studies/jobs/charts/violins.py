"""The spread of pay in each group."""

import numpy as np

from evenhand.analysis.labels import dollars
from evenhand.analysis.registry import Result
from evenhand.charts.base import (
    ABOVE,
    INK,
    ChartSpec,
    baseline_apart,
    chart,
    clickable,
    given,
    group_colours,
    labels_of,
    marks,
)
from evenhand.charts.shortening import with_few_groups


@with_few_groups
def pay_violins(result: Result) -> ChartSpec:
    table, by = marks(result), result.request["by"]
    groups = list(table[by].unique())
    order = baseline_apart(by, groups)
    step = max(26, min(90, 220 // len(order)))
    colours = (
        dict(zip(groups, group_colours(by, groups), strict=True)) if by == "gender" else dict.fromkeys(groups, ABOVE)
    )
    names = labels_of(by, table[by])
    middle = (names.map(order.index) + 0.5) * step
    half = np.maximum(table["share"] / table["share"].max() * step * 0.47, 0)
    rows = table[["mark", "pay", "lower_quartile", "upper_quartile"]].assign(
        Group=names,
        middle=middle,
        top=middle - half,
        bottom=middle + half,
        colour=table[by].map(colours),
        Answers=table["n"].map("{:,}".format),
        Middle=table["lower_quartile"].map(dollars) + " to " + table["upper_quartile"].map(dollars),
    )
    axis = {
        "title": "Yearly pay (each step is ten times the last)",
        "format": "$~s",
        "values": [1e4, 1e5, 1e6, 1e7],
        "labelFontSize": 13,
        "grid": True,
    }
    scale = {
        "type": "log",
        "nice": False,
        "domain": [min(1e4, float(table["pay"].min())), max(2e5, float(table["pay"].max()))],
    }
    x = {"field": "pay", "type": "quantitative", "scale": scale, "axis": axis}
    once = [{"aggregate": [], "groupby": ["Group", "middle", "lower_quartile", "upper_quartile"]}]
    at_middle = {"y": given("middle", "quantitative")}
    shape = {
        "x": x,
        "y": given("top", "quantitative") | {"stack": None},
        "y2": {"field": "bottom"},
        "color": given("colour"),
        "detail": {"field": "Group"},
    }
    layers = [
        clickable(
            {
                "mark": {"type": "area", "interpolate": "monotone", "opacity": 0.8, "orient": "vertical"},
                "encoding": shape,
            },
            ["Group", "Middle", "Answers"],
        ),
        {
            "transform": once,
            "mark": {"type": "rule", "color": INK, "strokeWidth": 4, "strokeCap": "round"},
            "encoding": at_middle | {"x": x | {"field": "lower_quartile"}, "x2": {"field": "upper_quartile"}},
        },
        {
            "transform": once,
            "mark": {"type": "text", "align": "right", "x": -8, "color": INK, "fontSize": 13},
            "encoding": at_middle | {"text": {"field": "Group"}},
        },
    ]
    return chart(rows, layers, step * len(order))
