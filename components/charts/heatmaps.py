"""Grids of groups. A clear difference, no difference, too few answers and "never offered" all look different."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.jobs.job_types import short_name
from evenhand.analysis.jobs.sources import job_type_names
from evenhand.analysis.labels import dollars, group_label, natural_order, percent, points
from evenhand.analysis.registry import Result
from evenhand.analysis.sentences import FEW_ANSWERS, Row, reference_groups
from evenhand.components.charts.base import (
    ABOVE,
    BELOW,
    GREY,
    INK,
    Spec,
    baseline_apart,
    chart,
    clickable,
    given,
    key,
    labels_of,
    marks,
    pair_of,
    verdict_words,
    with_interval,
)
from evenhand.components.charts.shortening import with_few_groups

# Chance alone never gets more than a pale tint; this gap earns all of it.
_PALEST, _TINT = 0.04, 0.32
_FULL_TINT_POINTS, _FULL_TINT_LOG_RATIO = 0.12, 0.5
_SIMILAR = 0.25
# With no more columns than this, a cell has room for what it is compared with.
_ROOMY = 5
_NEVER = "–"


@with_few_groups
def shares_by_group(result: Result) -> Spec:
    table = marks(result)
    table = table.assign(
        lean=table["difference"] / _FULL_TINT_POINTS,
        never=table["count"] == 0,
        text=[_whole(share) for share in table["estimate"]],
        others=[_whole(rate) if pd.notna(rate) else "" for rate in table["reference_rate"]],
        Estimate=with_interval(table, percent),
        Against=[
            f"{percent(rate)} for the others" if pd.notna(rate) else "Not compared" for rate in table["reference_rate"]
        ],
    )
    return _heatmap(result, table, ("More than the others", "Less than the others"), (ABOVE, BELOW))


@with_few_groups
def gaps_by_group(result: Result) -> Spec:
    table, ((group, reference), colours) = marks(result), pair_of(result)
    table = table.assign(
        lean=table["estimate"] / (2 * _FULL_TINT_POINTS),
        never=table["count"] == 0,
        text=[f"{gap * 100:+.0f}".replace("-", "−") if abs(gap) > 0.005 else "0" for gap in table["estimate"]],
        Estimate=with_interval(table, lambda gap: f"{points(gap)} points"),
        Against=[
            f"{percent(a)} for {group}, {percent(b)} for {reference}"
            for a, b in zip(table["rate"], table["reference_rate"], strict=True)
        ],
    )
    return _heatmap(result, table, (f"More for {group}", f"More for {reference}"), colours)


@with_few_groups
def pay_by_group(result: Result) -> Spec:
    table = marks(result)
    table = table.assign(
        # The tint follows the number printed; only a clear difference takes its direction from the test.
        lean=(np.log(table["estimate"] / table["others_median"]) / _FULL_TINT_LOG_RATIO).mask(
            table["verdict"] == "differs", table["higher"] - table["lower"]
        ),
        never=False,
        text=[f"{pay / 1000:.0f}" for pay in table["estimate"]],
        Estimate=with_interval(table, dollars),
        Against=[
            f"About {dollars(pay)} for the others" if pd.notna(pay) else "Not compared"
            for pay in table["others_median"]
        ],
        others=[f"{pay / 1000:.0f}" if pd.notna(pay) else "" for pay in table["others_median"]],
    )
    return _heatmap(result, table, ("Higher than the others", "Lower than the others"), (ABOVE, BELOW), "No pay named")


def _whole(share: float) -> str:
    return "<1" if 0 < share < 0.005 else ">99" if 0.995 <= share < 1 else f"{share * 100:.0f}"


def _heatmap(
    result: Result,
    table: pd.DataFrame,
    directions: tuple[str, str],
    colours: Sequence[str],
    absent: str = "Never offered",
) -> Spec:
    across = result.request["across"]
    row_order, row_names = _rows(result, table)
    column_order = baseline_apart(
        across, sorted(table[across].unique(), key=lambda value: natural_order(group_label(across, value)))
    )
    table = table.assign(row=row_names, column=labels_of(across, table[across]))
    if "others" in table and len(column_order) <= _ROOMY:
        table["beside"] = [
            f"   ({_others_label(row, result)} {row['others']})" if row["others"] else ""
            for row in table.to_dict("records")
        ]
    return grid(table, row_order, column_order, directions, colours, absent)


def grid(
    table: pd.DataFrame,
    row_order: Sequence[str],
    column_order: Sequence[str],
    directions: tuple[str, str],
    colours: Sequence[str],
    absent: str,
) -> Spec:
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


def _others_label(row: Row, result: Result) -> str:
    """Where outliers are left out, "others" alone would mislead."""
    across = result.request["across"]
    rest = reference_groups(row, result.request, across)
    return group_label(across, rest[0]) if len(rest) == 1 else "most others" if row["left_out"] else "others"


def _rows(result: Result, table: pd.DataFrame) -> tuple[list[str], pd.Series]:
    present = set(table["job_type"].unique())
    types = [
        name
        for name in map(short_name, job_type_names(result.request.dataset, result.request["grouping"]))
        if name in present
    ]
    if "prompt" not in table:
        return types, table["job_type"]
    prompts = sorted(table["prompt"].unique())
    return [f"{name}, wording {prompt}" for name in types for prompt in prompts], table[
        "job_type"
    ] + ", wording " + table["prompt"]
