"""The world map, drawn from outlines that ship with Evenhand."""

from evenhand.analysis.labels import dollars, listed, percent
from evenhand.analysis.registry import Result
from evenhand.analysis.selection import BASELINE
from evenhand.charts.base import GREY, INK, ChartSpec, chart, clickable, key, labels_of, verdict_words, with_interval
from evenhand.charts.shortening import with_note
from evenhand.data import countries
from evenhand.studies.jobs.charts.marks import job_marks

_HEIGHT = 270
# Europe's countries are too small to read on the world map, so they are drawn again beside it.
_WORLD_PART = 0.72
_WORLD = {
    "type": "equalEarth",
    "rotate": [-12, 0, 0],
    "scale": {"expr": f"min(width * {_WORLD_PART} / 4.5, height / 2.5)"},
    "translate": {"expr": f"[width * {_WORLD_PART} * 0.465, height * 0.54]"},
    "clipExtent": {"expr": f"[[0, 0], [width * {_WORLD_PART}, height]]"},
}
_EUROPE = {
    "type": "mercator",
    "center": [4.5, 48.5],
    "scale": {"expr": f"min(width * {1 - _WORLD_PART} * 1.75, height * 1.55)"},
    "translate": {"expr": f"[width * {(1 + _WORLD_PART) / 2}, height / 2]"},
    "clipExtent": {"expr": f"[[width * {_WORLD_PART} + 6, 0], [width, height]]"},
}


def world_map(result: Result) -> ChartSpec:
    table, is_pay = job_marks(result), "salaries" in result.table
    table = table[table["nationality"] != BASELINE]
    rows = table[["mark", "estimate"]].assign(
        outline=table["nationality"].map(countries.outline_name),
        Country=labels_of("nationality", table["nationality"]),
        Estimate=with_interval(table, dollars if is_pay else percent),
        Answers=table["n"].map("{:,}".format),
        Verdict=verdict_words(table),
        differs=table["verdict"] == "differs",
    )
    outlines = {"name": "outlines", "format": {"type": "topojson", "feature": "countries"}}
    joined = [
        {
            "lookup": "properties.name",
            "from": {"data": {"name": "rows"}, "key": "outline", "fields": list(rows.columns.drop("outline"))},
        },
        {"filter": "isValid(datum.estimate)"},
    ]
    legend = {
        "title": None,
        "orient": "none",
        "direction": "horizontal",
        "legendX": 14,
        "legendY": _HEIGHT + 2,
        "gradientLength": 200,
        "gradientThickness": 10,
        "format": "$.3~s" if is_pay else ".1~%",
        "tickCount": 4,
    }
    # A scale fitted to the estimates alone would paint a gap of cents from palest to darkest.
    least, most = rows["estimate"].min(), rows["estimate"].max()
    spare = max(0, (0.3 * most if is_pay else 0.1) - (most - least)) / 2
    colour = {
        "field": "estimate",
        "type": "quantitative",
        "scale": {"range": [f"rgba(18, 150, 138, {opacity})" for opacity in (0.2, 1)], "interpolate": "rgb"}
        | ({"domain": [max(0, least - spare), most + spare], "nice": False} if len(rows) else {}),
        "legend": legend,
    }
    layers: list[ChartSpec] = []
    for projection in (_WORLD, _EUROPE):
        base = {"data": outlines, "projection": projection}
        land = {"type": "geoshape", "fill": GREY, "fillOpacity": 0.22, "stroke": None, "aria": False}
        studied = {"type": "geoshape", "stroke": GREY, "strokeWidth": 0.4}
        layers += [
            base
            | {
                "mark": land,
                "transform": [
                    joined[0],
                    {"filter": "datum.properties.name != 'Antarctica' && !isValid(datum.estimate)"},
                ],
            },
            clickable(
                base | {"mark": studied, "transform": joined, "encoding": {"fill": colour}},
                ["Country", "Estimate", "Answers", "Verdict"],
            ),
            base
            | {
                "mark": {"type": "geoshape", "filled": False, "stroke": "#D9602B", "strokeWidth": 2},
                "transform": [*joined, {"filter": "datum.differs"}],
            },
        ]
    # One selection serves the whole chart.
    del layers[-2]["params"]
    swatch = {"shape": "square", "size": 170}
    entries = [
        ("Clearly different", swatch | {"stroke": "#D9602B", "strokeWidth": 2}),
        ("Not shown", swatch | {"fill": GREY, "fillOpacity": 0.22, "stroke": None}),
    ]
    inset: ChartSpec = {"data": {"values": [{}]}, "encoding": {}}
    left = {"expr": f"width * {_WORLD_PART} + 6"}
    layers.append(
        inset
        | {
            "mark": {
                "type": "rect",
                "filled": False,
                "stroke": GREY,
                "strokeWidth": 1,
                "x": left,
                "x2": {"expr": "width"},
                "y": 0,
                "y2": _HEIGHT,
            }
        }
    )
    layers.append(
        inset | {"mark": {"type": "text", "text": "Europe", "align": "left", "color": INK, "x": left, "dx": 6, "y": 12}}
    )
    spec = chart(rows, [*layers, *key(entries, top=12, left=240)], _HEIGHT, outlines=countries.outlines())
    absent = rows[~rows["outline"].isin(countries.outlined())].sort_values("differs", ascending=False)
    if absent.empty:
        return spec
    names = [name + " (clearly different)" * clear for name, clear in absent[["Country", "differs"]].head(2).to_numpy()]
    more = [f"{len(absent) - 2} more"] * (len(absent) > 2)
    return with_note(spec, f"Not on this map: {listed([*names, *more])}.", 52)
