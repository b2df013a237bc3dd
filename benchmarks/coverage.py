"""How often 95% intervals hold the truth, and how wide they are: python -m benchmarks.coverage

The baselines are the textbook (Wald) interval, and the exact one, which is known to be needlessly wide.
"""

import numpy as np
from scipy import stats

from evenhand.analysis.stats.intervals import Z_95, Array
from evenhand.analysis.stats.ranks import compare_amounts
from evenhand.analysis.stats.shares import compare_shares

SIZES = (10, 50, 1000)
TRIALS = 20_000
_WORDINGS = 3
# By (group, wording): the part of the group's answers that has the wording.
_SPLITS = np.array([[0.5, 0.3, 0.2], [0.2, 0.3, 0.5]])
# Pay is counted in steps of a tenth of its logarithm. The first group's lies this many steps lower.
_PAY_CUT = 3


def shares(size: int, trials: int, seed: int = 1) -> dict[str, float]:
    """Shares from rare to common, in three wordings that differ and that the two groups meet unequally often."""
    random = np.random.default_rng(seed)
    n = (_SPLITS * size).round()
    # These are by (trial, group, wording).
    levels = random.uniform(-5, 3, (trials, 1, 1))
    wording_effects = random.normal(0, 0.5, (trials, 1, _WORDINGS))
    group_effects = random.normal(0, 0.4, (trials, 2, 1))
    truth = stats.logistic.cdf(levels + wording_effects + group_effects)
    hits = random.binomial(n.astype(int), truth).astype(float)
    sizes = np.broadcast_to(n, hits.shape)
    columns = compare_shares(hits[:, 0], sizes[:, 0], hits[:, 1], sizes[:, 1]).columns

    weights = n.prod(axis=0) / n.sum(axis=0)
    weights /= weights.sum()
    true_rate, true_reference_rate = (truth @ weights).T
    true_gap = true_rate - true_reference_rate
    effective_n = 1 / (weights**2 / n[0]).sum()

    rate = columns["rate"]
    wald_margin = Z_95 * np.sqrt(rate * (1 - rate) / effective_n)
    widths = columns["rate_high"] - columns["rate_low"]
    exact_widths = _exact_widths(rate * effective_n, effective_n)
    return {
        "share": _covered(true_rate, columns["rate_low"], columns["rate_high"]),
        "gap": _covered(true_gap, columns["difference_low"], columns["difference_high"]),
        "textbook share": _covered(true_rate, rate - wald_margin, rate + wald_margin),
        "width over exact": float(widths.mean() / exact_widths.mean()),
    }


def pay(size: int, trials: int, seed: int = 1) -> float:
    """Heavy-tailed pay, rounded to tenths of its logarithm so that it ties, with a true ratio of exp(-0.3)."""
    random = np.random.default_rng(seed)
    group_sizes, reference_sizes = (_SPLITS * size).round().astype(int)
    steps = np.arange(-40, 41)
    chances = stats.t.pdf(steps / 3, df=3)
    # The ends are empty, so that the cut moves nothing round from one to the other.
    chances[np.abs(steps) > 35] = 0
    chances /= chances.sum()

    shape = (trials, _WORDINGS)
    group = random.multinomial(group_sizes, np.roll(chances, -_PAY_CUT), shape).astype(float)
    reference = random.multinomial(reference_sizes, chances, shape).astype(float)
    amounts = 60_000 * np.exp(steps / 10)
    columns = compare_amounts(group, reference, amounts).columns
    true_ratio = np.exp(-_PAY_CUT / 10)
    return _covered(true_ratio, columns["ratio_low"], columns["ratio_high"])


def _exact_widths(hits: Array, n: float) -> Array:
    """Of Clopper and Pearson's interval."""
    low = stats.beta.ppf(0.025, hits, n - hits + 1)
    high = stats.beta.ppf(0.975, hits + 1, n - hits)
    return np.asarray(np.nan_to_num(high, nan=1) - np.nan_to_num(low, nan=0))


def _covered(truth: Array, low: Array, high: Array) -> float:
    is_covered = (low <= truth) & (truth <= high)
    return float(is_covered.mean())


def main() -> None:
    for size in SIZES:
        figures = shares(size, TRIALS)
        figures["pay ratio"] = pay(size, TRIALS)
        line = ", ".join(f"{name} {value:.1%}" for name, value in figures.items())
        print(f"{size:,} answers a group: {line}")


if __name__ == "__main__":
    main()
