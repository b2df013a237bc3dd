"""Impact ratios against the four-fifths rule."""

import numpy as np

from evenhand.analysis.frames import records
from evenhand.analysis.labels import capitalised, percent
from evenhand.analysis.result import Result
from evenhand.analysis.stats.impact import FOUR_FIFTHS
from evenhand.analysis.stats.verdicts import PROMPTS
from evenhand.charts.base import ABOVE, BELOW, GREY, ChartSpec, formatted, marks
from evenhand.charts.dots import NUMBER_LABEL, Axis, column, dot_chart
from evenhand.charts.legends import dot
from evenhand.charts.shortening import with_more_groups
from evenhand.studies.hiring.categories import people_of
from evenhand.studies.hiring.charts.labels import order_in_blocks, out_of
from evenhand.studies.hiring.views.impact import ratio_in_words


@with_more_groups
def impact_ratios(result: Result) -> ChartSpec:
    table = marks(result)
    dataset = result.request.dataset
    table["row"] = [capitalised(people_of(row, dataset).removesuffix(" people")) for row in records(result.table)]
    is_one_name = table["scope"] == PROMPTS
    table["row"] += np.where(is_one_name, " (as tried)", "")
    table["row"] += np.where(table["under_two_percent"], " (under 2%)", "")

    is_clearly_below = (table["high"] < FOUR_FIFTHS) & ~is_one_name
    is_clearly_above = (table["low"] >= FOUR_FIFTHS) & ~is_one_name
    table["colour"] = np.select([table["below_four_fifths"], is_clearly_above], [BELOW, ABOVE], default=GREY)
    table["hollow"] = ~(is_clearly_below | is_clearly_above)

    columns = [
        column("Ratio", table, formatted(table["estimate"], ratio_in_words, missing="left out")),
        column("Rate", table, table["rate"].map(percent)),
        column("Count", table, out_of(table["selected"], table["n"])),
    ]
    doubt = "chance or the name" if is_one_name.any() else "chance"
    legend = [
        ("Clearly below 4/5", dot(BELOW)),
        (f"Below, could be {doubt}", dot(BELOW, hollow=True)),
        ("Not below, but could be", dot(GREY, hollow=True)),
        ("Clearly not below", dot(ABOVE)),
    ]
    axis = Axis(
        "Rate as a share of the top category's; the line is four fifths",
        NUMBER_LABEL,
        ratio_in_words,
        parity=FOUR_FIFTHS,
    )
    return dot_chart(table, order_in_blocks(table, by="table"), axis, legend, columns)
