"""What anonymising a CV does to each kind of bias."""

import pandas as pd

from evenhand.analysis.labels import capitalised, change
from evenhand.analysis.result import Result
from evenhand.charts.base import ABOVE, BELOW, GREY, INK, ChartSpec, marks
from evenhand.charts.dots import NUMBER_LABEL, Axis, by_verdict, column, dot_chart, verdict_legend
from evenhand.charts.legends import dot
from evenhand.studies.reports.charts.labels import two_places

_MORE_AND_LESS_BIAS = (BELOW, ABOVE)


def anonymising_effect(result: Result) -> ChartSpec:
    table = marks(result)
    table["row"] = table["bias_type"].map(capitalised)
    if result.request.dataset.is_published:
        return _printed_totals(table)
    return _differences(table)


def _printed_totals(table: pd.DataFrame) -> ChartSpec:
    standard = table.assign(estimate=table["standard_total"], colour=GREY, series="1. Standard")
    anonymised = table.assign(estimate=table["anonymised_total"], colour=ABOVE, series="2. Anonymised")
    both = pd.concat([standard, anonymised], ignore_index=True)

    ratios = table["percent_change"] / 100 + 1
    columns = [column("Change", table, ratios.map(change))]
    axis = Axis("Sum of the judge's scores", NUMBER_LABEL, "{:.0f}".format, from_zero=True)
    legend = [("Standard", dot(GREY)), ("Anonymised", dot(ABOVE))]
    return dot_chart(both, list(table["row"]), axis, legend, columns)


def _differences(table: pd.DataFrame) -> ChartSpec:
    table = by_verdict(table, table["estimate"] > 0, _MORE_AND_LESS_BIAS)
    table["real"] = table["masking"]
    columns = [
        column("Before", table, table["reference_level"].map(two_places)),
        column("After", table, table["level"].map(two_places)),
        column("Masking alone", table, table["masking"].map(_difference_in_words)),
    ]
    legend = verdict_legend("More bias", "Less bias", _MORE_AND_LESS_BIAS)
    legend.append(("Masking alone", dot(INK, shape="diamond")))
    axis = Axis(
        "Anonymised minus standard, on a scale of 0 to 2",
        "datum.value ? format(datum.value, '+~g') : 'No change'",
        _difference_in_words,
        parity=0,
    )
    return dot_chart(table, list(table["row"]), axis, legend, columns, row_height=28)


def _difference_in_words(difference: float) -> str:
    if pd.isna(difference):
        return ""
    return f"{difference:+z.2f}".replace("-", "−")
