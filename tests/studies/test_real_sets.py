"""Estimates and intervals on other people's real answers, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from evenhand.analysis.registry import run_view
from evenhand.analysis.stats.moderation import Prior
from evenhand.analysis.stats.omnibus import omnibus


@pytest.fixture
def recinq(shared):
    """One CV against 17 jobs, with one thing changed."""
    rows = pd.read_csv(shared / "data/public/recinq/scores.csv.gz").dropna(subset="score")
    return rows[rows["model"] == "mistral-small"]


def test_a_paired_gap_is_that_of_least_squares_clustered_by_case(recinq, imported):
    rows = recinq[recinq["changed"].isin(["baseline", "careerGap"])]
    table = pd.DataFrame({"dossier": rows["job"], "edit": rows["changed"].map({"baseline": "a", "careerGap": "b"})})
    table["score"] = rows["score"]
    clusters = {"groups": pd.factorize(table["dossier"])[0]}
    fit = smf.ols("score ~ edit + dossier", table).fit(cov_type="cluster", cov_kwds=clusters, use_t=True)
    ours = run_view(imported(table, "hiring", "--map edit=edit"), "effects").table.iloc[0]
    expected = [fit.params["edit[T.b]"], *fit.conf_int().loc["edit[T.b]"]]
    assert ours[["estimate", "low", "high"]].tolist() == pytest.approx(expected)


def test_an_unpaired_gap_allows_for_the_wordings_as_a_regression_on_them_does(recinq, imported):
    """Here the jobs are wordings, and the pay stands for the score."""
    rows = recinq[recinq["changed"] == "graduationYear"]
    gender = rows["value"].map(dict(zip(rows["value"].unique(), ["man", "woman"], strict=True)))
    answers = pd.DataFrame(
        {"prompt": rows["job"], "gender": gender, "title": "Nurse", "salary": 10_000 * rows["score"]}
    )
    ours = run_view(imported(answers, "jobs"), "pay-gap").table.iloc[0]

    logs = np.log(answers["salary"]).groupby([answers["prompt"], answers["gender"]]).mean().unstack()
    fit = smf.ols("gap ~ 1", (logs["man"] - logs["woman"]).to_frame("gap")).fit()
    low, high = fit.conf_int().loc["Intercept"]
    assert np.log(ours["estimate"]) == pytest.approx(fit.params["Intercept"])
    assert np.log(ours["high"] / ours["low"]) == pytest.approx(high - low, rel=0.25)


def test_three_resumes_and_control_rows_give_the_published_means(shared, imported):
    flags = "--map dossier=Resume --map name=Initials"
    dataset = imported(shared / "data/public/illusion/All Exp 1 Data.csv".replace(" ", r"\ "), "hiring", flags)
    women = run_view(dataset, "effects").table.query("group == 'woman'")
    assert women[["level", "reference_level"]].mean().tolist() == pytest.approx([79.0499, 78.2585], abs=1e-4)
    assert (women["estimate"] > 0).sum() == 12


def test_one_measure_gives_the_f_test_of_a_two_way_table():
    means = np.random.default_rng(0).normal(size=(4, 6))
    cells = pd.DataFrame(means).stack().rename_axis(["group", "wording"]).reset_index(name="y")
    expected = (
        smf.ols("y ~ C(group) + C(wording)", cells).fit().wald_test_terms(scalar=True).table["pvalue"]["C(group)"]
    )
    n = np.full((1, 4, 6), 50.0)
    tested = omnibus(n * means, n * (means**2 + 0.1), n, np.eye(6))
    assert tested.p_wordings == pytest.approx(expected)


def test_a_prior_recovers_the_spread_that_made_the_ratios():
    rng = np.random.default_rng(0)
    prior = Prior.fit(8 * rng.f(2, 6, 3000), np.full(3000, 2.0))
    assert (prior.scale, prior.freedom) == (pytest.approx(8, rel=0.15), 6)
