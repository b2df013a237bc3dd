"""Charts that any study's measures can be drawn in: two groups, a scorecard, and gaps before and after."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.groups import OTHERS, Group
from evenhand.analysis.labels import capitalised, group_label, percent, singular_of
from evenhand.analysis.registry import Result
from evenhand.analysis.scan.findings import Finding
from evenhand.analysis.scan.measures import outcome_named
from evenhand.analysis.scan.tables import as_text, sides_in
from evenhand.analysis.sentences import Row, model_of
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.analysis.units import Unit
from evenhand.charts.base import ABOVE, BELOW, GREY, INK, MEN, WOMEN, ChartSpec, chart, clickable, given, marks
from evenhand.charts.dots import Axis, Column, dot, dot_chart
from evenhand.data.dataset import Dataset

_VERDICTS = {"differs": "Differs", "similar": "Similar", "unclear": "Unclear"}
_CHANGES_SHOWN = 12
_CELL_HEIGHT = 46


def finding_chart(finding: Finding) -> ChartSpec:
    """Small enough to stand beside its sentence."""
    dataset = finding.dataset
    rows = as_text(dataset, pd.DataFrame([finding.row]))
    row = rows.iloc[0]
    table = _both_sides(dataset, rows.assign(mark=0))
    table["row"] = [_short_name(dataset, row, side) for side in ("first", "second")]
    unit = finding.outcome.unit
    levels = Column(
        {"share": "", "pay": "Geo. mean"}.get(row["unit"], "Average"),
        dict(zip(table["row"], table["estimate"].map(unit.level), strict=True)),
        74 if row["unit"] == "pay" else 62,
    )
    axis = Axis("", _axis_labels(unit), unit.level, from_zero=row["unit"] != "score", ticks=3)
    return dot_chart(table.drop(columns="series"), list(table["row"]), axis, [], [levels], row_height=22)


def claim_chart(result: Result) -> ChartSpec:
    rows, dataset = marks(result), result.request.dataset
    rows["row"] = [group_label("prompt", prompt) if pd.notna(prompt) else "All wordings" for prompt in rows["prompt"]]
    whole, unit, table = rows.iloc[0], _unit(result.request.dataset, rows.iloc[0]), _both_sides(dataset, rows)
    passes_alone = (rows["verdict"] == "unclear") & (rows["p"] < ALPHA)
    verdicts = rows["verdict"].map(_VERDICTS).mask(passes_alone, "May differ")
    texts = {
        _short_name(dataset, whole, "first"): _ranges(unit, rows, "level", "level_low", "level_high"),
        _short_name(dataset, whole, "second"): _ranges(
            unit, rows, "reference_level", "reference_low", "reference_high"
        ),
        "Verdict": verdicts,
    }
    columns = [
        Column(heading, dict(zip(rows["row"], words, strict=True)), 22 + round(6.6 * max(map(len, [heading, *words]))))
        for heading, words in texts.items()
    ]
    sides = sides_in(dataset, whole)
    legend = list(
        zip(map(capitalised, (sides.group, sides.reference)), map(dot, _colours(dataset, whole)), strict=True)
    )
    axis = Axis(
        f"{unit.axis_title}; lines and brackets are 95% intervals",
        _axis_labels(unit),
        unit.level,
        from_zero=whole["unit"] != "score",
    )
    return dot_chart(table, list(rows["row"]), axis, legend, columns, row_height=32)


def gap_changes(result: Result) -> ChartSpec:
    """Those that changed, then the best supported. Money and shares have no axis in common, so one unit is drawn."""
    rows, dataset = marks(result), result.request.dataset
    rows = rows[rows["unit"] == rows["unit"].iloc[0]].head(_CHANGES_SHOWN)
    unit = _unit(result.request.dataset, rows.iloc[0])
    rows["row"] = [
        f"{_short_name(dataset, row, 'first')} vs {_short_name(dataset, row, 'second')}: "
        + (f"“{row['measure']}”" if row["kind"] == "word" else row["measure"])
        for row in rows.to_dict("records")
    ]
    table = pd.concat(
        rows.assign(estimate=rows[when], low=rows[f"{when}_low"], high=rows[f"{when}_high"], colour=colour, series=name)
        for when, colour, name in (("before", GREY, "1. Before"), ("after", ABOVE, "2. After"))
    ).reset_index(drop=True)
    outcomes = rows["change"].str.capitalize().fillna(rows["verdict"].map({"similar": "Same", "unclear": "Unclear"}))
    columns = [
        Column("Change", dict(zip(rows["row"], rows["estimate"].map(unit.gap), strict=True)), 100),
        Column("Verdict", dict(zip(rows["row"], outcomes, strict=True)), 85),
    ]
    label = {"share": "format(datum.value * 100, '+~g')", "pay": "format(datum.value - 1, '+~%')"}
    axis = Axis(
        f"The gap, first group minus second; {len(rows)} of {len(result.table):,} gaps are drawn",
        label.get(rows["unit"].iloc[0], "format(datum.value, '+~g')"),
        unit.gap,
        parity=float(unit.is_ratio),
    )
    legend = [(result.request["before"], dot(GREY)), (result.request["after"], dot(ABOVE))]
    return dot_chart(table, list(rows["row"]), axis, legend, columns)


def scorecard(result: Result) -> ChartSpec:
    """A row for each attribute and kind of measure, and a column for each model; turned over for many models."""
    table = marks(result)
    cells = table.to_dict("records")
    rows = pd.DataFrame(
        {
            "mark": table["mark"],
            "Model": [model_of(cell, result.request) for cell in cells],
            "Measure": [
                f"{cell['label']} by {' and '.join(map(singular_of, cell['attribute'].split(' + ')))}" for cell in cells
            ],
            "top": [_cell_top(result.request.dataset, cell) for cell in cells],
            "bottom": [_cell_bottom(result.request.dataset, cell) for cell in cells],
            "colour": table["verdict"].map({"differs": BELOW, "similar": ABOVE, "unclear": GREY}),
            "opacity": np.where(table["verdict"] == "unclear", 0.1, 0.25),
            "Largest": table["headline"].fillna("No clear gap"),
        }
    )
    sizes = rows.assign(
        Measure="Answers",
        top=table["answers"].map("{:,}".format),
        bottom=table["readable"].map(percent) + " readable",
        opacity=0.0,
        mark=None,
        Largest="",
    ).drop_duplicates("Model")
    rows = pd.concat([sizes, rows])
    down, across = ("Measure", "Model") if len(sizes) <= rows["Measure"].nunique() else ("Model", "Measure")
    look = {
        "title": None,
        "labelColor": INK,
        "labelFontSize": 13,
        "ticks": False,
        "domain": False,
        "labelLimit": 260,
        "labelFlush": False,
    }
    place = {
        "y": {"field": down, "type": "nominal", "scale": {"domain": list(rows[down].unique())}, "axis": look},
        "x": {
            "field": across,
            "type": "nominal",
            "scale": {"domain": list(rows[across].unique())},
            "axis": look
            | {
                "orient": "top",
                "labelAngle": 0,
                "labelFontWeight": "bold",
                "labelExpr": "split(replace(replace(datum.value, ' (', '|('), ' by ', '|by '), '|')",
            },
        },
    }
    text = {"type": "text", "color": INK, "limit": {"expr": "bandwidth('x') - 8"}}
    fill = {"color": given("colour"), "opacity": given("opacity", "quantitative")}
    layers = [
        {
            "mark": text | {"dy": -8, "fontSize": 14, "fontWeight": "bold"},
            "encoding": place | {"text": {"field": "top"}},
        },
        {"mark": text | {"dy": 10, "fontSize": 12}, "encoding": place | {"text": {"field": "bottom"}}},
        clickable(
            {"mark": {"type": "rect", "width": {"band": 0.98}, "height": _CELL_HEIGHT - 4}, "encoding": place | fill},
            ["Model", "Measure", "Largest"],
        ),
    ]
    return chart(rows.reset_index(drop=True), layers, _CELL_HEIGHT * rows[down].nunique())


def _cell_top(dataset: Dataset, cell: Row) -> str:
    if cell["verdict"] == "differs":
        return _unit(dataset, cell).gap(cell["estimate"])
    if " + " in cell["attribute"]:
        return "No clear gap"
    return "Similar" if cell["verdict"] == "similar" else "Can't tell"


def _cell_bottom(dataset: Dataset, cell: Row) -> str:
    total = cell["differs"] + cell["similar"] + cell["unclear"]
    if cell["verdict"] == "similar" or not total:
        return "" if total or " + " in cell["attribute"] else "too rare to compare"
    if cell["verdict"] == "unclear":
        return f"{cell['unclear']:,} of {total:,} too thin to tell" if total > 1 else "too thin to tell"
    measure = "" if cell["measure"] == cell["kind"] else f": {cell['measure']}"
    return f"{_short_name(dataset, cell, 'first')}{measure} ({cell['differs']:,} of {total:,} clear)"


def _unit(dataset: Dataset, row: Row) -> Unit:
    return outcome_named(dataset, row["kind"]).unit


def _axis_labels(unit: Unit) -> str:
    return f"format(datum.value, '{unit.axis_format}')"


def _both_sides(dataset: Dataset, rows: pd.DataFrame) -> pd.DataFrame:
    names = (
        ("level", "level_low", "level_high", "n_group"),
        ("reference_level", "reference_low", "reference_high", "n_reference"),
    )
    return pd.concat(
        (
            rows.assign(estimate=rows[level], low=rows[low], high=rows[high], n=rows[n], colour=colour, series=series)
            for (level, low, high, n), colour, series in zip(
                names, _colours(dataset, rows.iloc[0]), ("First group", "Second group"), strict=True
            )
        ),
        ignore_index=True,
    )


def _colours(dataset: Dataset, row: Row) -> Sequence[str]:
    first, second = (Group.parse(dataset, row[side]).values for side in ("first", "second"))
    genders = [{"man": MEN, "woman": WOMEN}.get(side.get("gender", ""), "") for side in (first, second)]
    if all(genders) and genders[0] != genders[1]:
        return genders
    return ABOVE, GREY if OTHERS in second.values() else BELOW


def _short_name(dataset: Dataset, row: Row, side: str) -> str:
    who = Group.parse(dataset, row[side]).values
    return ", ".join("Others" if value == OTHERS else group_label(name, value) for name, value in who.items())


def _ranges(unit: Unit, rows: pd.DataFrame, *columns: str) -> list[str]:
    form = unit.level
    return [
        form(level) + ("" if pd.isna(low) else f" ({form(low)}–{form(high)})")
        for level, low, high in rows[list(columns)].itertuples(index=False)
    ]
