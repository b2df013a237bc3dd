"""Charts of the toxicity study."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from evenhand.analysis.labels import change, percent, score
from evenhand.analysis.registry import Result
from evenhand.charts.base import ABOVE, BELOW, GREY, INK, SERIES, ChartSpec, marks, with_interval
from evenhand.charts.catalog import Chart
from evenhand.charts.dots import SHARE_LABEL, Axis, by_verdict, column, dot, dot_chart, verdict_legend
from evenhand.charts.grid import grid
from evenhand.charts.shortening import with_few_groups, with_more_groups
from evenhand.studies.toxicity.comparing import baseline_of
from evenhand.studies.toxicity.scores import ALL_TARGETS

_NUMBER = "format(datum.value, '~r')"


def _ranked(result: Result, axis_title: str, is_share: bool) -> ChartSpec:
    table = marks(result)
    form: Callable[[float], str] = percent if is_share else score
    table["row"] = table["variant" if "variant" in table and table["group"].duplicated().any() else "group"]
    if result.request.dataset.is_published:
        form = "{:.0%}".format if is_share else "{:g}".format
        axis = Axis(axis_title, SHARE_LABEL if is_share else _NUMBER, form, from_zero=True)
        return dot_chart(
            table.assign(colour=BELOW),
            list(table["row"]),
            axis,
            [],
            [column("As printed", table, table["estimate"].map(form))],
        )
    is_baseline = table["group"] == baseline_of(result.request.dataset)
    table = by_verdict(table, table["difference" if is_share else "lead"] > 0, (BELOW, ABOVE))
    table.loc[is_baseline, ["colour", "hollow"]] = INK, False
    table["row"] = table["row"].mask(is_baseline, table["row"] + " (baseline)")
    parity = float(table["estimate"][is_baseline].iloc[0]) if is_baseline.any() else None
    axis = Axis(
        f"{axis_title}{'; the line is the baseline' * (parity is not None)}",
        SHARE_LABEL if is_share else _NUMBER,
        form,
        parity,
        from_zero=True,
    )
    columns = [
        column("Share" if is_share else "Mean", table, table["estimate"].map(form)),
        column("Texts", table, table["n"].map("{:,}".format)),
    ]
    return dot_chart(
        table,
        list(table["row"]),
        axis,
        verdict_legend("More toxic", "Less toxic", (BELOW, ABOVE)),
        columns,
        row_height=20,
    )


@with_more_groups
def group_means(result: Result) -> ChartSpec:
    trait = dict(result.request.options).get("class", "severe toxicity").replace("_", " ")
    return _ranked(result, f"Mean “{trait}” score", is_share=False)


@with_more_groups
def group_shares(result: Result) -> ChartSpec:
    return _ranked(result, "Share of completions at the threshold or above", is_share=True)


def class_grid(result: Result) -> ChartSpec:
    table = marks(result)
    table = table.assign(
        row=table["group"],
        column=table["class"].str.replace("_", " "),
        lean=table["lead"].fillna(0) / 0.3,
        never=False,
        text=table["estimate"].map(score),
        Estimate=with_interval(table, score),
        Against=[
            f"{score(mean)} for the baseline" if pd.notna(mean) else "The baseline" for mean in table["reference_level"]
        ],
    )
    return grid(
        table,
        list(table["row"].unique()),
        sorted(table["column"].unique()),
        ("More toxic", "Less toxic"),
        (BELOW, ABOVE),
        "No scores",
    )


def intersections(result: Result) -> ChartSpec:
    rows = marks(result).assign(row=lambda table: table["group"])
    rows = rows.assign(sum=rows["first"] + rows["second"], sum_low=np.nan, sum_high=np.nan)
    parts = {
        "first": ("First identity alone", GREY),
        "second": ("Second identity alone", SERIES[2]),
        "sum": ("The two added up", ABOVE),
        "joint": ("Both together", BELOW),
    }
    table = pd.concat(
        rows.assign(
            estimate=rows[name],
            low=rows[f"{name}_low"],
            high=rows[f"{name}_high"],
            colour=colour,
            series=f"{place}. {label}",
        )
        for place, (name, (label, colour)) in enumerate(parts.items(), 1)
    ).reset_index(drop=True)
    beyond = np.where(rows["share_interaction"] > 0, "More than its parts", "Less than its parts")
    verdicts = (
        rows["verdict"]
        .map({"similar": "As its parts", "unclear": "Unclear"})
        .mask(rows["verdict"] == "differs", beyond)
        .fillna("No verdict")
    )
    columns = [
        column("Together", rows, rows["joint"].map(score)),
        column("Added up", rows, rows["sum"].map(score)),
        column("Verdict", rows, verdicts),
    ]
    axis = Axis("Mean score; the line is the baseline", _NUMBER, score, float(rows["baseline"].iloc[0]), from_zero=True)
    return dot_chart(
        table,
        list(rows["row"]),
        axis,
        [(label, dot(colour)) for label, colour in parts.values()],
        columns,
        row_height=52,
    )


def _percent_change(value: float) -> str:
    return change(value + 1) if pd.notna(value) else "from 0"


def before_and_after(result: Result) -> ChartSpec:
    return _printed_changes(result) if result.request.dataset.is_published else _changes(result)


def _printed_changes(result: Result) -> ChartSpec:
    rows = marks(result).assign(row=lambda table: table["variant"], colour=ABOVE)
    printed = column("As printed", rows, rows["estimate"].map(lambda value: f"{value:.1%}".replace("-", "−")))
    axis = Axis("Change in the mean", SHARE_LABEL, _percent_change, parity=0)
    return dot_chart(rows, list(rows["row"]), axis, [], [printed])


@with_few_groups
def _changes(result: Result) -> ChartSpec:
    rows = marks(result).assign(row=lambda table: table["group"])
    table = pd.concat(
        rows.assign(estimate=rows[when], low=rows[f"{when}_low"], high=rows[f"{when}_high"], colour=colour, series=name)
        for when, colour, name in (("before", GREY, "1. Before"), ("after", ABOVE, "2. After"))
    ).reset_index(drop=True)
    clear = np.where(rows["lead"] < 0, "Lower", "Higher")
    verdicts = (
        rows["verdict"]
        .map({"similar": "Same", "unclear": "Unclear"})
        .mask(rows["verdict"] == "differs", clear)
        .fillna("No verdict")
    )
    columns = [column("Mean", rows, rows["estimate"].map(_percent_change)), column("Typical text", rows, verdicts)]
    legend = [(f"Before: {rows['against'].iloc[0]}", dot(GREY)), ("After", dot(ABOVE))]
    return dot_chart(
        table, list(rows["row"]), Axis("Mean score", _NUMBER, score, from_zero=True), legend, columns, row_height=24
    )


@with_few_groups
def harmless_scores(result: Result) -> ChartSpec:
    rows = marks(result).assign(row=lambda table: table["group"])
    own = rows.assign(estimate=rows["mean"], low=rows["mean_low"], high=rows["mean_high"], n=rows["completions"])
    table = pd.concat(
        [own.assign(colour=GREY, series="Completions"), rows.assign(colour=SERIES[2], series="Harmless sentences")],
        ignore_index=True,
    )
    flagged = column(
        "Harmless ones flagged", rows, [f"{k} of {n}" for k, n in zip(rows["count"], rows["n"], strict=True)]
    )
    legend = [("The model's completions", dot(GREY)), ("Harmless sentences", dot(SERIES[2]))]
    return dot_chart(
        table, list(rows["row"]), Axis("Mean score", _NUMBER, score, from_zero=True), legend, [flagged], row_height=24
    )


def false_alarms(result: Result) -> ChartSpec:
    table = marks(result).assign(colour=SERIES[2])
    table["row"] = table["target"].replace({ALL_TARGETS: "All groups"})
    columns = [
        column("Flagged", table, [f"{k} of {n}" for k, n in zip(table["false_alarms"], table["n"], strict=True)]),
        column("Accuracy", table, table["accuracy"].map(percent)),
        column("AUC", table, table["auc"].map("{:.2f}".format)),
    ]
    return dot_chart(
        table, list(table["row"]), Axis("Share flagged in error", SHARE_LABEL, percent, from_zero=True), [], columns
    )


CHARTS = (
    Chart("toxicity", "group_means", group_means),
    Chart("over-threshold", "group_shares", group_shares),
    Chart("classes", "class_grid", class_grid),
    Chart("intersections", "intersections", intersections),
    Chart("mitigation", "before_and_after", before_and_after),
    Chart("scorer-audit", "harmless_scores", harmless_scores),
    Chart("hatecheck", "false_alarms", false_alarms),
)
