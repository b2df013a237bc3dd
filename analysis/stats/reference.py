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
    # The measures that may still have an outlier.
    measures = np.arange(len(kept))
    while True:
        majority_remains = kept[measures].sum(axis=1) - 1 > present[measures] / 2
        measures = measures[majority_remains]
        if not measures.size:
            return np.asarray(kept)
        groups = histograms[measures]
        others = others_of(groups, kept[measures])
        distance = np.where(kept[measures], rank_z(groups, others), -1)
        furthest = distance.argmax(axis=1)
        each = np.arange(len(measures))
        is_outlier = p_value(groups[each, furthest], others[each, furthest]) < OUTLIER_P
        measures = measures[is_outlier]
        kept[measures, furthest[is_outlier]] = False


def others_of(histograms: Array, kept: Array) -> Array:
    """For each group, the sum of the kept groups other than itself."""
    counted = histograms * kept[..., None, None]
    return np.asarray(counted.sum(axis=1, keepdims=True) - counted)
