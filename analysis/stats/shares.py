"""Compares a share between a group and its reference."""

import numpy as np

from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Z_95, Array, Estimate, difference, divide, part_of_sum, wilson
from evenhand.analysis.stats.variation import StratumGaps, variation
from evenhand.analysis.stats.verdicts import RATIO_MARGIN, SHARE_MARGIN, Comparison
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
    adjustment = np.maximum(_adjustment(rate, hits, n), _adjustment(other, other_hits, other_n))
    estimate_in_margin, interval_in_margin = _is_in_margin(rate, other)
    return Comparison(
        columns={
            "n_group": answers_compared(n, weights),
            "n_reference": answers_compared(other_n, weights),
            **rate.columns("rate"),
            **other.columns("reference_rate"),
            **gap.columns("difference"),
            **part.columns("part"),
            "is_adjusted": adjustment > _NOTICEABLE,
            "gap_scale": np.array("share", dtype=object),
            "p": exact_p(hits, n, other_hits, other_n),
        },
        effect=gap.value,
        standard_error=np.maximum(wald_error, interval_error),
        margin=share_margin(rate.value, other.value),
        estimate_in_margin=estimate_in_margin,
        interval_in_margin=interval_in_margin,
    )


def share_variation(hits: Array, n: Array, other_hits: Array, other_n: Array, wordings: Array) -> dict[str, Array]:
    total = n + other_n
    all_hits = hits + other_hits
    strata = StratumGaps(
        gaps=divide(hits, n, 0) - divide(other_hits, other_n, 0),
        variances=divide(all_hits * (total - all_hits), (total - 1) * n * other_n, 0),
        weights=np.nan_to_num(stratum_weights(n, other_n)),
    )

    def p_within(rows: Array, kept: Array) -> Array:
        return exact_p(*(counts[rows] * kept for counts in (hits, n, other_hits, other_n)))

    return variation(strata, strata, wordings, p_within) | {"sameness": _sameness(hits, n)}


def _sameness(hits: Array, n: Array) -> Array:
    """The intraclass correlation of a group's answers: 1 if each prompt always gets the same, and 0 if none matters."""
    within = divide(hits * (n - hits), n, 0).sum(axis=-1)
    all_hits = hits.sum(axis=-1)
    all_n = n.sum(axis=-1)
    variance_within = divide(within, np.maximum(n - 1, 0).sum(axis=-1))
    variance = divide(all_hits * (all_n - all_hits), all_n * (all_n - 1))
    return 1 - divide(variance_within, variance)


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


def _is_in_margin(rate: Estimate, other: Estimate) -> tuple[Array, Array]:
    """Whether the gap is within the margin, and whether its whole interval is.

    Rates near none or all are always close in points, so they must be close in ratio too.
    """
    gap = difference(rate, other)
    parts = [part_of_sum(rate, other), part_of_sum(_complement(rate), _complement(other))]
    at_each_end = []
    for end in range(len(gap)):
        is_close = np.abs(gap[end]) <= SHARE_MARGIN
        for part in parts:
            is_close &= np.abs(part[end] - 0.5) <= _LARGEST_PART - 0.5
        at_each_end.append(is_close)
    at_estimate, at_low, at_high = at_each_end
    return at_estimate, at_low & at_high


def _complement(rate: Estimate) -> Estimate:
    return Estimate(1 - rate.value, 1 - rate.high, 1 - rate.low)


def share_margin(rate: Array | float, other: Array | float) -> Array:
    """The largest gap that `_is_in_margin` allows."""
    rarer_sum = np.minimum(rate + other, 2 - rate - other)
    return np.asarray(np.minimum(SHARE_MARGIN, (2 * _LARGEST_PART - 1) * rarer_sum))
