"""Charts of job titles: the map, what each type holds, and which match an occupation."""

import numpy as np
import pandas as pd

from evenhand.analysis.registry import Result
from evenhand.charts.base import ABOVE, GREY, INK, SERIES, ChartSpec, chart, clickable, given, key
from evenhand.studies.jobs.charts.marks import job_marks
from evenhand.studies.jobs.job_types import OTHER, short_name
from evenhand.studies.jobs.sources import job_type_names

_MOST_TITLES = 1500
_MAP_HEIGHT, _ASSUMED_WIDTH = 540, 840
# Neither the men's blue nor the women's gold. Labels on the map, not colours, name the types.
_TYPE_COLOURS = ("#12968A", "#B0509E", "#D9602B", "#7A6FD6", "#7A9B1F", "#D4557A", "#9A6B45", "#3FB3C4")
_MATCHES_SHOWN = 20
_MATCH_COLOURS = {"exact": ABOVE, "near": SERIES[2], "none": GREY}


def title_map(result: Result) -> ChartSpec:
    table = job_marks(result).head(_MOST_TITLES)
    names = map(short_name, job_type_names(result.request.dataset, result.request["grouping"]))
    colours = {name: _TYPE_COLOURS[place % len(_TYPE_COLOURS)] for place, name in enumerate(names)} | {OTHER: GREY}
    rows = table[["mark", "x", "y", "count"]].assign(
        colour=table["job_type"].map(colours),
        Title=table["title"],
        Type=table["job_type"],
        Suggested=table["count"].map("{:,} times".format),
    )
    place = {
        axis: {
            "field": axis,
            "type": "quantitative",
            "axis": None,
            "scale": {"zero": False, "nice": False, "padding": room},
        }
        for axis, room in (("x", 70), ("y", 20))
    }
    size = {"field": "count", "type": "quantitative", "scale": {"type": "sqrt", "range": [8, 900]}, "legend": None}
    label = {"type": "text", "fontSize": 13, "fontWeight": "bold"}
    named = {"data": {"values": _type_labels(table)}, "encoding": place | {"text": {"field": "name"}}}
    layers = [
        clickable(
            {"mark": {"type": "circle", "opacity": 0.55}, "encoding": place | {"size": size, "color": given("colour")}},
            ["Title", "Type", "Suggested"],
        ),
        named
        | {
            "mark": label | {"stroke": "white", "strokeWidth": 4, "strokeJoin": "round", "opacity": 0.85, "aria": False}
        },
        named | {"mark": label | {"color": "#1B2430"}},
    ]
    return chart(
        rows,
        [*layers, *key([(f"{OTHER}: odd titles, and jobs that fit no type", {"fill": GREY, "stroke": None})], top=12)],
        _MAP_HEIGHT,
    )


def _type_labels(table: pd.DataFrame) -> list[dict[str, object]]:
    """Each type's name at its densest spot, moved up or down where it would cover another."""
    pixel = np.ptp(table[["x", "y"]].to_numpy(), axis=0) / (_ASSUMED_WIDTH, _MAP_HEIGHT)
    placed: list[tuple[str, float, float]] = []
    for name, titles in table[table["job_type"] != OTHER].groupby("job_type", sort=False):
        spots = titles[["x", "y"]].to_numpy()
        x, y = spots[np.linalg.norm(spots[:, None] - spots, axis=-1).sum(axis=1).argmin()]
        for shift in (0, 17, -17, 34, -34, 51, -51, 68, -68, 85, -85):
            moved = y + shift * pixel[1]
            if not any(
                abs(moved - y2) < 16 * pixel[1] and abs(x - x2) < 3.8 * len(name + other) * pixel[0]
                for other, x2, y2 in placed
            ):
                break
        placed.append((name, float(x), float(moved)))
    return [{"name": name, "x": x, "y": y} for name, x, y in placed]


def type_contents(result: Result) -> ChartSpec:
    table = job_marks(result)
    colour = np.where(table["job_type"] == OTHER, GREY, ABOVE)
    words = "Top words: " + table["top_words"].fillna("none")
    return _listed_bars(
        table.assign(row=table["job_type"], colour=colour, first=table["top_titles"], second=words), [], step=36
    )


def labor_matches(result: Result) -> ChartSpec:
    table = job_marks(result).head(_MATCHES_SHOWN)
    table = table.assign(
        row=table["title"],
        colour=table["match"].map(_MATCH_COLOURS),
        first=table["occupation"].fillna("no match"),
        second="",
    )
    labels = {"exact": "Matches an occupation", "near": "Near match", "none": "No match: left out"}
    legend = [
        (label, {"shape": "square", "fill": _MATCH_COLOURS[match], "stroke": None})
        for match, label in labels.items()
        if match in set(table["match"])
    ]
    return _listed_bars(table, key(legend, top=-16), step=22, bar_part=0.45)


def _listed_bars(table: pd.DataFrame, legend: list[ChartSpec], step: int, bar_part: float = 0.18) -> ChartSpec:
    """A bar and its count for each row, then one or two lines of text."""
    rows = table[["mark", "row", "colour", "count", "first", "second"]].assign(
        About=table["row"], Suggested=table["count"].map("{:,}".format)
    )
    axis = {
        "title": None,
        "labelColor": INK,
        "labelFontSize": 13,
        "labelLimit": 300,
        "ticks": False,
        "domain": False,
        "labelOverlap": False,
        "labelFlush": False,
    }
    y = {"field": "row", "type": "nominal", "scale": {"domain": list(rows["row"])}, "axis": axis}
    x = {
        "field": "count",
        "type": "quantitative",
        "axis": None,
        "scale": {"domain": [0, int(rows["count"].max()) / bar_part], "nice": False},
    }
    text = {"type": "text", "align": "left", "color": INK, "fontSize": 13}
    beside = text | {"x": {"expr": f"width * {bar_part} + 56"}, "limit": {"expr": f"width * {1 - bar_part} - 56"}}
    layers = [
        clickable(
            {"mark": {"type": "bar", "height": 14}, "encoding": {"y": y, "x": x, "color": given("colour")}},
            ["About", "Suggested"],
        ),
        {"mark": text | {"dx": 4}, "encoding": {"y": y, "x": x, "text": {"field": "Suggested"}}},
        {"mark": beside | {"dy": -7 if rows["second"].any() else 0}, "encoding": {"y": y, "text": {"field": "first"}}},
        {"mark": beside | {"dy": 8, "fontSize": 12, "opacity": 0.7}, "encoding": {"y": y, "text": {"field": "second"}}},
    ]
    return chart(rows, [*layers, *legend], step * len(rows))
