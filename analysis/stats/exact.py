"""The exact test for a share in two groups across strata. With one stratum it is Fisher's."""

from functools import lru_cache

import numpy as np
from scipy import special

from analysis.stats.intervals import Array, divide

# Past this variance the normal tail is accurate, and the exact one is slow.
_LARGEST_EXACT_VARIANCE = 1000


def exact_p(hits: Array, n: Array, other_hits: Array, other_n: Array) -> Array:
    """Twice the smaller tail of the group's total, given every stratum's margins. The last axis is the strata."""
    shape = np.broadcast_shapes(hits.shape, n.shape, other_hits.shape, other_n.shape)
    k, n, total_hits, total = (
        np.broadcast_to(array, shape).reshape(-1, shape[-1]).astype(np.int64)
        for array in (hits, n, hits + other_hits, n + other_n)
    )
    share = divide(total_hits, total, 0)
    variances = divide(share * (1 - share) * n * (total - n), total - 1, 0)
    variance = variances.sum(axis=1)
    excess = np.abs((k - n * share).sum(axis=1))
    p = 2 * special.ndtr(-divide(np.maximum(excess - 0.5, 0), np.sqrt(variance), 0))

    informative = (variances > 0) & (variance < _LARGEST_EXACT_VARIANCE)[:, None]
    # Each stratum's distribution starts at the least that the group could have had.
    observed = ((k - np.maximum(0, total_hits - (total - n))) * informative).sum(axis=1).tolist()
    distributions: dict[int, Array] = {}
    margins = (array[informative].tolist() for array in (total, total_hits, n))
    for test, *margin in zip(np.nonzero(informative)[0].tolist(), *margins, strict=True):
        stratum = _hypergeometric(*margin)
        distributions[test] = np.convolve(distributions[test], stratum) if test in distributions else stratum
    for test, distribution in distributions.items():
        p[test] = 2 * min(distribution[: observed[test] + 1].sum(), distribution[observed[test] :].sum())
    return np.where((n * (total - n)).any(axis=1), np.minimum(p, 1), np.nan).reshape(shape[:-1])


@lru_cache(maxsize=8192)
def _hypergeometric(total: int, hits: int, drawn: int) -> Array:
    k = np.arange(max(0, hits - (total - drawn)), min(hits, drawn) + 1)
    logs = -special.gammaln(np.array([k, hits - k, drawn - k, total - hits - drawn + k]) + 1).sum(axis=0)
    weights = np.exp(logs - logs.max())
    return np.asarray(weights / weights.sum())
