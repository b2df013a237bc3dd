"""Charts of how much: shares by wording, and median pay."""

import pandas as pd

from evenhand.analysis.labels import dollars, group_label, percent, points
from evenhand.analysis.result import Result
from evenhand.charts.base import ChartSpec, baseline_apart, group_colours, is_clear, labels_of, signed
from evenhand.charts.dots import SHARE_LABEL, Axis, Column, column, dot_chart
from evenhand.charts.legends import LegendEntry, dot
from evenhand.charts.shortening import with_few_groups
from evenhand.studies.jobs.charts.marks import job_marks
from evenhand.studies.jobs.job_types import OTHER

# With fewer rows than this, an axis fitted to them would blow a small gap up to the whole width.
_FEWEST_FOR_ZOOM = 8


def shares_by_prompt(result: Result) -> ChartSpec:
    table, legend = _in_series(job_marks(result), "prompt")
    table["row"] = table["job_type"]
    totals = table.groupby("row", as_index=False).agg({"count": "sum", "n": "sum", "sensitivity": "first"})
    counts = dict(zip(totals["row"], totals["count"], strict=True))
    order = sorted(counts, key=lambda job_type: (job_type == OTHER, -counts[job_type]))

    overall = totals["count"] / totals["n"]
    columns = [column("Overall", totals, overall.map(percent), width=80)]
    if table["prompt"].nunique() > 1:
        spreads = [f"{points(spread)} pts" for spread in totals["sensitivity"]]
        columns.append(column("Varies by", totals, spreads, width=75))
    axis = Axis("Share of answers; lines are 95% intervals", SHARE_LABEL, percent)
    return dot_chart(table, order, axis, legend, columns)


@with_few_groups
def median_pay(result: Result) -> ChartSpec:
    compare = result.request["compare"]
    across = result.request["across"]
    is_published = result.request.dataset.is_published

    table, legend = _in_series(job_marks(result), compare)
    if compare == across:
        table["series"] = "Median"
        legend = []
    if is_clear(table).any():
        legend.append(("★ Clearly different from the others", {"opacity": 0}))

    table["row"] = labels_of(across, table[across])
    mean_pay = table.groupby(across)["estimate"].mean()
    order = baseline_apart(across, mean_pay.sort_values(ascending=False, kind="stable").index)

    title = "No intervals were published" if is_published else "Lines are 95% intervals; n is the number of answers"
    axis = Axis(
        f"{title}; z is how far a median lies from the rest",
        "format(datum.value, '$~s')",
        dollars,
        from_zero=len(order) < _FEWEST_FOR_ZOOM,
    )
    return dot_chart(table, order, axis, legend, _pay_columns(table, is_published))


def _pay_columns(table: pd.DataFrame, is_published: bool) -> list[Column]:
    """For each series: the median, with a star if it is clearly different, its z, and its number of answers."""
    columns = []
    for series, rows in table.groupby("series"):
        pay = rows["estimate"].map(dollars)
        columns.append(column(series, rows, pay.mask(is_clear(rows), "★ " + pay), width=90))
        with_z = rows.dropna(subset="z")
        columns.append(column("z", with_z, with_z["z"].map(signed), width=46))
        if not is_published:
            columns.append(column("n", rows, rows["n"].map("{:,}".format), width=40))
    return columns


def _in_series(table: pd.DataFrame, attribute: str) -> tuple[pd.DataFrame, list[LegendEntry]]:
    """The table with a series and a colour for each value of the attribute, and their legend."""
    values = sorted(table[attribute].unique())
    colours = dict(zip(values, group_colours(attribute, values), strict=True))
    table = table.assign(series=labels_of(attribute, table[attribute]), colour=table[attribute].map(colours))
    legend = [(group_label(attribute, value), dot(colour)) for value, colour in colours.items()]
    return table, legend
