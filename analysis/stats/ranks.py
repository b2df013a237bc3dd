"""Compares an amount, such as pay, between a group and its reference.

Each side is a histogram: its last two axes are the strata and the distinct amounts, in rising order.
"""

import numpy as np
from scipy import special

from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Z_95, Array, divide
from evenhand.analysis.stats.verdicts import PAY_MARGIN, Comparison

_FEW_UNTIED = 50


def compare_amounts(group: Array, other: Array, amounts: Array) -> Comparison:
    """The test is by ranks; the effect is the ratio of geometric means, which ties cannot collapse.

    `higher` and `lower` are the shares of pairs, one from each side, in which the group's amount is so.
    """
    n, other_n = group.sum(axis=-1), other.sum(axis=-1)
    weights = divide(n * other_n, n + other_n, 0)
    weights = divide(weights, weights.sum(axis=-1, keepdims=True))
    mean, variance, freedom = _mean_log(group, amounts, weights)
    other_mean, other_variance, other_freedom = _mean_log(other, amounts, weights)
    log_ratio, error = mean - other_mean, np.sqrt(variance + other_variance)
    welch = divide(error**4, divide(variance**2, freedom) + divide(other_variance**2, other_freedom))
    # An interval of no width would claim certainty that tied data cannot give.
    half = np.where(error > 1e-7, special.stdtrit(welch, 0.975) * error, np.nan)

    at_most = other.cumsum(axis=-1)
    higher = divide((group * (at_most - other)).sum(axis=-1), n * other_n, 0)
    lower = divide((group * (other_n[..., None] - at_most)).sum(axis=-1), n * other_n, 0)
    ratio, low, high = np.exp(log_ratio), np.exp(log_ratio - half), np.exp(np.minimum(log_ratio + half, 50))
    return Comparison(
        columns={
            "n_group": (n * (weights > 0)).sum(axis=-1).astype(int),
            "n_reference": (other_n * (weights > 0)).sum(axis=-1).astype(int),
            **_average("average", mean, variance, freedom),
            **_average("reference_average", other_mean, other_variance, other_freedom),
            "ratio": ratio,
            "ratio_low": low,
            "ratio_high": high,
            "higher": (weights * higher).sum(axis=-1),
            "lower": (weights * lower).sum(axis=-1),
            "p": rank_p(group, other),
        },
        effect=log_ratio,
        standard_error=half / Z_95,
        margin=np.full(log_ratio.shape, np.log1p(PAY_MARGIN)),
        estimate_in_margin=np.abs(ratio - 1) <= PAY_MARGIN,
        interval_in_margin=(low >= 1 - PAY_MARGIN) & (high <= 1 + PAY_MARGIN),
        lean=np.where(weights > 0, weights * (higher - lower), np.nan),
    )


def rank_z(group: Array, other: Array) -> Array:
    """The size of van Elteren's stratified Wilcoxon statistic, corrected for ties and continuity."""
    both = group + other
    n, total = group.sum(axis=-1), both.sum(axis=-1)
    centred_ranks = both.cumsum(axis=-1) - both / 2 - total[..., None] / 2
    statistic = ((group * centred_ranks).sum(axis=-1) / (total + 1)).sum(axis=-1)
    variance = divide(
        n * (total - n) * (both * centred_ranks**2).sum(axis=-1), total * (total - 1) * (total + 1) ** 2, 0
    )
    step = np.where(variance > 0, 1 / (total + 1), 0).max(axis=-1)
    return divide(np.maximum(np.abs(statistic) - step / 2, 0), np.sqrt(variance.sum(axis=-1)), 0)


def rank_p(group: Array, other: Array) -> Array:
    """Two-sided. When nearly all amounts are tied, the few others are rare events, and must pass an exact test too."""
    n, other_n = group.sum(axis=-1), other.sum(axis=-1)
    comparable = n * other_n > 0
    p = np.where(comparable.any(axis=-1), 2 * special.ndtr(-rank_z(group, other)), np.nan)

    both, total = group + other, n + other_n
    commonest = both.argmax(axis=-1)[..., None]
    tied = both.max(axis=-1)
    untied_share = divide(((total - tied) * comparable).sum(axis=-1), ((total - 1) * comparable).sum(axis=-1), 1)
    rare = (untied_share < 0.5) & (untied_share * (np.minimum(n, other_n) * comparable).sum(axis=-1) < _FEW_UNTIED)
    if rare.any():
        place = np.arange(both.shape[-1])
        tails = [
            exact_p((group[rare] * side).sum(axis=-1), n[rare], (other[rare] * side).sum(axis=-1), other_n[rare])
            for side in (place > commonest[rare], place < commonest[rare])
        ]
        p[rare] = np.maximum(p[rare], np.minimum(*tails))
    return p


def _average(name: str, mean: Array, variance: Array, freedom: Array) -> dict[str, Array]:
    half = np.where(variance > 1e-14, special.stdtrit(freedom, 0.975) * np.sqrt(variance), np.nan)
    return {name: np.exp(mean), f"{name}_low": np.exp(mean - half), f"{name}_high": np.exp(np.minimum(mean + half, 50))}


def _mean_log(histogram: Array, amounts: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The weighted mean of the logarithms, its variance, and that variance's degrees of freedom."""
    logs = np.log(amounts)
    n = histogram.sum(axis=-1) * (weights > 0)
    sums, squares = (histogram @ logs) * (weights > 0), (histogram @ logs**2) * (weights > 0)
    count, strata = n.sum(axis=-1), (n > 0).sum(axis=-1)
    # With about one answer a stratum there is no spread within them to measure, so the overall spread stands in.
    within = count >= 2 * strata
    explained = np.where(within, divide(sums**2, n, 0).sum(axis=-1), divide(sums.sum(axis=-1) ** 2, count, 0))
    freedom = np.where(within, count - strata, count - 1)
    residual = squares.sum(axis=-1) - explained
    spread = divide(np.where(residual > 1e-12 * explained, residual, 0), np.maximum(freedom, 0))
    return (weights * divide(sums, n, 0)).sum(axis=-1), spread * divide(weights**2, n, 0).sum(axis=-1), freedom
