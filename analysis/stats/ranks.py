"""Compares an amount, such as pay, between a group and its reference.

Each side is a histogram: its last two axes are the strata and the distinct amounts, in rising order.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import Z_95, Array, Estimate, divide, t_95, two_sided_p
from evenhand.analysis.stats.variation import StratumGaps, variation
from evenhand.analysis.stats.verdicts import PAY_MARGIN, Comparison
from evenhand.analysis.stats.weights import answers_compared, stratum_weights

# With fewer untied answers than this to be expected on the smaller side, the normal approximation is not trusted.
_FEW_UNTIED = 50
# A smaller variance than this is rounding error.
_SMALLEST_VARIANCE = 1e-14
# Keeps the upper end of a very wide interval finite.
_LARGEST_LOG = 50
# Past these, a sum of squares is rounding error.
_DECIMALS = 6
# Every group and stratum has a count for each amount, so with more than this the near ones are merged.
MOST_AMOUNTS = 2000
# Each is half a percent wide.
BINS_A_LOG = 200


@dataclass(frozen=True)
class _LogEstimate:
    """An estimate on the log scale, with its variance and that variance's degrees of freedom."""

    value: Array
    variance: Array
    freedom: Array

    @cached_property
    def half_width(self) -> Array:
        """Student's. An interval of no width would claim certainty that tied data cannot give, so it is missing."""
        half_width = t_95(self.freedom) * np.sqrt(self.variance)
        return np.where(self.variance > _SMALLEST_VARIANCE, half_width, np.nan)

    def exponentiated(self) -> Estimate:
        low = self.value - self.half_width
        high = np.minimum(self.value + self.half_width, _LARGEST_LOG)
        return Estimate(np.exp(self.value), np.exp(low), np.exp(high))


def steps_of(amounts: Array, n: Array) -> tuple[Array, Array]:
    """The amounts of a histogram's last axis, and the place of each given one. `n` says how often each occurs."""
    distinct, places = np.unique(amounts, return_inverse=True)
    if len(distinct) <= MOST_AMOUNTS:
        return distinct, places
    logs = np.log(distinct)
    _, bins = np.unique(np.rint(logs * BINS_A_LOG), return_inverse=True)
    # A bin stands for the geometric mean of its answers, which keeps that of all.
    weights = np.bincount(places, n)
    return np.exp(np.bincount(bins, weights * logs) / np.bincount(bins, weights)), bins[places]


def compare_amounts(group: Array, other: Array, amounts: Array) -> Comparison:
    """The test is by ranks; the effect is the ratio of geometric means, which ties cannot collapse.

    `higher` and `lower` are the shares of pairs, one from each side, in which the group's amount is so.
    """
    n = group.sum(axis=-1)
    other_n = other.sum(axis=-1)
    weights = stratum_weights(n, other_n)
    mean_log = _mean_log(group, amounts, weights)
    other_mean_log = _mean_log(other, amounts, weights)
    log_ratio = _welch_difference(mean_log, other_mean_log)
    ratio = log_ratio.exponentiated()

    higher, lower = _higher_and_lower(group, other)
    return Comparison(
        columns={
            "n_group": answers_compared(n, weights),
            "n_reference": answers_compared(other_n, weights),
            **mean_log.exponentiated().columns("average"),
            **other_mean_log.exponentiated().columns("reference_average"),
            **ratio.columns("ratio"),
            "higher": (weights * higher).sum(axis=-1),
            "lower": (weights * lower).sum(axis=-1),
            "gap_scale": np.array("ratio", dtype=object),
            "p": rank_p(group, other),
        },
        effect=log_ratio.value,
        standard_error=log_ratio.half_width / Z_95,
        margin=np.full(ratio.value.shape, np.log1p(PAY_MARGIN)),
        estimate_in_margin=np.abs(ratio.value - 1) <= PAY_MARGIN,
        interval_in_margin=(ratio.low >= 1 - PAY_MARGIN) & (ratio.high <= 1 + PAY_MARGIN),
    )


def amount_variation(group: Array, other: Array, amounts: Array, wordings: Array) -> dict[str, Array]:
    n = group.sum(axis=-1)
    other_n = other.sum(axis=-1)
    weights = np.nan_to_num(stratum_weights(n, other_n))
    inverse_sizes = divide(1, n, 0) + divide(1, other_n, 0)
    both = group + other
    total = n + other_n

    higher, lower = _higher_and_lower(group, other)
    untied = divide(total**3 - np.vecdot(both, both**2), total**2 * (total - 1), 0)
    leads = StratumGaps(higher - lower, untied / 3 * inverse_sizes, weights)

    logs = np.log(amounts)
    deviations = np.maximum(both @ logs**2 - divide((both @ logs) ** 2, total, 0), 0)
    log_ratios = StratumGaps(
        gaps=divide(group @ logs, n, 0) - divide(other @ logs, other_n, 0),
        variances=divide(deviations.round(_DECIMALS), total - 1, 0) * inverse_sizes,
        weights=weights,
    )

    def p_within(rows: Array, kept: Array) -> Array:
        return rank_p(group[rows] * kept[..., None], other[rows] * kept[..., None])

    return variation(leads, log_ratios, wordings, p_within)


def _higher_and_lower(group: Array, other: Array) -> tuple[Array, Array]:
    """Mann and Whitney's U in each direction, as a share of each stratum's pairs."""
    other_n = other.sum(axis=-1)
    pairs = group.sum(axis=-1) * other_n
    at_least = np.vecdot(group, other.cumsum(axis=-1))
    tied = np.vecdot(group, other)
    return divide(at_least - tied, pairs, 0), divide(pairs - at_least, pairs, 0)


def rank_z(group: Array, other: Array) -> Array:
    """The size of van Elteren's stratified Wilcoxon statistic, corrected for ties and continuity."""
    return rank_z_among(group, group + other)


def rank_z_among(group: Array, both: Array) -> Array:
    """`both` includes the group. Several groups may share one, which is then ranked once."""
    n = group.sum(axis=-1)
    total = both.sum(axis=-1)
    centred_midranks = both.cumsum(axis=-1) - both / 2 - total[..., None] / 2
    statistic = (np.vecdot(group, centred_midranks) / (total + 1)).sum(axis=-1)

    # Each stratum's variance under permutation, which allows for its ties.
    sum_of_squares = np.vecdot(both, centred_midranks**2)
    variances = divide(n * (total - n) * sum_of_squares, total * (total - 1) * (total + 1) ** 2, 0)

    largest_step = np.where(variances > 0, 1 / (total + 1), 0).max(axis=-1)
    corrected = np.maximum(np.abs(statistic) - largest_step / 2, 0)
    return divide(corrected, np.sqrt(variances.sum(axis=-1)), 0)


def rank_p(group: Array, other: Array) -> Array:
    """Two-sided. When nearly all amounts are tied, the few others are rare events, and must pass an exact test too."""
    n = group.sum(axis=-1)
    other_n = other.sum(axis=-1)
    has_both_sides = n * other_n > 0
    p = np.where(has_both_sides.any(axis=-1), two_sided_p(rank_z(group, other)), np.nan)

    def sum_of_strata(counts: Array) -> Array:
        return np.asarray((counts * has_both_sides).sum(axis=-1))

    total = n + other_n
    at_mode = (group + other).max(axis=-1)
    untied_share = divide(sum_of_strata(total - at_mode), sum_of_strata(total - 1), 1)
    expected_untied = untied_share * sum_of_strata(np.minimum(n, other_n))
    is_mostly_tied = (untied_share < 0.5) & (expected_untied < _FEW_UNTIED)
    if is_mostly_tied.any():
        untied_p = _untied_p(group[is_mostly_tied], other[is_mostly_tied])
        p[is_mostly_tied] = np.maximum(p[is_mostly_tied], untied_p)
    return p


def _untied_p(group: Array, other: Array) -> Array:
    """The smaller of two exact tests: of the share above each stratum's mode, and of the share below it."""
    n = group.sum(axis=-1)
    other_n = other.sum(axis=-1)
    mode = (group + other).argmax(axis=-1)[..., None]
    places = np.arange(group.shape[-1])

    def p_of_share(is_counted: Array) -> Array:
        hits = (group * is_counted).sum(axis=-1)
        other_hits = (other * is_counted).sum(axis=-1)
        return exact_p(hits, n, other_hits, other_n)

    return np.asarray(np.minimum(p_of_share(places > mode), p_of_share(places < mode)))


def _welch_difference(a: _LogEstimate, b: _LogEstimate) -> _LogEstimate:
    """a − b, with the Welch–Satterthwaite degrees of freedom."""
    variance = a.variance + b.variance
    error = np.sqrt(variance)
    freedom = divide(error**4, divide(a.variance**2, a.freedom) + divide(b.variance**2, b.freedom))
    return _LogEstimate(a.value - b.value, variance, freedom)


def _mean_log(histogram: Array, amounts: Array, weights: Array) -> _LogEstimate:
    """The weighted mean of the logarithms. Its variance is pooled over the strata, as in a one-way ANOVA."""
    logs = np.log(amounts)
    is_compared = weights > 0
    n = histogram.sum(axis=-1) * is_compared
    sums = (histogram @ logs) * is_compared
    squares = (histogram @ logs**2) * is_compared
    mean = (weights * divide(sums, n, 0)).sum(axis=-1)

    answers = n.sum(axis=-1)
    strata = (n > 0).sum(axis=-1)
    explained_by_strata = divide(sums**2, n, 0).sum(axis=-1)
    explained_by_mean = divide(sums.sum(axis=-1) ** 2, answers, 0)
    # With about one answer a stratum there is no spread within them to measure, so the overall spread stands in.
    has_replicates = answers >= 2 * strata
    explained = np.where(has_replicates, explained_by_strata, explained_by_mean)
    freedom = np.where(has_replicates, answers - strata, answers - 1)

    residual = squares.sum(axis=-1) - explained
    # Equal amounts leave only rounding error.
    residual = np.where(residual > 1e-12 * explained, residual, 0)
    pooled_variance = divide(residual, np.maximum(freedom, 0))
    variance = pooled_variance * divide(weights**2, n, 0).sum(axis=-1)
    return _LogEstimate(mean, variance, freedom)
