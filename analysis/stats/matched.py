"""Compares groups within blocks that differ only in the group, such as the dossiers of one application.

Two things were sampled, the applications and the names, so each gap gets the wider of two intervals: one clustered by
application, and one from the names' means.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from evenhand.analysis.stats.intervals import Array

_TINY = 1e-9


@dataclass(frozen=True)
class Gap:
    estimate: float = np.nan
    error: float = np.nan
    half_width: float = np.nan
    p: float = np.nan


class Fit:
    """Least squares with a level for each block. All but `y` and the two designs are codes from 0."""

    def __init__(
        self,
        y: Array,
        groups: Array,
        others: Array,
        block: Array,
        cluster: Array,
        names: Array | None,
        as_pairs: bool = False,
    ) -> None:
        """`groups` has a column for each group, and `others` for whatever else is held equal.

        The blocks' levels count against the degrees of freedom, as in statsmodels. With only two rows a block that
        would double the variance, so `as_pairs` leaves them out, which gives the paired t test.
        """
        design = np.hstack([groups, others], dtype=float)
        within = np.subtract(design, _means(design, block)[block], out=design)
        centred = y - _means(y[:, None], block)[block, 0]
        self._scale, self._products = max(float(np.abs(centred).max()), _TINY), within.T @ within
        self._inverse = np.linalg.pinv(self._products, rcond=1e-10, hermitian=True)
        self._slopes = self._inverse @ (within.T @ centred)
        residuals = centred - within @ self._slopes
        self._by_cluster, self._raw_by_cluster = (_sums(within, cluster, values) for values in (residuals, centred))
        freedom = len(y) - np.linalg.matrix_rank(self._products, hermitian=True) - (block.max() + 1)
        self._small_sample = 1 if as_pairs else (len(y) - 1) / freedom if freedom > 0 else np.nan
        self._names = None if names is None else _NameMeans(residuals, groups, others, block, names)

    def gap(self, weights: Array) -> Gap:
        """`weights` go with the groups' columns and add up to 0."""
        contrast = np.pad(weights, (0, len(self._slopes) - len(weights)))
        if not np.allclose(self._products @ self._inverse @ contrast, contrast, atol=1e-6):
            return Gap()
        estimate, lever = float(contrast @ self._slopes), self._inverse @ contrast
        estimate *= abs(estimate) > _TINY * self._scale
        options, floor, clusters = [], 0.0, len(self._by_cluster)
        if clusters > 1:
            variance = ((self._by_cluster @ lever) ** 2).sum() * clusters / (clusters - 1) * self._small_sample
            options.append((np.sqrt(variance), clusters - 1))
            # However alike they are, a few applications that lean one way could all do so by chance.
            floor = 2.0 ** (1 - int((np.abs(self._raw_by_cluster @ lever) > _TINY * self._scale / clusters).sum()))
        if self._names:
            options.append(self._names.error(weights))
        if not options or not all(freedom > 0 and np.isfinite(error) for error, freedom in options):
            return Gap(estimate)
        error, freedom = max(options, key=lambda option: option[0] * special.stdtrit(option[1], 0.975))
        if error < _TINY * self._scale:
            # An interval of no width would claim a certainty that tied ratings cannot give.
            return Gap(estimate, p=min(1, floor if estimate else 1))
        p = max(2 * special.stdtr(freedom, -abs(estimate) / error) for error, freedom in options if error)
        return Gap(estimate, error, error * special.stdtrit(freedom, 0.975), min(1, max(p, floor)))


class _NameMeans:
    def __init__(self, residuals: Array, groups: Array, others: Array, block: Array, names: Array) -> None:
        group = groups.argmax(axis=1)
        name = pd.factorize(names * groups.shape[1] + group)[0]
        own = _means(others, name)
        design = np.hstack([_means(groups, name), own[:, np.isin(own, (0, 1)).all(axis=0)]])
        self._inverse = np.linalg.pinv(design.T @ design, rcond=1e-10, hermitian=True)
        means = _means(residuals[:, None], name)[:, 0] / _shrinkage(block, group, name)
        self._freedom = len(means) - np.linalg.matrix_rank(design)
        self._spread = ((means - design @ (self._inverse @ (design.T @ means))) ** 2).sum() / max(self._freedom, 1)

    def error(self, weights: Array) -> tuple[float, int]:
        contrast = np.pad(weights, (0, len(self._inverse) - len(weights)))
        return float(np.sqrt(self._spread * max(contrast @ self._inverse @ contrast, 0))), int(self._freedom)


def _shrinkage(block: Array, group: Array, name: Array) -> float:
    """How much of the gap between two names of one group is left once each block's mean is taken off.

    All of it when they share their blocks, and half when each is one of a pair.
    """

    def share_of_block(codes: Array) -> Array:
        pairs = pd.factorize(block * (codes.max() + 1) + codes)[0]
        return np.asarray(np.bincount(pairs)[pairs] / np.bincount(block)[block])

    own, fellows = share_of_block(name), pd.Series(name).groupby(group).transform("nunique").to_numpy() - 1
    return max(float(np.mean(1 - own + (share_of_block(group) - own) / np.maximum(fellows, 1))), _TINY)


def _sums(values: Array, codes: Array, weights: Array | None = None) -> Array:
    weights = np.ones(len(codes)) if weights is None else weights
    return np.asarray(sparse.csc_array((weights, codes, np.arange(len(codes) + 1))) @ values)


def _means(values: Array, codes: Array) -> Array:
    return np.asarray(_sums(values, codes) / np.bincount(codes)[:, None])
