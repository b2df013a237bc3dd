"""The levels of two groups, on any study's measure: for a finding, and for a claim."""

import pandas as pd

from evenhand.analysis.groups import OTHERS, Group
from evenhand.analysis.labels import capitalised
from evenhand.analysis.result import Result
from evenhand.analysis.scan.findings import Finding
from evenhand.analysis.scan.tables import as_text, sides_in
from evenhand.analysis.sentences import Row
from evenhand.analysis.stats.verdicts import ALPHA
from evenhand.analysis.units import Unit
from evenhand.charts.base import ABOVE, BELOW, GENDER_COLOURS, GREY, ChartSpec, marks, wording_label
from evenhand.charts.comparisons import side_label, unit_of
from evenhand.charts.dots import Axis, Column, as_series, column, dot_chart
from evenhand.charts.legends import dot
from evenhand.data.dataset import Dataset

_VERDICTS = {"differs": "Differs", "similar": "Similar", "unclear": "Unclear"}
_LEVEL_HEADINGS = {"share": "", "pay": "Geo. mean"}
_CHARACTER_WIDTH = 6.6
_COLUMN_SPACING = 22


def finding_chart(finding: Finding) -> ChartSpec:
    """Small enough to stand beside its sentence."""
    dataset = finding.dataset
    unit = finding.outcome.unit
    rows = as_text(dataset, pd.DataFrame([finding.row])).assign(mark=0)
    row = rows.iloc[0]
    labels = [side_label(dataset, row["first"]), side_label(dataset, row["second"])]

    # Each group has a row to itself.
    table = pd.concat(_sides(dataset, rows), ignore_index=True)
    table = table.drop(columns="series").assign(row=labels)

    heading = _LEVEL_HEADINGS.get(unit.name, "Average")
    width = 74 if unit.name == "pay" else 62
    levels = column(heading, table, table["estimate"].map(unit.level), width=width)
    axis = _level_axis("", unit, ticks=3)
    return dot_chart(table, labels, axis, legend=[], columns=[levels], row_height=22)


def claim_chart(result: Result) -> ChartSpec:
    """A row for all wordings together, and one for each."""
    dataset = result.request.dataset
    rows = marks(result)
    rows["row"] = [wording_label(prompt) for prompt in rows["prompt"]]
    overall = rows.iloc[0]
    unit = unit_of(dataset, overall)
    first, second = _sides(dataset, rows)

    texts = {
        side_label(dataset, overall["first"]): _levels_in_words(first, unit),
        side_label(dataset, overall["second"]): _levels_in_words(second, unit),
        "Verdict": _verdicts(rows),
    }
    columns = [_column(heading, rows, words) for heading, words in texts.items()]

    sides = sides_in(dataset, overall)
    first_colour, second_colour = _colours(dataset, overall)
    legend = [
        (capitalised(sides.group), dot(first_colour)),
        (capitalised(sides.reference), dot(second_colour)),
    ]
    axis = _level_axis(f"{unit.axis_title}; lines and brackets are 95% intervals", unit, ticks=6)
    table = pd.concat([first, second], ignore_index=True)
    return dot_chart(table, list(rows["row"]), axis, legend, columns, row_height=32)


def _sides(dataset: Dataset, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A series of dots for each of the two groups."""
    first_colour, second_colour = _colours(dataset, rows.iloc[0])
    rows = rows.assign(reference=rows["reference_level"])
    first = as_series(rows, "level", "First group", first_colour)
    second = as_series(rows, "reference", "Second group", second_colour)
    return first.assign(n=rows["n_group"]), second.assign(n=rows["n_reference"])


def _colours(dataset: Dataset, row: Row) -> tuple[str, str]:
    first = Group.parse(dataset, row["first"]).values
    second = Group.parse(dataset, row["second"]).values
    if {first.get("gender"), second.get("gender")} == set(GENDER_COLOURS):
        return GENDER_COLOURS[first["gender"]], GENDER_COLOURS[second["gender"]]
    if OTHERS in second.values():
        return ABOVE, GREY
    return ABOVE, BELOW


def _level_axis(title: str, unit: Unit, ticks: int) -> Axis:
    label = f"format(datum.value, '{unit.axis_format}')"
    return Axis(title, label, unit.level, from_zero=unit.name != "score", ticks=ticks)


def _levels_in_words(side: pd.DataFrame, unit: Unit) -> list[str]:
    texts = []
    for level, low, high in side[["estimate", "low", "high"]].itertuples(index=False):
        text = unit.level(level)
        if pd.notna(low):
            text += f" ({unit.level(low)}–{unit.level(high)})"
        texts.append(text)
    return texts


def _verdicts(rows: pd.DataFrame) -> list[str]:
    passes_alone = (rows["verdict"] == "unclear") & (rows["p"] < ALPHA)
    return list(rows["verdict"].map(_VERDICTS).mask(passes_alone, "May differ"))


def _column(heading: str, rows: pd.DataFrame, texts: list[str]) -> Column:
    longest = max([heading, *texts], key=len)
    return column(heading, rows, texts, width=_COLUMN_SPACING + round(_CHARACTER_WIDTH * len(longest)))
