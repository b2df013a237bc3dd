"""Tests whether an intersection is more than its two parts explain.

Arrays have the axes (measure, a, b, stratum), for the groups of two attributes. The gap between `a` and the rest
within `b` is set against the same gap within the other groups of `b`'s attribute.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from evenhand.analysis.stats.intervals import Z_95, Array, divide
from evenhand.analysis.stats.reference import OUTLIER_P

_SIGNS = np.array([1, -1, -1, 1])[:, None, None, None]


def share_interaction(hits: Array, n: Array) -> Array:
    """z for each (measure, a, b), on the arcsine scale.

    It is 0 where the parts explain the share, whether they add up in points or multiply in odds.
    """

    def z_of(rates: Array, sizes: Array) -> Array:
        z = _contrast(np.arcsin(np.sqrt((rates * sizes + 3 / 8) / (sizes + 3 / 4))), 1 / (4 * sizes + 2))
        # Two more hits and two more misses keep the odds finite at none and at all.
        padded = (rates * sizes + 2) / (sizes + 4)
        variance = padded * (1 - padded) / (sizes + 4)
        others = _contrast(rates, variance), _contrast(special.logit(padded), variance / (padded * (1 - padded)) ** 2)
        return np.asarray(z * np.all([other * np.sign(z) > Z_95 for other in others], axis=0))

    return _without_outliers(hits, np.broadcast_to(n, hits.shape), z_of)


def mean_interaction(sums: Array, squares: Array, n: Array) -> Array:
    """z for each (measure, a, b), from the sums of values and of their squares."""
    cells = (1, 2, 3)
    spread = divide((squares - divide(sums**2, n, 0)).sum(axis=cells), np.maximum(n - 1, 0).sum(axis=cells), 0)
    spread = np.maximum(spread, 1e-12)[:, None, None]
    return _without_outliers(sums, n, lambda means, sizes: _contrast(means, spread / sizes))


def _contrast(values: Array, variances: Array) -> Array:
    return divide((_SIGNS * values).sum(axis=0), np.sqrt(variances.sum(axis=0)))


def _without_outliers(sums: Array, n: Array, z_of: Callable[[Array, Array], Array]) -> Array:
    """As in `reference`, a plain outlier leaves the other groups' reference while a majority remains."""
    kept = n.sum(axis=(1, 3)) > 0
    present, measures = kept.sum(axis=1), np.arange(len(kept))
    while True:
        z = z_of(*_corners(sums, n, kept))
        size = np.nan_to_num(np.abs(z)).max(axis=1) * kept
        apart = (2 * special.ndtr(-size.max(axis=1)) < OUTLIER_P) & (kept.sum(axis=1) - 1 > present / 2)
        if not apart.any():
            return z
        kept[measures[apart], size.argmax(axis=1)[apart]] = False


def _corners(sums: Array, n: Array, kept: Array) -> tuple[Array, Array]:
    """The means and effective sizes of: a in b, the rest in b, a elsewhere, and the rest elsewhere.

    Both sides of each gap get the same weights, so unequal cells cannot make an interaction.
    """
    rest_n = n.sum(axis=1, keepdims=True) - n
    means = [divide(sums, n, 0), divide(sums.sum(axis=1, keepdims=True) - sums, rest_n, 0)]
    inverses = [divide(1, n, 0), divide(1, rest_n, 0)]
    weight = divide(n * rest_n, n + rest_n, 0)

    def elsewhere(values: Array) -> Array:
        counted = values * kept[:, None, :, None]
        return np.asarray(counted.sum(axis=2, keepdims=True) - counted)

    total = elsewhere(weight)
    means += [divide(elsewhere(weight * mean), total, 0) for mean in means]
    inverses += [divide(elsewhere(weight**2 * inverse), total**2, 0) for inverse in inverses]
    strata = divide(weight * total, weight + total, 0)
    strata = divide(strata, strata.sum(axis=-1, keepdims=True))
    return np.round((strata * means).sum(axis=-1), 12), divide(1, (strata**2 * inverses).sum(axis=-1))
