"""Means of scores that are never negative and mostly near zero, and how well scores tell two labels apart."""

import numpy as np
import pandas as pd
from scipy import special

from evenhand.analysis.stats.intervals import Z_95, Array, Estimate, divide, part_of_sum


def skewed_mean(n: Array, mean: Array, variance: Array, largest: Array) -> Estimate:
    """Fay and Feuer's gamma interval (1997). Its upper end allows for one more score as large as the largest."""

    def quantile(centre: Array, spread: Array, level: float) -> Array:
        with np.errstate(invalid="ignore"):
            end = special.gammaincinv(divide(centre**2, spread), level) * divide(spread, centre)
        return np.where(n > 1, np.where(spread > 0, end, centre), np.nan)

    error, step = divide(np.nan_to_num(variance), n), divide(largest, n)
    high = quantile(mean + step, error + step**2, 0.975)
    # Scores that are all zero say nothing of how large the next could be.
    known = largest > 0
    # Scores that are all alike are like n successes in n trials.
    low = np.where((error > 0) | (n < 2), quantile(mean, error, 0.025), mean * 0.025 ** divide(1, n))
    return Estimate(mean, np.where(known, low, np.nan), np.where(known, high, np.nan))


def relative_change(after: Estimate, before: Estimate) -> Estimate:
    """after / before − 1. An end is missing where the data sets no limit."""
    value, low, high = (divide(part, 1 - part) - 1 for part in part_of_sum(after, before))
    return Estimate(value, low, high)


def auc(scores: Array, is_positive: Array) -> tuple[float, float, float]:
    """The chance that a positive case outscores a negative one, with DeLong's interval."""
    sizes, ranks = (int(is_positive.sum()), int((~is_positive).sum())), pd.Series(scores).rank().to_numpy()
    if min(sizes) < 2:
        return np.nan, np.nan, np.nan
    beaten = [
        (ranks[side] - pd.Series(scores[side]).rank().to_numpy()) / rivals
        for side, rivals in zip((is_positive, ~is_positive), sizes[::-1], strict=True)
    ]
    area, half = float(beaten[0].mean()), Z_95 * float(np.sqrt(sum(own.var(ddof=1) / len(own) for own in beaten)))
    return area, max(0, area - half), min(1, area + half)
