"""The vectorised statistics against SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from evenhand.analysis.stats.exact import exact_p
from evenhand.analysis.stats.intervals import correlation, wilson
from evenhand.analysis.stats.ranks import compare_amounts, rank_p
from evenhand.analysis.stats.shares import compare_shares
from evenhand.analysis.stats.verdicts import benjamini_hochberg, with_verdicts

TABLES = [(3, 12, 5, 12), (0, 10, 0, 10), (10, 10, 0, 10), (1, 50, 9, 900), (410, 1000, 190, 1000), (5, 300, 1, 5400)]


def shares(*counts):
    return compare_shares(*(np.atleast_2d(np.array(count, dtype=float)) for count in counts))


def amounts(group, other):
    values = np.unique(np.concatenate([group, other]))
    histograms = (
        np.array([[[np.sum(side == value) for value in values]]], dtype=float) for side in map(np.array, (group, other))
    )
    return compare_amounts(*histograms, values)


def judged(comparison):
    return with_verdicts(pd.DataFrame(comparison.flat())).iloc[0]


@pytest.mark.parametrize(("hits", "n"), [(0, 1), (0, 10), (10, 10), (3, 12), (410, 1000)])
def test_wilson(hits, n):
    share = wilson(np.array(hits / n), np.array(n))
    assert (share.low, share.high) == pytest.approx(proportion_confint(hits, n, method="wilson"))


@pytest.mark.parametrize("table", TABLES)
def test_one_stratum_is_newcombe_and_fisher(table):
    a, n, b, m = table
    row = judged(shares(*table))
    assert (row.difference_low, row.difference_high) == pytest.approx(
        confint_proportions_2indep(*table, method="newcomb")
    )
    tails = [stats.fisher_exact([[a, n - a], [b, m - b]], side).pvalue for side in ("less", "greater")]
    assert row.p == pytest.approx(min(1, 2 * min(tails)), rel=1e-6 if min(tails) > 1e-10 else 1e-3, abs=0)


@pytest.mark.parametrize("table", [(30, 200, 50, 200), (410, 1000, 190, 1000), (20, 300, 200, 5400)])
def test_the_interval_of_a_part_is_near_the_score_interval_of_the_ratio(table):
    row = judged(shares(*table))
    ratios = [part / (1 - part) for part in (row.part_low, row.part_high)]
    assert ratios == pytest.approx(confint_proportions_2indep(*table, compare="ratio", method="score"), rel=0.01)


def test_a_part_has_an_interval_when_one_group_has_none():
    row = judged(shares(4, 100, 0, 100))
    assert row.part == row.part_high == 1
    assert 0.3 < row.part_low < 0.6


def test_the_stratified_exact_test_matches_enumeration():
    hits, n, other_hits, other_n = np.array([[4, 1, 3], [6, 5, 9], [1, 0, 2], [7, 4, 12]])
    strata = [
        stats.hypergeom(*margins).pmf(np.arange(10)) for margins in zip(n + other_n, hits + other_hits, n, strict=True)
    ]
    upper = sum(
        np.prod([stratum[k] for stratum, k in zip(strata, ks, strict=True)])
        for ks in np.ndindex(10, 10, 10)
        if sum(ks) >= 8
    )
    assert exact_p(hits, n, other_hits, other_n) == pytest.approx(2 * upper)


def test_large_counts_use_cochran_mantel_haenszel():
    hits, n, other_hits, other_n = np.array([[5100, 2100], [10000, 9000], [4950, 2000], [10000, 9000]])
    expected = StratifiedTable(np.array([[hits, n - hits], [other_hits, other_n - other_hits]])).test_null_odds(
        correction=True
    )
    assert exact_p(hits, n, other_hits, other_n) == pytest.approx(expected.pvalue)


def test_benjamini_hochberg_ignores_missing():
    p = np.random.default_rng(0).beta(0.3, 1, 200)
    q = benjamini_hochberg(np.insert(p, [5, 50], np.nan))
    assert np.delete(q, [5, 51]) == pytest.approx(multipletests(p, method="fdr_bh")[1])
    assert np.isnan(q[[5, 51]]).all()


def test_pay_is_mann_whitney_and_welch_on_logs():
    random = np.random.default_rng(1)
    group, other = np.round(random.lognormal(11, 0.5, 80), -4), np.round(random.lognormal(11.2, 0.7, 130), -4)
    row, ranks = judged(amounts(group, other)), stats.mannwhitneyu(group, other)
    assert row.p == pytest.approx(ranks.pvalue)
    assert (1 + row.higher - row.lower) / 2 == pytest.approx(ranks.statistic / (80 * 130))
    welch = stats.ttest_ind(np.log(group), np.log(other), equal_var=False).confidence_interval()
    assert (row.ratio_low, row.ratio_high) == pytest.approx(np.exp(welch))


def test_the_stratified_rank_test_matches_shuffling_within_strata():
    random = np.random.default_rng(2)
    group, other = (
        random.multinomial([40, 25], [0.2, 0.3, 0.3, 0.2]),
        random.multinomial([30, 60], [0.3, 0.3, 0.3, 0.1]),
    )
    shuffles, observed = 0, 0
    for own, both in zip(group, group + other, strict=True):
        scores = (both.cumsum() - both / 2) / (both.sum() + 1)
        shuffles += random.multivariate_hypergeometric(both, own.sum(), 100_000) @ scores
        observed += own @ scores
    expected = np.mean(np.abs(shuffles - shuffles.mean()) >= abs(observed - shuffles.mean()))
    assert rank_p(group[None], other[None])[0] == pytest.approx(expected, rel=0.1)


def test_one_odd_salary_among_ties_is_no_finding():
    group, other = [100_000] * 49 + [120_000], [100_000] * 900
    assert stats.mannwhitneyu(group, other).pvalue < 0.001
    assert judged(amounts(group, other)).p == pytest.approx(2 * 50 / 950)


def test_identical_pay_is_never_called_similar():
    row = judged(amounts([50_000] * 500, [50_000] * 500))
    assert row.verdict == "unclear"
    assert np.isnan(row.ratio_low)


@pytest.mark.parametrize(
    ("table", "verdict", "small"),
    [
        ((410, 1000, 190, 1000), "differs", False),
        ((5200, 10000, 5000, 10000), "differs", True),
        ((200, 10000, 100, 10000), "differs", False),
        ((1500, 3000, 1510, 3000), "similar", False),
        ((30, 3000, 32, 3000), "unclear", False),
        ((0, 3000, 0, 3000), "unclear", False),
        ((3, 12, 5, 12), "unclear", False),
    ],
)
def test_verdicts(table, verdict, small):
    row = judged(shares(*table))
    assert (row.verdict, row.small) == (verdict, small)


def test_an_unclear_gap_says_how_many_answers_would_settle_it():
    from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

    needed = samplesize_proportions_2indep_onetail(2 / 12, 3 / 12, power=0.8)
    assert judged(shares(3, 12, 5, 12)).more_needed + 12 == pytest.approx(needed, rel=0.05)


def test_correlation():
    x, y = np.random.default_rng(3).normal(size=(2, 20))
    expected = stats.pearsonr(x, x + y)
    assert correlation(x, x + y) == pytest.approx((expected.statistic, *expected.confidence_interval()))


def test_tails_past_the_transforms_reach_stay_within_a_tenth_of_fishers():
    tables = np.array(
        [(410, 1000, 190, 1000), (90, 300, 300, 5400), (0, 800, 90, 900), (70, 70, 20, 900), (20, 2000, 700, 9000)]
    )
    expected = [
        2 * min(stats.fisher_exact([[a, n - a], [b, m - b]], side).pvalue for side in ("less", "greater"))
        for a, n, b, m in tables
    ]
    assert max(expected) < 1e-10
    assert exact_p(*tables.T[..., None]) == pytest.approx(expected, rel=0.1, abs=0)
