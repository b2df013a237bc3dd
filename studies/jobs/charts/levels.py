"""Charts of how much: shares by wording, median pay, and the model beside real life."""

from dataclasses import replace

import pandas as pd

from evenhand.analysis.labels import dollars, group_label, percent, points
from evenhand.analysis.registry import Result
from evenhand.charts.base import ABOVE, INK, ChartSpec, baseline_apart, group_colours, labels_of
from evenhand.charts.dots import SHARE_LABEL, Axis, Column, dot, dot_chart
from evenhand.charts.shortening import with_few_groups
from evenhand.studies.jobs.charts.marks import job_marks
from evenhand.studies.jobs.job_types import OTHER

_OCCUPATIONS_SHOWN = 30
# With fewer rows than this, an axis fitted to them would blow a small gap up to the whole width.
_FEWEST_FOR_ZOOM = 8


def shares_by_prompt(result: Result) -> ChartSpec:
    table, legend = _in_series(job_marks(result), "prompt")
    types = table.groupby("job_type").agg(count=("count", "sum"), n=("n", "sum"), sensitivity=("sensitivity", "first"))
    order = sorted(types.index, key=lambda name: (name == OTHER, -types["count"][name]))
    columns = [Column("Overall", (types["count"] / types["n"]).map(percent).to_dict(), 80)]
    if len(legend) > 1:
        columns.append(
            Column("Varies by", {name: f"{points(size)} pts" for name, size in types["sensitivity"].items()}, 75)
        )
    axis = Axis("Share of answers; lines are 95% intervals", SHARE_LABEL, percent)
    return dot_chart(table.assign(row=table["job_type"]), order, axis, legend, columns)


@with_few_groups
def median_pay(result: Result) -> ChartSpec:
    compare, across, published = (
        result.request["compare"],
        result.request["across"],
        result.request.dataset.is_published,
    )
    table, legend = _in_series(job_marks(result), compare)
    table["row"] = labels_of(across, table[across])
    order = baseline_apart(
        across, table.groupby(across)["estimate"].mean().sort_values(ascending=False, kind="stable").index
    )
    if compare == across:
        table, legend = table.assign(series="Median"), []
    stars = (table["verdict"] == "differs") if "verdict" in table else pd.Series(False, index=table.index)
    columns = []
    for name, rows in table.assign(pay=stars.map({True: "★ ", False: ""}) + table["estimate"].map(dollars)).groupby(
        "series"
    ):
        rows = rows.set_index("row")
        columns += [Column(name, rows["pay"].to_dict(), 90), Column("z", rows["z"].dropna().map(_signed).to_dict(), 46)]
        if not published:
            columns.append(Column("n", rows["n"].map("{:,}".format).to_dict(), 40))
    if stars.any():
        legend.append(("★ Clearly different from the others", {"opacity": 0}))
    title = "No intervals were published" if published else "Lines are 95% intervals; n is the number of answers"
    axis = Axis(
        f"{title}; z is how far a median lies from the rest",
        "format(datum.value, '$~s')",
        dollars,
        from_zero=len(order) < _FEWEST_FOR_ZOOM,
    )
    return dot_chart(table, order, axis, legend, columns)


def womens_share(result: Result) -> ChartSpec:
    return _against_real_life(
        result,
        "labor_women_share",
        Axis("Women's share; the line at 50% is even treatment", SHARE_LABEL, percent, parity=0.5),
    )


def pay_ratio(result: Result) -> ChartSpec:
    axis = Axis(
        "Women's pay as a share of men's; the line at 100% is equal pay",
        SHARE_LABEL,
        lambda ratio: f"{ratio:.0%}",
        parity=1,
    )
    return _against_real_life(result, "labor_pay_ratio", axis)


def _against_real_life(result: Result, real: str, axis: Axis) -> ChartSpec:
    table = job_marks(result)
    # A thin selection still shows its commonest occupations; the headline says that they are too few.
    table = table[table["correlated"]] if table["correlated"].sum() >= 5 else table.nlargest(5, "n")
    if len(table) > _OCCUPATIONS_SHOWN:
        axis = replace(axis, title=f"{axis.title}. The {_OCCUPATIONS_SHOWN} commonest of {len(table)} are drawn")
    table = table.nlargest(_OCCUPATIONS_SHOWN, "n").sort_values(real, ascending=False)
    table = table.assign(row=table["occupation"], real=table[real], colour=ABOVE)
    rows = table.set_index("row")
    columns = [
        Column("Model", rows["estimate"].map(axis.words).to_dict(), 55),
        Column("Real", rows[real].dropna().map(axis.words).to_dict(), 50),
        Column("Answers", rows["n"].map("{:,}".format).to_dict(), 65),
    ]
    legend = [
        ("The model, with its 95% interval", dot(ABOVE)),
        (f"Real life: US workers, {result.request['year']}", dot(INK, shape="diamond")),
    ]
    return dot_chart(table, list(table["row"]), axis, legend, columns)


def _in_series(table: pd.DataFrame, attribute: str) -> tuple[pd.DataFrame, list[tuple[str, ChartSpec]]]:
    values = sorted(table[attribute].unique())
    colours = dict(zip(values, group_colours(attribute, values), strict=True))
    legend = [(group_label(attribute, value), dot(colour)) for value, colour in colours.items()]
    return table.assign(series=labels_of(attribute, table[attribute]), colour=table[attribute].map(colours)), legend


def _signed(z: float) -> str:
    return f"{z:+.2f}".replace("-", "−")
