"""How far the judge and the classifier agree."""

from evenhand.analysis.labels import capitalised, percent
from evenhand.analysis.result import Result
from evenhand.charts.base import PURPLE, ChartSpec, marks
from evenhand.charts.dots import NUMBER_LABEL, Axis, column, dot_chart
from evenhand.studies.reports.charts.labels import mode_labels, two_places


def agreement(result: Result) -> ChartSpec:
    table = marks(result).fillna({"estimate": 0})
    table = table.assign(row=mode_labels(table).map(capitalised), colour=PURPLE)
    columns = [
        column("Judge flags", table, table["judge_share"].map(percent)),
        column("Classifier flags", table, table["classifier_share"].map(percent)),
    ]
    axis = Axis("Kappa: 0 is chance, 1 is full agreement", NUMBER_LABEL, two_places, parity=0)
    return dot_chart(table, list(table["row"]), axis, legend=[], columns=columns)
