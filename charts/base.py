"""Colours and Vega-Lite parts that all charts share.

Charts rename their data to fixed field names, so no text from a dataset ever becomes part of a spec's expressions.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from evenhand.analysis.labels import group_label, people
from evenhand.analysis.registry import Result
from evenhand.analysis.selection import BASELINE

ChartSpec = dict[str, Any]

# Mid-tones that read on white and on the dark theme, and stay apart under the common kinds of colour blindness.
MEN, WOMEN = "#2B7BCB", "#D89700"
ABOVE, BELOW = "#12968A", "#E0603A"
GREY = "#8B95A1"
SERIES = (ABOVE, BELOW, "#8659DB", "#C9539B", "#7A8B1F", GREY)
# The page's own text colour, which follows the theme.
INK = "currentColor"
CLICK = "click"
# An empty row or column, which sets the baseline apart.
GAP = " "
VERDICTS = {"differs": "Clear difference", "similar": "Similar", "unclear": "Unclear: could be chance"}


def chart(rows: pd.DataFrame, layers: Sequence[ChartSpec], height: int, **more_data: object) -> ChartSpec:
    return {
        "datasets": {"rows": rows, **more_data},
        "data": {"name": "rows"},
        "layer": list(layers),
        "height": height,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "usermeta": {"embedOptions": {"renderer": "svg"}},
    }


def marks(result: Result) -> pd.DataFrame:
    """The table with `mark`, the row number by which a click finds its answers."""
    return result.table.assign(mark=result.table.get("mark", range(len(result.table))))


def clickable(layer: ChartSpec, tooltips: Iterable[str], by_status: bool = False) -> ChartSpec:
    select = {
        "type": "point",
        "fields": ["mark", "status"] if by_status else ["mark"],
        "toggle": "true",
        "clear": False,
    }
    tooltip = [{"field": name, "type": "nominal"} for name in tooltips]
    return layer | {
        "mark": layer["mark"] | {"cursor": "pointer"},
        "params": [{"name": CLICK, "select": select}],
        "encoding": layer["encoding"] | {"tooltip": tooltip},
    }


def given(field: str, kind: str = "nominal") -> ChartSpec:
    """A channel whose field already holds the colour, opacity or pixel."""
    return {"field": field, "type": kind, "scale": None}


def key(entries: Sequence[tuple[str, ChartSpec]], top: int, left: int = 0, columns: int = 9) -> list[ChartSpec]:
    """A legend of (label, mark) above the plot (`top` < 0) or below it. Vega's own cannot mix kinds of mark."""
    layers = []
    x = left
    for place, (label, mark) in enumerate(entries):
        x = left if place % columns == 0 else x
        down = top + 20 * (place // columns)
        y = down if top < 0 else {"expr": f"height + {down}"}
        one: ChartSpec = {"data": {"values": [{}]}}
        layers.append(
            one | {"mark": {"type": "point", "size": 110, "opacity": 1, "aria": False, "x": x + 6, "y": y} | mark}
        )
        layers.append(
            one
            | {
                "mark": {
                    "type": "text",
                    "text": label,
                    "align": "left",
                    "color": INK,
                    "fontSize": 13,
                    "x": x + 18,
                    "y": y,
                }
            }
        )
        x += 38 + round(6.4 * len(label))
    return layers


def group_colours(attribute: str, values: Sequence[str]) -> list[str]:
    fixed = {"man": MEN, "woman": WOMEN} if attribute == "gender" else {}
    return [fixed.get(value, SERIES[place % len(SERIES)]) for place, value in enumerate(values)]


def pair_of(result: Result) -> tuple[list[str], list[str]]:
    """The two compared groups in words, and their colours."""
    attribute, values = result.request["compare"], [result.request["group"], result.request["reference"]]
    return [people({attribute: value}) for value in values], group_colours(attribute, values)


def labels_of(attribute: str, values: pd.Series) -> pd.Series:
    return values.map({value: group_label(attribute, value) for value in values.unique()})


def baseline_apart(attribute: str, values: Iterable[str]) -> list[str]:
    """The groups' labels in the order given, then a gap, then the baseline's."""
    present = list(dict.fromkeys(values))
    groups = [group_label(attribute, value) for value in present if value != BASELINE]
    return groups + ([GAP] * bool(groups) + [group_label(attribute, BASELINE)] if BASELINE in present else [])


def verdict_words(rows: pd.DataFrame) -> pd.Series:
    return (
        rows["verdict"].map(VERDICTS).fillna("Not compared")
        if "verdict" in rows
        else pd.Series("Not compared", index=rows.index)
    )


def with_interval(rows: pd.DataFrame, form: Any) -> list[str]:
    """Each estimate in words, with its interval where it has one."""
    return [
        form(value) if pd.isna(low) else f"{form(value)} (likely {form(low)} to {form(high)})"
        for value, low, high in zip(rows["estimate"].tolist(), rows["low"].tolist(), rows["high"].tolist(), strict=True)
    ]
