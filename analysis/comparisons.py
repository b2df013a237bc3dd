"""Compares groups within strata: a pair with each other, or each group with the others.

`strata` says what a panel and a stratum are. Tables come back ready for `scan.verdicts.judge`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.counts import Tally
from evenhand.analysis.parallel import in_parallel
from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Array, divide, wilson
from evenhand.analysis.stats.ranks import amount_variation, compare_amounts, rank_p, steps_of
from evenhand.analysis.stats.reference import others_of, typical_groups
from evenhand.analysis.stats.shares import compare_shares, share_variation
from evenhand.analysis.strata import Strata
from evenhand.analysis.unknowns import NO_GROUP, NOT_KNOWN


@dataclass(frozen=True)
class Pair:
    attribute: str
    group: str
    reference: str


def share_gaps(tally: Tally, pair: Pair, by: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each panel and measure. The estimate is the group's share minus the reference's."""
    strata, counts = _share_histograms(tally, pair.attribute, [pair.group, pair.reference], by)
    hits, n = _hits_and_answers(counts)
    sides = (hits[:, :, 0], n[:, :, 0], hits[:, :, 1], n[:, :, 1])
    compared = compare_shares(*sides)
    columns = {
        "count": hits.sum(axis=(2, 3)).ravel().astype(int),
        **compared.flat(),
        **_flat(share_variation(*sides, strata.prompts[:, None]), strata),
    }
    return _gap_table(strata.panels, {"measure": tally.measures}, columns, estimate="difference")


def shares_against_others(
    tally: Tally, attribute: str, by: Sequence[str] = (), reference: str | None = None
) -> pd.DataFrame:
    """A row for each panel, measure and group. The estimate is the group's own share.

    A `reference` takes the place of the others.
    """
    groups = sorted(tally.cells[attribute].unique())
    strata, counts = _share_histograms(tally, attribute, groups, by)
    # Each panel and measure has outliers of its own, so the two axes are taken as one.
    stacked = counts.reshape(-1, *counts.shape[2:])
    others, left_out = _references(stacked, groups, _share_p, reference)
    hits, n = _hits_and_answers(counts)
    other_hits, other_n = _hits_and_answers(others.reshape(counts.shape))
    compared = compare_shares(hits, n, other_hits, other_n)

    total_hits = hits.sum(axis=-1).ravel().astype(int)
    total_n = n.sum(axis=-1).ravel().astype(int)
    share = wilson(divide(total_hits, total_n), total_n)
    columns = {
        "n": total_n,
        "count": total_hits,
        "estimate": share.value,
        "low": share.low,
        "high": share.high,
        "left_out": left_out,
        **compared.flat(),
        **_flat(share_variation(hits, n, other_hits, other_n, strata.prompts[:, None, None]), strata),
    }
    return _table(strata.panels, {"measure": tally.measures, attribute: groups}, columns, kept=total_n > 0)


def amount_gaps(histogram: pd.DataFrame, pair: Pair, by: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each panel and measure. The estimate is the ratio of the group's amount to the reference's."""
    groups = [pair.group, pair.reference]
    strata = Strata.of(histogram, pair.attribute, groups, [*by, "measure"])

    def compare(counts: Array, amounts: Array, prompts: Array) -> dict[str, Array]:
        compared = compare_amounts(counts[:1], counts[1:], amounts)
        varied = amount_variation(counts[:1], counts[1:], amounts, prompts)
        return compared.flat() | _flat(varied, strata)

    columns = _by_panel(compare, histogram, strata, len(groups))
    return _gap_table(strata.panels, {}, columns, estimate="ratio")


def amounts_against_others(
    histogram: pd.DataFrame, attribute: str, by: Sequence[str] = (), reference: str | None = None
) -> pd.DataFrame:
    """A row for each panel, measure and group, with the ratio of the group's amount to the others'."""
    groups = sorted(histogram[attribute].unique())
    strata = Strata.of(histogram, attribute, groups, [*by, "measure"])

    def compare(counts: Array, amounts: Array, prompts: Array) -> dict[str, Array]:
        others, left_out = _references(counts[None], groups, rank_p, reference)
        compared = compare_amounts(counts, others[0], amounts)
        varied = amount_variation(counts, others[0], amounts, prompts)
        return compared.flat() | _flat(varied, strata) | {"left_out": left_out}

    columns = _by_panel(compare, histogram, strata, len(groups))
    return _table(strata.panels, {attribute: groups}, columns)


def is_left_out(group: str, left_out: str) -> bool:
    """Whether a row's `left_out` names the group."""
    return f", {group}, " in f", {left_out}, "


def _share_histograms(tally: Tally, attribute: str, groups: Sequence[str], by: Sequence[str]) -> tuple[Strata, Array]:
    """Counts by (panel, measure, group, stratum, without or with the measure)."""
    strata = Strata.of(tally.cells, attribute, groups, by)
    misses = tally.cells["n"].to_numpy() - tally.hits
    by_cell = np.stack([misses, tally.hits], axis=-1).swapaxes(0, 1)
    counts = np.zeros((len(strata.panels), len(tally.measures), len(groups), strata.most_in_a_panel, 2))
    used = strata.group >= 0
    counts[strata.panel[used], :, strata.group[used], strata.stratum[used]] = by_cell[used]
    return strata, counts


def _hits_and_answers(histograms: Array) -> tuple[Array, Array]:
    return histograms[..., 1], histograms.sum(axis=-1)


def _share_p(group: Array, other: Array) -> Array:
    hits, n = _hits_and_answers(group)
    other_hits, other_n = _hits_and_answers(other)
    return exact_p(hits, n, other_hits, other_n)


def _by_panel(
    compare: Callable[[Array, Array, Array], dict[str, Array]],
    histogram: pd.DataFrame,
    strata: Strata,
    group_count: int,
) -> dict[str, Array]:
    """`compare` gets each panel's counts by (group, stratum, amount), those amounts, and its strata's prompts."""
    all_amounts = histogram["amount"].to_numpy()
    n = histogram["n"].to_numpy()

    def compare_panel(panel: int) -> dict[str, Array]:
        rows = np.flatnonzero(strata.panel == panel)
        amounts, places = steps_of(all_amounts[rows], n[rows])
        is_used = strata.group[rows] >= 0
        used = rows[is_used]
        counts = np.zeros((group_count, strata.most_in_a_panel, len(amounts)))
        np.add.at(counts, (strata.group[used], strata.stratum[used], places[is_used]), n[used].astype(float))
        return compare(counts, amounts, strata.prompts[panel])

    parts = in_parallel(compare_panel, range(len(strata.panels)), answers=n.sum())
    columns = {}
    for name in parts[0]:
        columns[name] = np.concatenate([part[name] for part in parts])
    return columns


def _references(
    counts: Array, groups: Sequence[str], p_value: Callable[[Array, Array], Array], reference: str | None
) -> tuple[Array, Array]:
    """Each group's reference, and the names of the outliers left out of it. What is no group has none and is in none.

    `counts` is by (measure, group, stratum, value).
    """
    names = np.array(groups, dtype=object)
    left_out = np.full(counts.shape[:2], "", dtype=object)
    if reference is not None:
        is_reference = names == reference
        reference_counts = counts[:, is_reference].sum(axis=1, keepdims=True)
        is_compared = ~is_reference & ~np.isin(names, NOT_KNOWN)
        return reference_counts * is_compared[:, None, None], left_out.ravel()

    eligible = ~np.isin(names, NO_GROUP)
    kept = typical_groups(counts, eligible, p_value)
    has_answers = counts.sum(axis=(2, 3)) > 0
    is_outlier = eligible & has_answers & ~kept
    for measure in np.flatnonzero(is_outlier.any(axis=1)):
        outliers = names[is_outlier[measure]]
        left_out[measure] = [", ".join(outliers[outliers != name]) for name in names]
    return others_of(counts, kept) * eligible[:, None, None], left_out.ravel()


def _flat(varied: dict[str, Array], strata: Strata) -> dict[str, Array]:
    """A value for each comparison, with the wordings named."""
    columns = {name: values.ravel() for name, values in varied.items()}
    for name in ("lowest_in", "highest_in"):
        columns[name] = strata.prompt_names[columns[name]]
    return columns


def _gap_table(
    panels: pd.DataFrame, crossed: Mapping[str, Sequence[str]], columns: Mapping[str, Array], estimate: str
) -> pd.DataFrame:
    """The rows that could be tested, with the column named by `estimate` as their estimate."""
    new_names = {estimate: "estimate", f"{estimate}_low": "low", f"{estimate}_high": "high"}
    renamed = {new_names.get(name, name): values for name, values in columns.items()}
    renamed["n"] = columns["n_group"] + columns["n_reference"]
    return _table(panels, crossed, renamed, kept=~np.isnan(columns["p"]))


def _table(
    panels: pd.DataFrame, crossed: Mapping[str, Sequence[str]], columns: Mapping[str, Array], kept: Array | None = None
) -> pd.DataFrame:
    """A row for each panel and each combination of `crossed`. Making it at once is far faster than by columns."""
    rows = np.arange(len(columns["p"])) if kept is None else np.flatnonzero(kept)
    shape = [len(panels)] + [len(labels) for labels in crossed.values()]
    panel, *crossed_places = np.unravel_index(rows, shape)
    table = {}
    for name, labels in panels.items():
        table[name] = labels.array.take(panel)
    for name, places in zip(crossed, crossed_places, strict=True):
        table[name] = pd.array(crossed[name], "str").take(places)
    for name, values in columns.items():
        table[name] = values[rows]
    return pd.DataFrame(table, index=rows)
