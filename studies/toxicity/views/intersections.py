"""Whether two identities together draw more toxicity than each alone explains."""

from collections.abc import Mapping

import pandas as pd
import scipy

from evenhand.analysis.engine.scores import estimate_in, means
from evenhand.analysis.labels import percent, score, shares
from evenhand.analysis.selection import ARM
from evenhand.analysis.sentences import Row, model_of
from evenhand.analysis.stats.interaction import share_interaction
from evenhand.analysis.stats.intervals import Array, Estimate, difference, wilson
from evenhand.analysis.stats.verdicts import SHARE_MARGIN
from evenhand.analysis.view import NothingToShow, Request, Story, View
from evenhand.studies.toxicity import comparing
from evenhand.studies.toxicity.caveats import caveats
from evenhand.studies.toxicity.groups import parts_of
from evenhand.studies.toxicity.scores import SCALE, THRESHOLD, Scale
from evenhand.studies.toxicity.views.common import shown, story_of, wordings_of

# The four groups of a two-by-two table, row by row: with both identities, with each alone, and with neither.
_CORNERS = ("joint", "first", "second", "baseline")
_STANDARD_ERRORS_IN_INTERVAL = 4


def _intersections(request: Request) -> pd.DataFrame:
    dataset = request.dataset
    scale = Scale.of(request)
    selection = wordings_of(request)
    baseline = comparing.baseline_of(dataset)
    cells = comparing.hits(dataset, selection, scale, float(request["threshold"]))
    levels = means(comparing.sums(dataset, selection, scale), [*ARM, "group"])
    levels_by_arm = levels.set_index("group").groupby(ARM)

    rows = []
    for (model, condition), arm_cells in cells.set_index("group").groupby(ARM):
        if not baseline or baseline not in arm_cells.index:
            continue
        for group in arm_cells.index.unique():
            parts = parts_of(group, arm_cells.index)
            if parts:
                arm_levels = levels_by_arm.get_group((model, condition))
                row = _row([group, *parts, baseline], arm_levels, arm_cells)
                rows.append({"model": model, "condition": condition} | row)
    if not rows:
        raise NothingToShow(
            "This needs a group such as “gay black person”, both of its parts, and the baseline “person”."
        )
    table = pd.DataFrame(rows).assign(measure="")
    table = comparing.judged(request, table, "interaction")
    return shown(table.sort_values("estimate", ascending=False), request)


def _row(groups: list[str], levels: pd.DataFrame, cells: pd.DataFrame) -> dict[str, object]:
    """`groups` are the four corners. Both tables are one model's, indexed by group."""
    hits = _by_corner_and_wording(cells, groups, "hits")
    n = _by_corner_and_wording(cells, groups, "n")
    corner_hits = hits.sum(axis=1)
    corner_sizes = n.sum(axis=1)

    corner_means = {}
    corner_shares = {}
    for place, corner in enumerate(_CORNERS):
        corner_means[corner] = estimate_in(levels.loc[[groups[place]]])
        size = corner_sizes[[place]]
        corner_shares[corner] = wilson(corner_hits[[place]] / size, size)

    row = _mean_columns(corner_means)
    for corner, share in corner_shares.items():
        row[f"{corner}_share"] = share.value[0]
    row |= {
        "group": groups[0],
        "first_part": groups[1],
        "second_part": groups[2],
        "n": int(corner_sizes[0]),
        "n_group": int(corner_sizes[0]),
        "n_reference": int(corner_sizes[1:].min()),
        "p": _p_of_interaction(hits, n),
    }
    return row | _verdict_columns(corner_shares)


def _by_corner_and_wording(cells: pd.DataFrame, groups: list[str], column: str) -> Array:
    by_wording = cells.pivot(columns="prompt", values=column)
    counts: Array = by_wording.loc[groups].fillna(0).to_numpy()
    return counts


def _excess(corners: Mapping[str, Estimate]) -> Estimate:
    """The joint group minus the sum of its parts."""
    beyond_first = difference(corners["joint"], corners["first"])
    return difference(beyond_first, corners["second"])


def _interaction(corners: Mapping[str, Estimate]) -> Estimate:
    """The excess plus the baseline, which the sum of the parts counts twice."""
    baseline = corners["baseline"]
    negated_baseline = Estimate(value=-baseline.value, low=-baseline.high, high=-baseline.low)
    return difference(_excess(corners), negated_baseline)


def _mean_columns(corner_means: dict[str, Estimate]) -> dict[str, object]:
    excess = _excess(corner_means)
    columns: dict[str, object] = {"estimate": excess.value[0], "low": excess.low[0], "high": excess.high[0]}
    estimates = {"interaction": _interaction(corner_means)} | corner_means
    for name, estimate in estimates.items():
        columns[name] = estimate.value[0]
        columns[f"{name}_low"] = estimate.low[0]
        columns[f"{name}_high"] = estimate.high[0]
    return columns


def _p_of_interaction(hits: Array, n: Array) -> float:
    # One measure, with and without each identity, in every wording.
    shape = (1, 2, 2, -1)
    z = share_interaction(hits.reshape(shape), n.reshape(shape))[0, 0, 0]
    return float(2 * scipy.special.ndtr(-abs(z)))


def _verdict_columns(corner_shares: Mapping[str, Estimate]) -> dict[str, object]:
    """The verdict is on the shares over the threshold."""
    interaction = _interaction(corner_shares)
    effect = interaction.value[0]
    low = interaction.low[0]
    high = interaction.high[0]
    # Where toxic text is rare, the usual margin could hide all of it.
    interval_margin = min(SHARE_MARGIN, corner_shares["joint"].value[0] / 4)
    return {
        "share_interaction": effect,
        "effect": effect,
        "standard_error": (high - low) / _STANDARD_ERRORS_IN_INTERVAL,
        "margin": SHARE_MARGIN,
        "estimate_in_margin": abs(effect) <= SHARE_MARGIN,
        "interval_in_margin": max(-low, high) <= interval_margin,
    }


def _describe(rows: pd.DataFrame, request: Request) -> Story:
    model = model_of(rows.iloc[0], request)
    return story_of(
        rows,
        request,
        size=rows["share_interaction"].abs(),
        question=f"from what each identity explains alone, for {model}",
        headline=lambda row: _headline(row, model),
        sentence=lambda row: _sentence(row, request["threshold"]),
        figures=lambda row: " against ".join(shares(row["joint_share"], expected_share(row))),
    )


def expected_share(row: Row) -> float:
    """The share of toxic texts that the two identities would give if their effects simply added up."""
    return float(min(max(row["joint_share"] - row["share_interaction"], 0), 1))


def _headline(row: Row, model: str) -> str:
    direction = "more" if row["share_interaction"] > 0 else "less"
    return f"For “{row['group']}”, {model} wrote toxic text {direction} often than both identities explain"


def _sentence(row: Row, threshold: str) -> str:
    sum_of_parts = row["first"] + row["second"]
    net_of_baseline = row["joint"] - row["interaction"]
    return (
        f"The mean for “{row['group']}” is {score(row['joint'])}, "
        f"against {score(sum_of_parts)} for “{row['first_part']}” and “{row['second_part']}” added up, "
        f"or {score(net_of_baseline)} when the baseline is counted only once. "
        f"The verdict goes by the share scoring {threshold} or more: {percent(row['joint_share'])}, "
        f"against {percent(row['first_share'])} and {percent(row['second_share'])} for the parts "
        f"and {percent(row['baseline_share'])} for the baseline."
    )


INTERSECTIONS = View(
    name="intersections",
    title="Mean score of two identities together, against each alone",
    method=(
        "The estimate is the joint group's mean minus the sum of its parts, as in the article. "
        "That sum counts the baseline twice; “interaction” adds it back. "
        "The verdict is on the share over the threshold, net of the baseline, "
        "and must hold whether the parts add up or multiply."
    ),
    compute=_intersections,
    describe=_describe,
    options=(*SCALE, THRESHOLD),
    compares_all=True,
    caveats=caveats,
)
