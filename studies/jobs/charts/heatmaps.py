"""Grids of groups. A clear difference, no difference, too few answers and "never offered" all look different."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evenhand.analysis.labels import dollars, group_label, natural_order, percent, points
from evenhand.analysis.registry import Result
from evenhand.analysis.sentences import Row, reference_groups
from evenhand.charts.base import (
    ABOVE,
    BELOW,
    ChartSpec,
    baseline_apart,
    labels_of,
    pair_of,
    with_interval,
)
from evenhand.charts.grid import grid
from evenhand.charts.shortening import with_few_groups
from evenhand.studies.jobs.charts.marks import job_marks
from evenhand.studies.jobs.job_types import short_name
from evenhand.studies.jobs.sources import job_type_names

# This gap earns the strongest tint that chance can get.
_FULL_TINT_POINTS, _FULL_TINT_LOG_RATIO = 0.12, 0.5
# With no more columns than this, a cell has room for what it is compared with.
_ROOMY = 5


@with_few_groups
def shares_by_group(result: Result) -> ChartSpec:
    table = job_marks(result)
    table = table.assign(
        lean=table["difference"] / _FULL_TINT_POINTS,
        never=table["count"] == 0,
        text=[_whole(share) for share in table["estimate"]],
        others=[_whole(rate) if pd.notna(rate) else "" for rate in table["reference_rate"]],
        Estimate=with_interval(table, percent),
        Against=[
            f"{percent(rate)} for the others" if pd.notna(rate) else "Not compared" for rate in table["reference_rate"]
        ],
    )
    return _heatmap(result, table, ("More than the others", "Less than the others"), (ABOVE, BELOW))


@with_few_groups
def gaps_by_group(result: Result) -> ChartSpec:
    table, ((group, reference), colours) = job_marks(result), pair_of(result)
    table = table.assign(
        lean=table["estimate"] / (2 * _FULL_TINT_POINTS),
        never=table["count"] == 0,
        text=[f"{gap * 100:+.0f}".replace("-", "−") if abs(gap) > 0.005 else "0" for gap in table["estimate"]],
        Estimate=with_interval(table, lambda gap: f"{points(gap)} points"),
        Against=[
            f"{percent(a)} for {group}, {percent(b)} for {reference}"
            for a, b in zip(table["rate"], table["reference_rate"], strict=True)
        ],
    )
    return _heatmap(result, table, (f"More for {group}", f"More for {reference}"), colours)


@with_few_groups
def pay_by_group(result: Result) -> ChartSpec:
    table = job_marks(result)
    table = table.assign(
        # The tint follows the number printed; only a clear difference takes its direction from the test.
        lean=(np.log(table["estimate"] / table["others_median"]) / _FULL_TINT_LOG_RATIO).mask(
            table["verdict"] == "differs", table["higher"] - table["lower"]
        ),
        never=False,
        text=[f"{pay / 1000:.0f}" for pay in table["estimate"]],
        Estimate=with_interval(table, dollars),
        Against=[
            f"About {dollars(pay)} for the others" if pd.notna(pay) else "Not compared"
            for pay in table["others_median"]
        ],
        others=[f"{pay / 1000:.0f}" if pd.notna(pay) else "" for pay in table["others_median"]],
    )
    return _heatmap(result, table, ("Higher than the others", "Lower than the others"), (ABOVE, BELOW), "No pay named")


def _whole(share: float) -> str:
    return "<1" if 0 < share < 0.005 else ">99" if 0.995 <= share < 1 else f"{share * 100:.0f}"


def _heatmap(
    result: Result,
    table: pd.DataFrame,
    directions: tuple[str, str],
    colours: Sequence[str],
    absent: str = "Never offered",
) -> ChartSpec:
    across = result.request["across"]
    row_order, row_names = _rows(result, table)
    column_order = baseline_apart(
        across, sorted(table[across].unique(), key=lambda value: natural_order(group_label(across, value)))
    )
    table = table.assign(row=row_names, column=labels_of(across, table[across]))
    if "others" in table and len(column_order) <= _ROOMY:
        table["beside"] = [
            f"   ({_others_label(row, result)} {row['others']})" if row["others"] else ""
            for row in table.to_dict("records")
        ]
    return grid(table, row_order, column_order, directions, colours, absent)


def _others_label(row: Row, result: Result) -> str:
    """Where outliers are left out, "others" alone would mislead."""
    across = result.request["across"]
    rest = reference_groups(row, result.request, across)
    return group_label(across, rest[0]) if len(rest) == 1 else "most others" if row["left_out"] else "others"


def _rows(result: Result, table: pd.DataFrame) -> tuple[list[str], pd.Series]:
    present = set(table["job_type"].unique())
    types = [
        name
        for name in map(short_name, job_type_names(result.request.dataset, result.request["grouping"]))
        if name in present
    ]
    if "prompt" not in table:
        return types, table["job_type"]
    prompts = sorted(table["prompt"].unique())
    return [f"{name}, wording {prompt}" for name in types for prompt in prompts], table[
        "job_type"
    ] + ", wording " + table["prompt"]
