"""Keeps a chart readable, and small to send, when a dataset has hundreds of groups."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from analysis.registry import Result
from components.charts.base import INK, Spec

MOST_GROUPS = 26


def with_few_groups(draw: Callable[[Result], Spec]) -> Callable[[Result], Spec]:
    """Draws the groups with the most clear differences, then those with the most answers, and says so."""

    @wraps(draw)
    def shortened(result: Result) -> Spec:
        options, table = dict(result.request.options), result.table
        column = options.get("across") or options.get("by") or "group"
        if (groups := table[column].nunique()) <= MOST_GROUPS:
            return draw(result)
        clear = table["verdict"] == "differs" if "verdict" in table else False
        ranked = (
            table.assign(clear=clear).groupby(column)[["clear", "n"]].sum().sort_values(["clear", "n"], ascending=False)
        )
        kept = table.assign(mark=range(len(table)))[table[column].isin(ranked.index[:MOST_GROUPS])]
        spec = draw(replace(result, table=kept.reset_index(drop=True)))
        return with_note(spec, f"{MOST_GROUPS} of {groups} groups are drawn, clear differences first.")

    return shortened


def with_note(spec: Spec, note: str, below: int = 66) -> Spec:
    """Says, beneath the chart, what it leaves out."""
    text = {
        "type": "text",
        "text": f"{note} The sidebar chooses others, and the table has all.",
        "align": "left",
        "color": INK,
        "fontSize": 13,
        "x": 0,
        "y": {"expr": f"height + {below}"},
    }
    return spec | {"layer": [*spec["layer"], {"data": {"values": [{}]}, "mark": text}]}
