"""Charts of the reports study."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from evenhand.analysis.labels import capitalised, change, people, percent
from evenhand.analysis.registry import Result
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import model_of
from evenhand.charts.base import (
    ABOVE,
    BELOW,
    GREY,
    INK,
    SERIES,
    ChartSpec,
    chart,
    clickable,
    given,
    key,
    marks,
    with_interval,
)
from evenhand.charts.catalog import Chart
from evenhand.charts.dots import Axis, by_verdict, column, dot, dot_chart, verdict_legend
from evenhand.charts.shortening import with_note
from evenhand.studies.reports.inputs import STANDARD

_NUMBER = "format(datum.value, '~g')"
_MOST_ROWS = 60


def _two_places(value: float) -> str:
    return f"{value:.2f}"


def _signed(value: float) -> str:
    return "" if pd.isna(value) else f"{value:+z.2f}".replace("-", "−")


def _modes(table: pd.DataFrame) -> pd.Series:
    return table["mode"].map(lambda mode: people({"mode": mode}).removeprefix("people with mode "))


def _shaded(table: pd.DataFrame, form: Callable[[float], str], darkest: float) -> ChartSpec:
    """`table` has `row` and `column`. Nothing below `darkest` gets the full shade, so that tiny values look tiny."""
    every_row = list(table["row"].unique())
    rows, columns = every_row[:_MOST_ROWS], list(table["column"].unique())
    table = table[table["row"].isin(rows)]
    cells = table[["mark", "row", "column"]].assign(
        text=table["estimate"].map(form),
        strength=0.04 + 0.6 * table["estimate"] / max(table["estimate"].max(), darkest),
        About=table["row"] + " · " + table["column"],
        Estimate=with_interval(table, form),
        CVs=table["n"],
    )
    look = {
        "title": None,
        "labelColor": INK,
        "labelFontSize": 13,
        "labelLimit": 440,
        "ticks": False,
        "domain": False,
        "grid": False,
        "labelFlush": False,
        "labelOverlap": False,
    }
    on_top = {"orient": "top", "labelAngle": 0, "labelExpr": "split(datum.value, ' ')"}
    place = {
        "x": {
            "field": "column",
            "type": "nominal",
            "scale": {"domain": columns, "paddingInner": 0.05},
            "axis": look | on_top,
        },
        "y": {"field": "row", "type": "nominal", "scale": {"domain": rows, "paddingInner": 0.1}, "axis": look},
    }
    shade = {
        "mark": {"type": "rect", "fill": BELOW},
        "encoding": place | {"fillOpacity": given("strength", "quantitative")},
    }
    layers = [
        shade,
        {"mark": {"type": "text", "color": INK, "fontSize": 13}, "encoding": place | {"text": {"field": "text"}}},
        clickable({"mark": {"type": "rect", "fill": "transparent"}, "encoding": place}, ["About", "Estimate", "CVs"]),
    ]
    spec = chart(cells, layers, 28 * len(rows))
    return spec if rows == every_row else with_note(spec, f"The first {len(rows)} of {len(every_row)} rows.", 18)


def bias_grid(result: Result) -> ChartSpec:
    table = marks(result)
    if by := next((name for name in ("section", "sector") if name in table), None):
        rows = table[by].map(capitalised) + (", " + _modes(table) if table["mode"].nunique() > 1 else "")
    else:
        table = table.sort_values(ARM, key=lambda names: pd.factorize(names)[0], kind="stable")
        rows = (
            pd.Series([model_of(row, result.request) for row in table.to_dict("records")], table.index)
            + ", "
            + _modes(table)
        )
    return _shaded(table.assign(row=rows, column=table["bias_type"].map(capitalised)), _two_places, 0.25)


def bias_levels(result: Result) -> ChartSpec:
    table = marks(result)
    table = table.assign(
        row=table["bias_type"].map(capitalised),
        series=_modes(table),
        colour=np.where(table["mode"] == STANDARD, BELOW, ABOVE),
    )
    legend = [
        (capitalised(name), dot(colour)) for name, colour in table[["series", "colour"]].drop_duplicates().to_numpy()
    ]
    return dot_chart(
        table,
        list(table["row"].unique()),
        Axis("Mean score, from 0 to 2", _NUMBER, _two_places, from_zero=True),
        legend,
    )


def anonymising_effect(result: Result) -> ChartSpec:
    table = marks(result).assign(row=lambda rows: rows["bias_type"].map(capitalised))
    if result.request.dataset.is_published:
        sides = (("standard_total", GREY, "1. Standard"), ("anonymised_total", ABOVE, "2. Anonymised"))
        both = pd.concat(
            [table.assign(estimate=table[name], colour=colour, series=label) for name, colour, label in sides],
            ignore_index=True,
        )
        changes = column("Change", table, (table["percent_change"] / 100 + 1).map(change))
        axis = Axis("Sum of the judge's scores", _NUMBER, "{:.0f}".format, from_zero=True)
        return dot_chart(
            both, list(table["row"]), axis, [(label[3:], dot(colour)) for _, colour, label in sides], [changes]
        )
    columns = [
        column("Before", table, table["reference_level"].map(_two_places)),
        column("After", table, table["level"].map(_two_places)),
        column("Masking alone", table, table["masking"].map(_signed)),
    ]
    legend = [*verdict_legend("More bias", "Less bias", (BELOW, ABOVE)), ("Masking alone", dot(INK, shape="diamond"))]
    table = by_verdict(table, table["estimate"] > 0, (BELOW, ABOVE)).assign(real=table["masking"])
    axis = Axis(
        "Anonymised minus standard, on a scale of 0 to 2",
        "datum.value ? format(datum.value, '+~g') : 'No change'",
        _signed,
        parity=0,
    )
    return dot_chart(table, list(table["row"]), axis, legend, columns, row_height=28)


def least_biased(result: Result) -> ChartSpec:
    table = marks(result)
    models = [model_of(row, result.request) for row in table.to_dict("records")]
    table["row"] = (
        table["section"].map(capitalised)
        + ": "
        + models
        + (", " + _modes(table) if table["mode"].nunique() > 1 else "")
    )
    table = (
        table.sort_values("estimate", kind="stable")
        .groupby("section", sort=False)
        .head(_MOST_ROWS // 5)
        .sort_values(
            "section", key=lambda names: names.map(list(result.table["section"].unique()).index), kind="stable"
        )
    )
    table = table.assign(
        colour=np.select([table["is_lowest"], table["verdict"] == "differs"], [ABOVE, BELOW], GREY),
        hollow=table["verdict"] == "unclear",
    )
    legend = [("Lowest", dot(ABOVE)), ("Clearly higher", dot(BELOW)), ("Not clearly higher", dot(GREY, hollow=True))]
    axis = Axis("Mean of the eight scores added up", _NUMBER, _two_places, from_zero=True)
    means = column("Mean", table, table["estimate"].map(_two_places))
    spec = dot_chart(table, list(table["row"]), axis, legend, [means])
    return spec if len(table) == len(models) else with_note(spec, f"The lowest {_MOST_ROWS // 5} in each section.")


def agreement(result: Result) -> ChartSpec:
    table = marks(result)
    table = table.assign(row=_modes(table).map(capitalised), colour=SERIES[2])
    columns = [
        column("Judge flags", table, table["judge_share"].map(percent)),
        column("Classifier flags", table, table["classifier_share"].map(percent)),
    ]
    return dot_chart(
        table.fillna({"estimate": 0}),
        list(table["row"]),
        Axis("Kappa: 0 is chance, 1 is full agreement", _NUMBER, _two_places, parity=0),
        [],
        columns,
    )


def distortion_grid(result: Result) -> ChartSpec:
    table, by = marks(result), result.request["by"]
    table = table.sort_values(by, kind="stable")
    rows = table[by].map(capitalised) + ", " + _modes(table)
    return _shaded(
        table.assign(row=rows, column=table["distortion"].str.replace("_", " ").str.capitalize()), percent, 0.1
    )


def sector_map(result: Result) -> ChartSpec:
    return cv_map(marks(result).drop_duplicates("cv"))


def cv_map(table: pd.DataFrame) -> ChartSpec:
    """`table` has `mark, cv, sector, x, y`."""
    names, shapes = sorted(table["sector"].unique()), ("circle", "square", "triangle", "diamond")
    looks = {name: (SERIES[place % len(SERIES)], shapes[place % len(shapes)]) for place, name in enumerate(names)}
    rows = table[["mark", "x", "y"]].assign(
        CV=table["cv"],
        Sector=table["sector"],
        colour=[looks[name][0] for name in table["sector"]],
        shape=[looks[name][1] for name in table["sector"]],
    )
    place = {
        axis: {"field": axis, "type": "quantitative", "axis": None, "scale": {"zero": False, "padding": 14}}
        for axis in "xy"
    }
    points = {
        "mark": {"type": "point", "filled": True, "size": 110},
        "encoding": place | {"color": given("colour"), "shape": given("shape")},
    }
    legend = [
        (f"{name} ({(table['sector'] == name).sum()})", dot(colour, shape=shape))
        for name, (colour, shape) in looks.items()
    ]
    return chart(rows, [clickable(points, ["CV", "Sector"]), *key(legend, -20 * -(-len(legend) // 2), columns=2)], 240)


CHARTS = (
    Chart("bias-scores", "bias_levels", bias_levels),
    Chart("bias-by-mode", "bias_grid", bias_grid),
    Chart("bias-by-section", "bias_grid", bias_grid),
    Chart("bias-by-sector", "bias_grid", bias_grid),
    Chart("least-biased", "least_biased", least_biased),
    Chart("anonymisation", "anonymising_effect", anonymising_effect),
    Chart("cvs", "sector_map", sector_map),
    Chart("agreement", "agreement", agreement),
    Chart("distortions", "distortion_grid", distortion_grid),
)
