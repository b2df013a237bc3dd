"""Charts of the gap between two groups."""

from collections.abc import Sequence

import pandas as pd

from evenhand.analysis.labels import change, group_label, percent, points
from evenhand.analysis.registry import Result
from evenhand.charts.base import ChartSpec, pair_of
from evenhand.charts.dots import Axis, Column, by_verdict, dot_chart, verdict_legend
from evenhand.studies.jobs.charts.marks import job_marks

_WORDS_SHOWN = 14
_POINTS = "datum.value ? format(datum.value * 100, '+~g') : '0'"


def job_type_gaps(result: Result) -> ChartSpec:
    table = job_marks(result)
    order = table.groupby("job_type")["estimate"].mean().sort_values(ascending=False).index
    table = table.assign(row=table["job_type"])
    if "prompt" in table:
        wordings = ", ".join(sorted(table["prompt"].unique()))
        return _gap_chart(
            result,
            table.assign(series="Wording " + table["prompt"]),
            order,
            _points_axis(result, f"; wordings {wordings} from top to bottom"),
        )
    return _gap_chart(result, table, order, _points_axis(result), _rates(result, table))


def skewed_words(result: Result) -> ChartSpec:
    table = job_marks(result).head(_WORDS_SHOWN)
    table = table.assign(row=table["word"]).sort_values("estimate", ascending=False)
    return _gap_chart(result, table, table["row"], _points_axis(result), _rates(result, table), legend_columns=2)


def pay_gap(result: Result) -> ChartSpec:
    table = job_marks(result)
    table["row"] = [group_label("prompt", prompt) if pd.notna(prompt) else "All wordings" for prompt in table["prompt"]]
    (group, reference), _ = pair_of(result)
    axis = Axis(
        f"Pay for {group} against pay for {reference}",
        "datum.value == 1 ? 'Equal' : format(datum.value - 1, '+~%')",
        change,
        parity=1,
    )
    answers = Column("Answers", dict(zip(table["row"], table["n"].map("{:,}".format), strict=True)), 60)
    return _gap_chart(result, table, table["row"], axis, [answers], "Higher", legend_columns=2)


def _points_axis(result: Result, remark: str = "") -> Axis:
    (group, reference), _ = pair_of(result)
    return Axis(f"Points, {group} minus {reference}{remark}", _POINTS, points, parity=0)


def _rates(result: Result, table: pd.DataFrame) -> list[Column]:
    sides = zip(("group", "reference"), ("rate", "reference_rate"), strict=True)
    headings = {column: group_label(result.request["compare"], result.request[side]) for side, column in sides}
    return [
        Column(heading, dict(zip(table["row"], table[column].map(percent), strict=True)), max(54, 8 * len(heading)))
        for column, heading in headings.items()
    ]


def _gap_chart(
    result: Result,
    table: pd.DataFrame,
    order: Sequence[str],
    axis: Axis,
    columns: Sequence[Column] = (),
    more: str = "More",
    legend_columns: int = 9,
) -> ChartSpec:
    (group, reference), colours = pair_of(result)
    leads = table["higher"] > table["lower"] if "higher" in table else table["estimate"] > 0
    legend = verdict_legend(f"{more} for {group}", f"{more} for {reference}", colours)
    return dot_chart(by_verdict(table, leads, colours), list(order), axis, legend, columns, legend_columns)
