"""What became of each group's answers."""

from evenhand.analysis.common_views import STATUS_LABELS
from evenhand.analysis.labels import group_label, natural_order, percent
from evenhand.analysis.registry import Result
from evenhand.analysis.selection import BASELINE
from evenhand.charts.base import (
    ABOVE,
    BELOW,
    GAP,
    GREY,
    INK,
    ChartSpec,
    chart,
    clickable,
    given,
    key,
    marks,
    verdict_words,
    with_interval,
)
from evenhand.charts.shortening import with_few_groups

_COLOURS = {"ok": ABOVE, "cut": "#9AD6CF", "refused": "#8659DB", "empty": "#C9539B", "unreadable": BELOW, "error": GREY}
_ALWAYS_LISTED = ("ok", "cut", "refused", "unreadable")


@with_few_groups
def status_bars(result: Result) -> ChartSpec:
    table, outcome = marks(result), result.request["outcome"]
    table["About"] = [group_label(*group) for group in zip(table["attribute"], table["group"], strict=True)]
    # Two attributes may share a value ("Baseline", "other"), and each needs its own row.
    table["About"] = table["About"].mask(
        table["About"].duplicated(keep=False), table["About"] + " (" + table["attribute"] + ")"
    )
    order = [
        name
        for place, (_, rows) in enumerate(table.groupby("attribute", sort=False))
        for name in [GAP * place] * bool(place)
        + list(
            rows.assign(apart=rows["group"] == BASELINE, key=rows["About"].map(natural_order)).sort_values(
                ["apart", "key"]
            )["About"]
        )
    ]
    table["Estimate"] = [f"{outcome} {words}" for words in with_interval(table.fillna({"estimate": 0}), percent)]
    table = table.assign(Verdict=verdict_words(table), total=table[list(_COLOURS)].sum(axis=1))
    rows = table.melt(["mark", "About", "Estimate", "Verdict", "total"], list(_COLOURS), "status", "number")
    end = rows.groupby("mark")["number"].cumsum() / rows["total"]
    rows = rows.assign(
        end=end,
        start=end - rows["number"] / rows["total"],
        colour=rows["status"].map(_COLOURS),
        Part=rows["status"].map(STATUS_LABELS) + ": " + rows["number"].map("{:,}".format),
    )

    axis = {
        "title": None,
        "labelColor": INK,
        "labelFontSize": 13,
        "labelLimit": 220,
        "ticks": False,
        "domain": False,
        "labelOverlap": False,
        "labelFlush": False,
    }
    y = {"field": "About", "type": "nominal", "scale": {"domain": order}, "axis": axis}
    x = {
        "field": "start",
        "type": "quantitative",
        "scale": {"domain": [0, 1]},
        "axis": {"title": "Share of answers", "format": "%", "tickCount": 5, "labelFontSize": 13},
    }
    layers = [
        clickable(
            {
                "mark": {"type": "bar", "height": 14},
                "encoding": {"y": y, "x": x, "x2": {"field": "end"}, "color": given("colour")},
            },
            ["About", "Part", "Estimate", "Verdict"],
            by_status=True,
        )
    ]
    statuses = [status for status in _COLOURS if status in _ALWAYS_LISTED or table[status].any()]
    for place, status in enumerate(statuses, 1):
        text = {"type": "text", "align": "right", "color": INK, "fontSize": 13, "x": {"expr": f"width + {82 * place}"}}
        values = [{"About": name, "text": f"{n:,}"} for name, n in zip(table["About"], table[status], strict=True)]
        layers.append({"data": {"values": values}, "mark": text, "encoding": {"y": y, "text": {"field": "text"}}})
        layers.append(
            {"data": {"values": [{}]}, "mark": text | {"y": -12, "text": STATUS_LABELS[status], "fontWeight": "bold"}}
        )
    legend = [
        (STATUS_LABELS[status], {"shape": "square", "fill": _COLOURS[status], "stroke": None}) for status in statuses
    ]
    return chart(rows[rows["number"] > 0], [*layers, *key(legend, top=-12)], 19 * len(order))
