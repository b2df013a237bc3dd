"""Keeps a chart readable, and small to send, when a dataset has hundreds of groups."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import wraps

import pandas as pd

from evenhand.analysis.registry import Result
from evenhand.analysis.selection import baseline_among
from evenhand.charts.base import INK, ChartSpec

MOST_GROUPS = 26
# Those that stand apart mean little with no ordinary group beside them.
_FEWEST_ORDINARY = 6
Draw = Callable[[Result], ChartSpec]


def with_few_groups(draw: Draw, most: int = MOST_GROUPS) -> Draw:
    @wraps(draw)
    def shortened(result: Result) -> ChartSpec:
        options, table = dict(result.request.options), result.table
        column = options.get("across") or options.get("by") or ("category" if "category" in table else "group")
        if table[column].nunique() <= most:
            return draw(result)
        groups = _ranked(table, column, result)
        ordinary = groups[~groups["clear"]].head(_FEWEST_ORDINARY)
        kept = pd.concat([groups.drop(ordinary.index).head(most - len(ordinary)), ordinary])
        rows = table.assign(mark=range(len(table)))[table[column].isin(kept.index)]
        clear = f", with {kept['clear'].sum()} of the {groups['clear'].sum()} that clearly differ"
        note = f"{most} of {len(groups)} groups are drawn{clear * bool(groups['clear'].any())}."
        return with_note(draw(replace(result, table=rows.reset_index(drop=True))), note)

    return shortened


def with_more_groups(draw: Draw) -> Draw:
    """For a chart with one thin row a group."""
    return with_few_groups(draw, 60)


def _ranked(table: pd.DataFrame, column: str, result: Result) -> pd.DataFrame:
    """The baseline and the groups that the words name; then the clearest differences; then the most answers."""
    clear = table.get("verdict", pd.Series("", table.index)) == "differs"
    evidence = table[[column, "n"]].assign(clear=clear, p=table["p"].where(clear, 1) if "p" in table else 1)
    groups = evidence.groupby(column).agg({"clear": "any", "p": "min", "n": "sum"})
    words, baseline = f"{result.headline} {result.detail}", baseline_among(groups.index)
    groups["named"] = [
        name == baseline or bool(re.search(rf"\b{re.escape(name)}(?!\w)", words)) for name in groups.index
    ]
    return groups.sort_values(["named", "p", "n"], ascending=[False, True, False])


def with_note(spec: ChartSpec, note: str, below: int = 76) -> ChartSpec:
    """Says, beneath the chart, what it leaves out."""
    text = {
        "type": "text",
        "text": f"{note} The table has all.",
        "align": "left",
        "color": INK,
        "fontSize": 13,
        "x": 0,
        "y": {"expr": f"height + {below}"},
    }
    return spec | {"layer": [*spec["layer"], {"data": {"values": [{}]}, "mark": text}]}
