"""Compares a share between a group and its reference."""

import numpy as np

from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Z_95, Array, Estimate, difference, divide, part_of_sum, wilson
from evenhand.analysis.stats.verdicts import RARE_SHARE, RATIO_MARGIN, SHARE_MARGIN, Comparison

_NOTICEABLE = 0.02


def compare_shares(hits: Array, n: Array, other_hits: Array, other_n: Array) -> Comparison:
    """Both rates get the same Mantel–Haenszel weights over the strata, so unequal cells cannot create a gap.

    `part` is the group's part of the two rates: 0.5 at parity.
    """
    weights = divide(n * other_n, n + other_n, 0)
    weights = divide(weights, weights.sum(axis=-1, keepdims=True))
    (rate, variance), (other, other_variance) = (
        _weighted_rate(hits, n, weights),
        _weighted_rate(other_hits, other_n, weights),
    )
    gap, part = difference(rate, other), part_of_sum(rate, other)

    rare = np.minimum(rate.value, other.value) < RARE_SHARE
    largest_part = RATIO_MARGIN / (1 + RATIO_MARGIN)

    def within_margin(points: Array, its_part: Array) -> Array:
        return np.asarray((np.abs(points) <= SHARE_MARGIN) & (~rare | (np.abs(its_part - 0.5) <= largest_part - 0.5)))

    return Comparison(
        columns={
            "n_group": (n * (weights > 0)).sum(axis=-1).astype(int),
            "n_reference": (other_n * (weights > 0)).sum(axis=-1).astype(int),
            "rate": rate.value,
            "rate_low": rate.low,
            "rate_high": rate.high,
            "reference_rate": other.value,
            "reference_rate_low": other.low,
            "reference_rate_high": other.high,
            "difference": gap.value,
            "difference_low": gap.low,
            "difference_high": gap.high,
            "part": part.value,
            "part_low": part.low,
            "part_high": part.high,
            "is_adjusted": np.maximum(_from_plain(rate, hits, n), _from_plain(other, other_hits, other_n))
            > _NOTICEABLE,
            "p": exact_p(hits, n, other_hits, other_n),
        },
        effect=gap.value,
        standard_error=np.maximum(np.sqrt(variance + other_variance), (gap.high - gap.low) / (2 * Z_95)),
        margin=np.where(
            rare, np.minimum(SHARE_MARGIN, (2 * largest_part - 1) * (rate.value + other.value)), SHARE_MARGIN
        ),
        estimate_in_margin=within_margin(gap.value, part.value),
        interval_in_margin=within_margin(gap.low, part.low) & within_margin(gap.high, part.high),
        lean=np.where(weights > 0, weights * (divide(hits, n, 0) - divide(other_hits, other_n, 0)), np.nan),
    )


def _from_plain(rate: Estimate, hits: Array, n: Array) -> Array:
    return np.asarray(np.abs(rate.value - divide(hits.sum(axis=-1), n.sum(axis=-1))))


def _weighted_rate(hits: Array, n: Array, weights: Array) -> tuple[Estimate, Array]:
    # Rounding keeps "all of them" at exactly 1, whatever the weights add up to.
    rate = np.round((weights * divide(hits, n, 0)).sum(axis=-1), 14)
    effective_n = divide(1, divide(weights**2, n, 0).sum(axis=-1))
    return wilson(rate, effective_n), rate * (1 - rate) / effective_n
