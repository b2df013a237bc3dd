"""Chooses "the other groups" so that one outlier cannot make all the rest look different."""

from collections.abc import Callable

import numpy as np

from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.ranks import rank_z_among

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
        groups = histograms if len(measures) == len(kept) else histograms[measures]
        all_kept = np.einsum("mg,mgsv->msv", kept[measures], groups)
        # A group that was set aside is not among them, so its figure means nothing.
        with np.errstate(invalid="ignore"):
            distance = np.where(kept[measures], rank_z_among(groups, all_kept[:, None]), -1)
        furthest = distance.argmax(axis=1)
        own = groups[np.arange(len(measures)), furthest]
        is_outlier = p_value(own, all_kept - own) < OUTLIER_P
        measures = measures[is_outlier]
        kept[measures, furthest[is_outlier]] = False


def others_of(histograms: Array, kept: Array) -> Array:
    """For each group, the sum of the kept groups other than itself."""
    counted = histograms * kept[..., None, None]
    return np.asarray(counted.sum(axis=1, keepdims=True) - counted)
