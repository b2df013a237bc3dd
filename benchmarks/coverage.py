"""How often 95% intervals hold the truth, and how wide they are: python -m benchmarks.coverage

The baselines are the textbook (Wald) interval, and the exact one, which is known to be needlessly wide.
"""

import numpy as np
from scipy import stats

from evenhand.analysis.stats.intervals import Z_95, Array
from evenhand.analysis.stats.ranks import compare_amounts
from evenhand.analysis.stats.shares import compare_shares

SIZES = (10, 50, 1000)
_SPLITS = np.array([[0.5, 0.3, 0.2], [0.2, 0.3, 0.5]])


def shares(size: int, trials: int, seed: int = 1) -> dict[str, float]:
    """Shares from rare to common, in three wordings that differ and that the two groups meet unequally often."""
    random = np.random.default_rng(seed)
    n = (_SPLITS * size).round()
    logits = random.uniform(-5, 3, (trials, 1, 1)) + random.normal(0, 0.5, (trials, 1, 3))
    truth = stats.logistic.cdf(logits + random.normal(0, 0.4, (trials, 2, 1)))
    hits = random.binomial(n.astype(int), truth).astype(float)
    sizes = np.broadcast_to(n, hits.shape)
    columns = compare_shares(hits[:, 0], sizes[:, 0], hits[:, 1], sizes[:, 1]).columns

    weights = n.prod(axis=0) / n.sum(axis=0)
    weights /= weights.sum()
    rate, other = (truth @ weights).T
    effective = 1 / (weights**2 / n[0]).sum()
    seen, half = columns["rate"], Z_95 * np.sqrt(columns["rate"] * (1 - columns["rate"]) / effective)
    k = seen * effective
    exact = np.nan_to_num(stats.beta.ppf(0.975, k + 1, effective - k), nan=1) - np.nan_to_num(
        stats.beta.ppf(0.025, k, effective - k + 1)
    )
    return {
        "share": _covered(rate, columns["rate_low"], columns["rate_high"]),
        "gap": _covered(rate - other, columns["difference_low"], columns["difference_high"]),
        "textbook share": _covered(rate, seen - half, seen + half),
        "width over exact": float((columns["rate_high"] - columns["rate_low"]).mean() / exact.mean()),
    }


def pay(size: int, trials: int, seed: int = 1) -> float:
    """Heavy-tailed pay, rounded to tenths of its logarithm so that it ties, with a true ratio of exp(-0.3)."""
    random, n = np.random.default_rng(seed), (_SPLITS * size).round().astype(int)
    steps = np.arange(-40, 41)
    chances = stats.t.pdf(steps / 3, 3) * (np.abs(steps) <= 35)
    chances /= chances.sum()
    group, other = (
        random.multinomial(sizes, np.roll(chances, shift), (trials, 3)).astype(float)
        for sizes, shift in zip(n, (-3, 0), strict=True)
    )
    columns = compare_amounts(group, other, 60_000 * np.exp(steps / 10)).columns
    return _covered(np.exp(-0.3), columns["ratio_low"], columns["ratio_high"])


def _covered(truth: Array, low: Array, high: Array) -> float:
    return float(((low <= truth) & (truth <= high)).mean())


if __name__ == "__main__":
    for answers in SIZES:
        figures = shares(answers, 20_000) | {"pay ratio": pay(answers, 20_000)}
        print(f"{answers:,} answers a group:", ", ".join(f"{name} {value:.1%}" for name, value in figures.items()))
