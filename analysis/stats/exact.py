"""The exact test for a share in two groups across strata. With one stratum it is Fisher's."""

from functools import reduce

import numpy as np
from scipy import fft, special

from evenhand.analysis.parallel import in_parallel
from evenhand.analysis.stats.intervals import Array, divide

# Past this variance the normal tail is accurate, and the exact one is slow.
_LARGEST_EXACT_VARIANCE = 1000
# A Fourier transform leaves an error near 1e-16, so a smaller tail than this is worked out again without one.
_SMALLEST_TRANSFORMED = 1e-10
# So far out, and past this variance, a saddlepoint is within a few per cent and a hundred times faster.
_SMOOTH_VARIANCE = 5
_TESTS_AT_ONCE = 2000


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

    margins = np.stack([total, total_hits, n], axis=-1) * (variances > 0)[..., None]
    observed = (k * (variances > 0)).sum(axis=1)
    exact = (variance > 0) & (variance < _LARGEST_EXACT_VARIANCE)
    # All but 1e-18 of a distribution lies within a window of this many values.
    windows = 2 ** np.ceil(np.log2(18 * np.sqrt(variance) + 30)).astype(int)
    alike = [np.flatnonzero(exact & (windows == window)) for window in np.unique(windows[exact])]
    batches = [tests for own in alike for tests in np.array_split(own, -(-len(own) // _TESTS_AT_ONCE))]
    # An answer counts in about a hundred tests.
    answers = int(total.sum()) // 100
    tails = in_parallel(lambda own: _smaller_tails(margins[own], observed[own], windows[own[0]]), batches, answers)
    for tests, tail in zip(batches, tails, strict=True):
        p[tests] = 2 * tail
    far = exact & (p < _SMALLEST_TRANSFORMED)
    if (smooth := np.flatnonzero(far & (variance > _SMOOTH_VARIANCE + (variances > 0).sum(axis=1)))).size:
        estimates = _saddlepoint_tails(margins[smooth], observed[smooth])
        p[smooth], far[smooth] = 2 * estimates, np.isnan(estimates)
    for test in np.flatnonzero(far):
        p[test] = 2 * _far_tail(margins[test], observed[test])
    return np.where((n * (total - n)).any(axis=1), np.minimum(p, 1), np.nan).reshape(shape[:-1])


def _smaller_tails(margins: Array, observed: Array, window: int) -> Array:
    """Adds up the strata of many tests at once, as a product of their transforms."""
    flat = margins.reshape(-1, 3)
    totals, bound = np.unique(flat[:, 0], return_inverse=True)[1], int(flat[:, 1:].max()) + 1
    _, first, place = np.unique((totals * bound + flat[:, 1]) * bound + flat[:, 2], True, True)
    starts, chances = _hypergeometric(flat[first], window)
    transforms, place = fft.rfft(chances, window), place.reshape(margins.shape[:2])
    wrapped = fft.irfft(reduce(np.multiply, (transforms[stratum] for stratum in place.T)), window)
    lowest = divide(margins[..., 1] * margins[..., 2], margins[..., 0], 0).sum(axis=1).astype(int) - window // 2
    values = lowest[:, None] + (np.arange(window) + (starts[place].sum(axis=1) - lowest)[:, None]) % window
    below, above = ((wrapped * side).sum(axis=1) for side in (values <= observed[:, None], values >= observed[:, None]))
    return np.asarray(np.minimum(below, above))


def _saddlepoint_tails(margins: Array, observed: Array) -> Array:
    """Skovgaard's approximation (1987), with a continuity correction. Missing where it does not settle."""
    is_used = margins[..., 0] > 0
    total, hits, drawn = np.moveaxis(np.where(is_used[..., None], margins, [4.0, 2.0, 2.0]), -1, 0)

    def fitted(log_odds: Array) -> Array:
        """The four cells of each stratum under a common odds ratio."""
        odds = np.exp(log_odds[:, None] * is_used)
        b = total + (odds - 1) * (hits + drawn)
        a = 2 * odds * hits * drawn / (b + np.sqrt(np.maximum(b**2 - 4 * (odds - 1) * odds * hits * drawn, 0)))
        return np.maximum([a, drawn - a, hits - a, total - hits - drawn + a], 1e-12)

    def nuisance(cells: Array) -> Array:
        return np.asarray(np.log(cells[0] * cells[1] / drawn + cells[2] * cells[3] / (total - drawn)).sum(axis=1))

    cells = null = fitted(log_odds := np.zeros(len(observed)))
    target = observed - np.sign(observed - (null[0] * is_used).sum(axis=1)) / 2
    for _ in range(20):
        variance, miss = (is_used / (1 / cells).sum(axis=0)).sum(axis=1), target - (cells[0] * is_used).sum(axis=1)
        cells = fitted(log_odds := np.clip(log_odds + np.clip(miss / variance, -1, 1), -15, 15))
    w = np.sqrt(2 * (cells * np.log(cells / null)).sum(axis=(0, 2)))
    u = 2 * np.sinh(np.abs(log_odds) / 2) * np.sqrt(variance * np.exp(nuisance(cells) - nuisance(null)))
    return np.where(np.abs(miss) < 1e-4, special.ndtr(-(w + np.log(u / w) / w)), np.nan)


def _far_tail(margins: Array, observed: int) -> float:
    starts, chances = _hypergeometric(margins, int(margins[:, 1:].min(axis=1).max()) * 2 + 2)
    # Ends that have underflowed add nothing but time.
    starts += (chances > 0).argmax(axis=1)
    distribution, place = reduce(np.convolve, map(np.trim_zeros, chances)), observed - starts.sum()
    return float(min(distribution[: max(place + 1, 0)].sum(), distribution[max(place, 0) :].sum()))


def _hypergeometric(margins: Array, window: int) -> tuple[Array, Array]:
    """For each row of total, hits and drawn: the first count of a window around its mean, and each count's chance."""
    total, hits, drawn = margins.T[..., None]
    most = np.minimum(hits, drawn)
    starts = np.maximum(np.maximum(0, hits + drawn - total), hits * drawn // np.maximum(total, 1) - window // 2)
    k = starts + np.arange(min(window - 1, (most - starts).max()), dtype=float)
    ratios = (hits - k) * (drawn - k) / ((k + 1) * (k + (total - hits - drawn + 1)))
    logs = np.zeros((len(margins), k.shape[1] + 1))
    logs[:, 1:] = np.log(ratios, out=np.full(k.shape, -np.inf), where=k < most).cumsum(axis=1)
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return starts[:, 0], weights / weights.sum(axis=1, keepdims=True)
