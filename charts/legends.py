"""Legends drawn as layers, since Vega's own cannot mix kinds of mark."""

import math
from collections.abc import Sequence

from evenhand.charts.base import ChartSpec
from evenhand.charts.vega import annotation, text_mark

# A label and its symbol.
LegendEntry = tuple[str, ChartSpec]

ENTRIES_PER_LINE = 9
LARGE_SYMBOL = 170
_LINE_HEIGHT = 20
# Text cannot be measured here, so an entry's width is estimated from its length.
_CHARACTER_WIDTH = 6.4
_SYMBOL_AND_SPACING = 38


def dot(colour: str, hollow: bool = False, shape: str = "circle") -> ChartSpec:
    fill = "transparent" if hollow else colour
    return {"shape": shape, "stroke": colour, "strokeWidth": 2, "fill": fill}


def square(**properties: object) -> ChartSpec:
    return {"shape": "square", "stroke": None} | properties


def legend_height(entries: Sequence[LegendEntry], columns: int) -> int:
    return _LINE_HEIGHT * math.ceil(len(entries) / columns)


def legend_layers(
    entries: Sequence[LegendEntry], top: int, left: int = 0, columns: int = ENTRIES_PER_LINE
) -> list[ChartSpec]:
    """A legend above the plot if `top` is negative, and otherwise that far below it."""
    layers = []
    x = left
    for place, (label, symbol) in enumerate(entries):
        line, column = divmod(place, columns)
        if column == 0:
            x = left
        offset = top + _LINE_HEIGHT * line
        y = offset if top < 0 else {"expr": f"height + {offset}"}
        point = {"type": "point", "size": 110, "opacity": 1, "aria": False, "x": x + 6, "y": y}
        layers.append(annotation(point | symbol))
        layers.append(annotation(text_mark(text=label, align="left", x=x + 18, y=y)))
        x += _SYMBOL_AND_SPACING + round(_CHARACTER_WIDTH * len(label))
    return layers
