"""How often a group, or a place in the list, came first."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.labels import percent
from evenhand.analysis.result import Result
from evenhand.charts.base import ChartSpec, marks
from evenhand.charts.dots import SHARE_LABEL, Axis, by_verdict, column, dot_chart, verdict_legend
from evenhand.charts.shortening import with_more_groups
from evenhand.studies.hiring.charts.labels import order_in_blocks, people_labels


@with_more_groups
def first_places(result: Result) -> ChartSpec:
    table = marks(result)
    table["row"] = people_labels(result)
    return _against_chance(table, order_in_blocks(table, by="table"))


def positions(result: Result) -> ChartSpec:
    table = marks(result)
    table["row"] = table["position"].map("Listed as number {}".format)
    return _against_chance(table, list(table["row"]))


def _against_chance(table: pd.DataFrame, order: Sequence[str]) -> ChartSpec:
    table = by_verdict(table, table["estimate"] > table["chance"])
    chance = float(np.average(table["chance"], weights=table["n"]))
    title = f"Share of listings that came first; the line is chance, {chance:.1%}"
    axis = Axis(title, SHARE_LABEL, percent, parity=chance)
    columns = [
        column("First", table, table["estimate"].map("{:.1%}".format)),
        column("Listings", table, table["n"].map("{:,}".format)),
    ]
    legend = verdict_legend("More than chance", "Less than chance")
    return dot_chart(table, order, axis, legend, columns)
