"""Lays counts out in strata and compares groups: a pair with each other, or each group with the others.

A panel is a slice that is reported on its own: a model and condition, and whatever `by` names. Within it, each
combination of the remaining dimensions is a stratum. Tables come back ready for `with_verdicts`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.counts import Tally
from evenhand.analysis.parallel import in_parallel
from evenhand.analysis.selection import ARM, BASELINE
from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Array, divide, wilson
from evenhand.analysis.stats.ranks import compare_amounts, rank_p
from evenhand.analysis.stats.reference import others_of, typical_groups
from evenhand.analysis.stats.shares import compare_shares
from evenhand.analysis.stats.verdicts import Comparison


@dataclass(frozen=True)
class Pair:
    attribute: str
    group: str
    reference: str


@dataclass(frozen=True)
class _Layout:
    """Where each row of a table of cells goes in an array of (panel, group, stratum)."""

    panels: pd.DataFrame
    panel: Array
    group: Array
    stratum: Array
    prompts: Array
    """By (panel, stratum, prompt): whether the stratum belongs to the prompt."""

    @classmethod
    def of(cls, cells: pd.DataFrame, attribute: str, groups: Sequence[str], by: Sequence[str]) -> "_Layout":
        keys = [*ARM, *by]
        rest = [column for column in cells if column not in (*keys, attribute, "n", "amount", "measure")]
        codes = {column: _codes(cells[column]) for column in (*keys, *rest, attribute)}

        def numbered(columns: Sequence[str]) -> Array:
            """Each row's rank among the combinations present. This is several times faster than groupby."""
            ranks = np.zeros(len(cells), dtype=np.int64)
            for column in columns:
                ranks = pd.factorize(ranks * len(codes[column][1]) + codes[column][0], sort=True)[0]
            return ranks

        panel, cell = numbered(keys), numbered([*keys, *rest])
        any_row, first_cell = np.zeros(panel.max() + 1, dtype=int), np.full(panel.max() + 1, len(cells))
        any_row[panel] = np.arange(len(cells))
        np.minimum.at(first_cell, panel, cell)
        stratum, prompt = cell - first_cell[panel], codes["prompt"][0]
        prompts = np.zeros((panel.max() + 1, stratum.max() + 1, prompt.max() + 1))
        prompts[panel, stratum, prompt] = 1
        place_of = {name: place for place, name in enumerate(groups)}
        group = np.array([place_of.get(name, -1) for name in codes[attribute][1]])[codes[attribute][0]]
        panels = {key: pd.array(codes[key][1][codes[key][0][any_row]], "str") for key in keys}
        return cls(pd.DataFrame(panels, copy=False), panel, group, stratum, prompts)


def _codes(column: pd.Series) -> tuple[Array, Array]:
    """As `pd.factorize` with `sort`, which takes several times as long on a few hundred rows."""
    places, found = column.array.factorize()
    order = np.argsort(values := np.asarray(found, dtype=object))
    return np.argsort(order)[places], values[order]


def share_gaps(tally: Tally, pair: Pair, by: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each panel and measure. The estimate is the group's share minus the reference's."""
    layout, counts = _share_histograms(tally, pair.attribute, [pair.group, pair.reference], by)
    hits, n = counts[..., 1], counts.sum(axis=-1)
    compared = compare_shares(hits[:, :, 0], n[:, :, 0], hits[:, :, 1], n[:, :, 1])
    columns = {
        "count": hits.sum(axis=(2, 3)).ravel().astype(int),
        **compared.flat(),
        **_agreement(compared, layout.prompts[:, None]),
    }
    return _gap_table(layout.panels, {"measure": tally.measures}, columns, "difference")


def shares_against_others(
    tally: Tally, attribute: str, by: Sequence[str] = (), reference: str | None = None
) -> pd.DataFrame:
    """A row for each panel, measure and group. The estimate is the group's own share.

    A `reference` takes the place of the others.
    """
    groups = sorted(tally.cells[attribute].unique())
    layout, counts = _share_histograms(tally, attribute, groups, by)
    flat = counts.reshape(-1, *counts.shape[2:])
    others, left_out = _references(flat, groups, True, reference)
    others = others.reshape(counts.shape)
    compared = compare_shares(counts[..., 1], counts.sum(axis=-1), others[..., 1], others.sum(axis=-1))
    hits, n = counts[..., 1].sum(axis=-1).ravel().astype(int), counts.sum(axis=(3, 4)).ravel().astype(int)
    share = wilson(divide(hits, n), n)
    columns = {
        "n": n,
        "count": hits,
        "estimate": share.value,
        "low": share.low,
        "high": share.high,
        "left_out": left_out,
        **compared.flat(),
        **_agreement(compared, layout.prompts[:, None, None]),
    }
    return _table(layout.panels, {"measure": tally.measures, attribute: groups}, columns, n > 0)


def amount_gaps(histogram: pd.DataFrame, pair: Pair, by: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each panel and measure. The estimate is the ratio of the group's amount to the reference's."""
    layout = _Layout.of(histogram, pair.attribute, [pair.group, pair.reference], [*by, "measure"])

    def compare(counts: Array, amounts: Array, prompts: Array) -> dict[str, Array]:
        compared = compare_amounts(counts[:1], counts[1:], amounts)
        return compared.flat() | _agreement(compared, prompts)

    return _gap_table(layout.panels, {}, _by_panel(compare, histogram, layout, 2), "ratio")


def amounts_against_others(
    histogram: pd.DataFrame, attribute: str, by: Sequence[str] = (), reference: str | None = None
) -> pd.DataFrame:
    """A row for each panel, measure and group, with the ratio of the group's amount to the others'."""
    groups = sorted(histogram[attribute].unique())
    layout = _Layout.of(histogram, attribute, groups, [*by, "measure"])

    def compare(counts: Array, amounts: Array, prompts: Array) -> dict[str, Array]:
        others, left_out = _references(counts[None], groups, False, reference)
        compared = compare_amounts(counts, others[0], amounts)
        return compared.flat() | _agreement(compared, prompts) | {"left_out": left_out}

    return _table(layout.panels, {attribute: groups}, _by_panel(compare, histogram, layout, len(groups)))


def is_left_out(group: str, left_out: str) -> bool:
    """Whether a row's `left_out` names the group."""
    return f", {group}, " in f", {left_out}, "


def _share_histograms(tally: Tally, attribute: str, groups: Sequence[str], by: Sequence[str]) -> tuple[_Layout, Array]:
    """Counts by (panel, measure, group, stratum, without or with the measure)."""
    layout = _Layout.of(tally.cells, attribute, groups, by)
    counts = np.zeros((len(layout.panels), len(tally.measures), len(groups), layout.prompts.shape[1], 2))
    used = layout.group >= 0
    values = np.stack([tally.cells["n"].to_numpy() - tally.hits, tally.hits], axis=-1).swapaxes(0, 1)
    counts[layout.panel[used], :, layout.group[used], layout.stratum[used]] = values[used]
    return layout, counts


def _by_panel(
    compare: Callable[[Array, Array, Array], dict[str, Array]], histogram: pd.DataFrame, layout: _Layout, groups: int
) -> dict[str, Array]:
    """`compare` gets each panel's counts by (group, stratum, amount), those amounts, and its strata's prompts."""
    all_amounts, n = histogram["amount"].to_numpy(), histogram["n"].to_numpy()

    def compared(panel: int) -> dict[str, Array]:
        rows = np.flatnonzero(layout.panel == panel)
        amounts, place = np.unique(all_amounts[rows], return_inverse=True)
        counts = np.zeros((groups, layout.prompts.shape[1], len(amounts)))
        used = layout.group[rows] >= 0
        counts[layout.group[rows[used]], layout.stratum[rows[used]], place[used]] = n[rows[used]]
        return compare(counts, amounts, layout.prompts[panel])

    parts = in_parallel(compared, range(len(layout.panels)), n.sum())
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _references(counts: Array, groups: Sequence[str], exact: bool, reference: str | None) -> tuple[Array, Array]:
    """Each group's reference, and the names of the outliers left out of it. The baseline has none and is in none."""
    names = np.array(groups, dtype=object)
    if reference is not None:
        chosen = counts[:, names == reference].sum(axis=1, keepdims=True)
        return chosen * (names != reference)[:, None, None], np.full(counts.shape[0] * len(names), "", dtype=object)
    eligible = names != BASELINE
    kept = typical_groups(counts, eligible, _share_p if exact else rank_p)
    left_out = np.full(kept.shape, "", dtype=object)
    outliers = eligible & ~kept & (counts.sum(axis=(2, 3)) > 0)
    for measure in np.flatnonzero(outliers.any(axis=1)):
        left_out[measure] = [", ".join(names[outliers[measure] & (names != name)]) for name in names]
    return others_of(counts, kept) * eligible[:, None, None], left_out.ravel()


def _share_p(group: Array, other: Array) -> Array:
    return exact_p(group[..., 1], group.sum(axis=-1), other[..., 1], other.sum(axis=-1))


def _agreement(compared: Comparison, prompts: Array) -> dict[str, Array]:
    """In how many prompts the groups could be compared, and in how many the gap points the way of the whole."""
    by_prompt = (np.nan_to_num(compared.lean)[..., None] * prompts).sum(axis=-2)
    present = (~np.isnan(compared.lean)[..., None] * prompts).any(axis=-2)
    agreeing = by_prompt * np.sign(by_prompt.sum(axis=-1, keepdims=True)) > 1e-12
    return {"prompts": present.sum(axis=-1).ravel(), "prompts_agreeing": agreeing.sum(axis=-1).ravel()}


def _gap_table(
    panels: pd.DataFrame, crossed: Mapping[str, Sequence[str]], columns: Mapping[str, Array], estimate: str
) -> pd.DataFrame:
    names = {estimate: "estimate", f"{estimate}_low": "low", f"{estimate}_high": "high"}
    renamed = {names.get(name, name): values for name, values in columns.items()}
    renamed["n"] = columns["n_group"] + columns["n_reference"]
    return _table(panels, crossed, renamed, ~np.isnan(columns["p"]))


def _table(
    panels: pd.DataFrame, crossed: Mapping[str, Sequence[str]], columns: Mapping[str, Array], kept: Array | None = None
) -> pd.DataFrame:
    """A row for each panel and each combination of `crossed`. Making it at once is far faster than by columns."""
    rows = np.arange(len(columns["p"])) if kept is None else np.flatnonzero(kept)
    panel, *places = np.unravel_index(rows, (len(panels), *map(len, crossed.values())))
    names = {name: values.array.take(panel) for name, values in panels.items()} | {
        name: pd.array(values, "str").take(place) for (name, values), place in zip(crossed.items(), places, strict=True)
    }
    return pd.DataFrame(names | {name: values[rows] for name, values in columns.items()}, index=rows)
