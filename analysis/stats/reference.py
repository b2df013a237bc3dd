"""Chooses "the other groups" so that one outlier cannot make all the rest look different."""

from collections.abc import Callable

import numpy as np

from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.ranks import rank_z

# Strict enough that only a plain outlier is set aside. A milder one shifts the others by a fraction of their error.
OUTLIER_P = 1e-5


def typical_groups(histograms: Array, eligible: Array, p_value: Callable[[Array, Array], Array]) -> Array:
    """Which groups make up the reference, as a mask over (measure, group).

    The group furthest from the rest is set aside for as long as it is a plain outlier and a majority
    remains. With no outlier, every group is simply compared with all the others.
    `histograms` has the axes (measure, group, stratum, value).
    """
    kept = eligible & (histograms.sum(axis=(2, 3)) > 0)
    present = kept.sum(axis=1)
    searching = np.arange(len(kept))
    while len(searching := searching[kept[searching].sum(axis=1) - 1 > present[searching] / 2]):
        own = histograms[searching]
        others = others_of(own, kept[searching])
        furthest = np.where(kept[searching], rank_z(own, others), -1).argmax(axis=1)
        chosen = np.arange(len(searching)), furthest
        apart = p_value(own[chosen], others[chosen]) < OUTLIER_P
        searching = searching[apart]
        kept[searching, furthest[apart]] = False
    return np.asarray(kept)


def others_of(histograms: Array, kept: Array) -> Array:
    """For each group, the sum of the kept groups other than itself."""
    counted = histograms * kept[..., None, None]
    return np.asarray(counted.sum(axis=1, keepdims=True) - counted)
