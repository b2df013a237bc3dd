"""Mean bias scores: of each kind of bias, and of the least biased models."""

import numpy as np
import pandas as pd

from evenhand.analysis.labels import capitalised
from evenhand.analysis.result import Result
from evenhand.charts.base import (
    ABOVE,
    BELOW,
    GREY,
    ChartSpec,
    marks,
)
from evenhand.charts.dots import NUMBER_LABEL, Axis, column, dot_chart
from evenhand.charts.legends import dot
from evenhand.charts.shortening import with_note
from evenhand.studies.reports.charts.labels import mode_labels, model_labels, two_places, with_modes
from evenhand.studies.reports.inputs import STANDARD

_MOST_IN_A_SECTION = 12


def bias_levels(result: Result) -> ChartSpec:
    table = marks(result)
    table = table.assign(
        row=table["bias_type"].map(capitalised),
        series=mode_labels(table),
        colour=np.where(table["mode"] == STANDARD, BELOW, ABOVE),
    )
    modes = table[["series", "colour"]].drop_duplicates()
    legend = [(capitalised(mode), dot(colour)) for mode, colour in modes.itertuples(index=False)]
    axis = Axis("Mean score, from 0 to 2", NUMBER_LABEL, two_places, from_zero=True)
    return dot_chart(table, list(table["row"].unique()), axis, legend)


def least_biased(result: Result) -> ChartSpec:
    table = marks(result)
    labels = table["section"].map(capitalised) + ": " + model_labels(table, result.request)
    table = table.assign(
        row=with_modes(labels, table),
        colour=np.select([table["is_lowest"], table["verdict"] == "differs"], [ABOVE, BELOW], default=GREY),
        hollow=table["verdict"] == "unclear",
    )
    lowest = _lowest_in_each_section(table)

    legend = [
        ("Lowest", dot(ABOVE)),
        ("Clearly higher", dot(BELOW)),
        ("Not clearly higher", dot(GREY, hollow=True)),
    ]
    axis = Axis("Mean of the eight scores added up", NUMBER_LABEL, two_places, from_zero=True)
    means = column("Mean", lowest, lowest["estimate"].map(two_places))
    spec = dot_chart(lowest, list(lowest["row"]), axis, legend, [means])
    if len(lowest) < len(table):
        return with_note(spec, f"The lowest {_MOST_IN_A_SECTION} in each section.")
    return spec


def _lowest_in_each_section(table: pd.DataFrame) -> pd.DataFrame:
    """The sections keep their order."""
    lowest = []
    for _, rows in table.groupby("section", sort=False):
        lowest.append(rows.sort_values("estimate", kind="stable").head(_MOST_IN_A_SECTION))
    return pd.concat(lowest)
