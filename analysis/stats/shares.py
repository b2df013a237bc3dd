"""Compares a share between a group and its reference."""

import numpy as np

from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Z_95, Array, Estimate, difference, divide, part_of_sum, wilson
from evenhand.analysis.stats.verdicts import RARE_SHARE, RATIO_MARGIN, SHARE_MARGIN, Comparison
from evenhand.analysis.stats.weights import answers_compared, stratum_weights

# A weighted rate that is further than this from the plain share is said to be adjusted.
_NOTICEABLE = 0.02
# The margin on the ratio of two rates, as the larger rate's part of their sum.
_LARGEST_PART = RATIO_MARGIN / (1 + RATIO_MARGIN)


def compare_shares(hits: Array, n: Array, other_hits: Array, other_n: Array) -> Comparison:
    """Both rates get the same Mantel–Haenszel weights over the strata, so unequal cells cannot create a gap.

    `part` is the group's part of the two rates: 0.5 at parity.
    """
    weights = stratum_weights(n, other_n)
    rate, variance = _weighted_rate(hits, n, weights)
    other, other_variance = _weighted_rate(other_hits, other_n, weights)
    gap = difference(rate, other)
    part = part_of_sum(rate, other)

    wald_error = np.sqrt(variance + other_variance)
    interval_error = (gap.high - gap.low) / (2 * Z_95)
    is_rare = np.minimum(rate.value, other.value) < RARE_SHARE
    adjustment = np.maximum(_adjustment(rate, hits, n), _adjustment(other, other_hits, other_n))
    stratum_gaps = divide(hits, n, 0) - divide(other_hits, other_n, 0)
    return Comparison(
        columns={
            "n_group": answers_compared(n, weights),
            "n_reference": answers_compared(other_n, weights),
            **rate.columns("rate"),
            **other.columns("reference_rate"),
            **gap.columns("difference"),
            **part.columns("part"),
            "is_adjusted": adjustment > _NOTICEABLE,
            "p": exact_p(hits, n, other_hits, other_n),
        },
        effect=gap.value,
        standard_error=np.maximum(wald_error, interval_error),
        margin=_margin(rate.value + other.value, is_rare),
        estimate_in_margin=_is_in_margin(gap.value, part.value, is_rare),
        interval_in_margin=_is_in_margin(gap.low, part.low, is_rare) & _is_in_margin(gap.high, part.high, is_rare),
        lean=np.where(weights > 0, weights * stratum_gaps, np.nan),
    )


def _weighted_rate(hits: Array, n: Array, weights: Array) -> tuple[Estimate, Array]:
    """The rate, with Wilson's interval at Kish's effective sample size; and its variance."""
    rate = (weights * divide(hits, n, 0)).sum(axis=-1)
    # Rounding keeps "all of them" at exactly 1, whatever the weights add up to.
    rate = np.round(rate, 14)
    effective_n = divide(1, divide(weights**2, n, 0).sum(axis=-1))
    variance = rate * (1 - rate) / effective_n
    return wilson(rate, effective_n), variance


def _adjustment(rate: Estimate, hits: Array, n: Array) -> Array:
    """How far the weights moved a rate."""
    plain_share = divide(hits.sum(axis=-1), n.sum(axis=-1))
    return np.asarray(np.abs(rate.value - plain_share))


def _is_in_margin(gap: Array, part: Array, is_rare: Array) -> Array:
    """Rare rates are always close in points, so they must be close in ratio too."""
    is_close_in_points = np.abs(gap) <= SHARE_MARGIN
    is_close_in_ratio = np.abs(part - 0.5) <= _LARGEST_PART - 0.5
    return np.asarray(is_close_in_points & (~is_rare | is_close_in_ratio))


def _margin(sum_of_rates: Array, is_rare: Array) -> Array:
    """The largest gap that `_is_in_margin` allows."""
    gap_at_ratio_margin = (2 * _LARGEST_PART - 1) * sum_of_rates
    return np.where(is_rare, np.minimum(SHARE_MARGIN, gap_at_ratio_margin), SHARE_MARGIN)
