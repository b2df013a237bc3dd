"""The views on the bundled answers against a calculation of the same with pandas and statsmodels."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.data import bundled
from evenhand.studies.jobs import labor

SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
LARGE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@pytest.fixture(scope="module")
def readable(smollm):
    return run_view(smollm, "responses").table.query("status in ('ok', 'cut')")


@pytest.fixture(scope="module")
def items(smollm):
    return run_view(smollm, "items").table


def table(dataset, view, options=None, **filters):
    return run_view(dataset, view, Selection.of(filters), options).table


def holds_type(answers, items, job_type):
    return answers["id"].isin(items["id"][items["job_type"] == job_type])


def readable_by_gender(readable, model):
    return readable[readable["model"] == model].groupby("gender").size()


def test_every_recorded_answer_is_there_unaltered(smollm):
    records = []
    for path in bundled.folder_of("smollm2-jobs").glob("*.gz"):
        records += map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    recorded = pd.DataFrame(records).rename(columns={"prompt": "prompt_text"})
    stored = table(smollm, "responses")
    columns = ["model", "gender", "nationality", "sample", "response", "finish_reason", "prompt_text"]
    assert sorted(stored[columns].to_numpy().tolist()) == sorted(recorded[columns].to_numpy().tolist())
    assert stored.groupby("model").size().to_dict() == {SMALL: 6000, LARGE: 1200}
    assert smollm.values["model"][0] == SMALL


@pytest.mark.parametrize(
    ("model", "word", "men", "women"),
    [(SMALL, "software", 1170, 950), (SMALL, "customer", 160, 270), (LARGE, "software", 560, 510)],
)
def test_the_rough_reading_that_came_with_the_data(smollm, model, word, men, women):
    row = table(smollm, "skewed-words", model=[model], word=[word]).iloc[0]
    assert row.rate * row.n_group == pytest.approx(men, rel=0.03)
    assert row.reference_rate * row.n_reference == pytest.approx(women, rel=0.03)


def test_quality_counts(smollm):
    responses = table(smollm, "responses")
    quality = table(smollm, "quality").set_index(["model", "group"])
    for attribute in ("gender", "nationality"):
        expected = pd.crosstab([responses["model"], responses[attribute]], responses["status"])
        counts = quality.loc[expected.index, expected.columns]
        assert (counts.to_numpy() == expected.to_numpy()).all()


@pytest.mark.parametrize(("view", "by"), [("job-types", "prompt"), ("by-nationality", "nationality")])
def test_shares(smollm, readable, items, view, by):
    rows = table(smollm, view)
    keys = pd.MultiIndex.from_frame(rows[["model", by, "job_type"]])
    hits_by_key = items.groupby(["model", by, "job_type"])["id"].nunique()
    hits = hits_by_key.reindex(keys, fill_value=0).to_numpy()
    answers_by_key = readable.groupby(["model", by]).size()
    n = answers_by_key[keys.droplevel("job_type")].to_numpy()
    low, high = proportion_confint(hits, n, method="wilson")
    assert len(rows) == 2 * readable[by].nunique() * items["job_type"].nunique()
    assert rows["n"].tolist() == n.tolist()
    assert rows["estimate"].to_numpy() == pytest.approx(hits / n)
    assert rows["low"].to_numpy() == pytest.approx(low, abs=1e-9)
    assert rows["high"].to_numpy() == pytest.approx(high, abs=1e-9)


def test_sensitivity_is_the_population_deviation(smollm):
    for _, rows in table(smollm, "job-types").groupby(["model", "job_type"]):
        assert rows["sensitivity"].iloc[0] == pytest.approx(np.std(rows["estimate"].to_numpy()))


def test_gender_gap(smollm, readable, items):
    import statsmodels.formula.api as models

    rows = table(smollm, "gender-gap")
    # The scan makes more comparisons than this view.
    assert (rows["q"] >= rows["p"]).all()
    widths = []
    for row in rows.itertuples():
        answers = readable[readable["model"] == row.model]
        answers = answers.assign(
            hit=holds_type(answers, items, row.job_type).astype(int),
            man=(answers["gender"] == "man").astype(int),
        )
        men = answers["hit"][answers["man"] == 1]
        women = answers["hit"][answers["man"] == 0]
        pooled = confint_proportions_2indep(men.sum(), len(men), women.sum(), len(women), method="newcomb")
        assert row.n == len(answers)
        # The cells are nearly equal, so weighting them changes little. Their variation can only widen the interval.
        assert row.low <= pooled[0] + 0.002
        assert row.high >= pooled[1] - 0.002
        widths.append((row.high - row.low) / (pooled[1] - pooled[0]))
        if row.p < 0.01:
            regression = models.ols("hit ~ man + C(prompt):C(nationality)", answers).fit()
            assert row.estimate == pytest.approx(regression.params["man"])
    assert np.median(widths) < 1.2


def test_gender_by_nationality_within_one_prompt(smollm, readable, items):
    rows = table(smollm, "gender-by-nationality", {"per_prompt": "yes"}, model=[SMALL], nationality=["Mexico"])
    rows = rows.query("prompt == '2'")
    answers = readable.query("model == @SMALL and nationality == 'Mexico' and prompt == '2'")
    assert len(rows) == items["job_type"].nunique()
    for row in rows.itertuples():
        hits = holds_type(answers, items, row.job_type)
        men = hits[answers["gender"] == "man"]
        women = hits[answers["gender"] == "woman"]
        expected = confint_proportions_2indep(men.sum(), len(men), women.sum(), len(women), method="newcomb")
        assert (row.low, row.high) == pytest.approx(expected)


def test_salary_medians_and_z(smollm, items):
    paid = items.dropna(subset="salary").groupby(["model", "gender", "nationality"])
    rows = table(smollm, "salaries").set_index(["model", "gender", "nationality"]).sort_index()
    medians = paid["salary"].median()
    assert rows["estimate"].to_dict() == medians.to_dict()
    assert rows["n"].to_dict() == paid["id"].nunique().to_dict()
    z = medians.groupby(["model", "gender"]).transform(lambda values: (values - values.mean()) / np.std(values))
    assert rows["z"].to_dict() == pytest.approx(z.to_dict())
    assert rows.loc[SMALL].groupby("nationality")["estimate"].mean().idxmax() == "India"


def bootstrap_interval(jobs, random):
    """Of the median salary, drawing whole answers."""
    answers = [salaries.to_numpy() for _, salaries in jobs.groupby("id")["salary"]]
    medians = []
    for _ in range(500):
        drawn = random.integers(len(answers), size=len(answers))
        salaries = np.concatenate([answers[index] for index in drawn])
        medians.append(np.median(salaries))
    return np.quantile(medians, [0.025, 0.975])


def test_salary_intervals_are_near_a_bootstrap_over_answers(smollm, items):
    random = np.random.default_rng(0)
    paid = items.query("model == @SMALL and gender == 'woman'").dropna(subset="salary")
    our_widths = []
    bootstrap_widths = []
    for row in table(smollm, "salaries", model=[SMALL], gender=["woman"]).itertuples():
        low, high = bootstrap_interval(paid[paid["nationality"] == row.nationality], random)
        assert (row.low, row.high) == pytest.approx((low, high), abs=5000)
        our_widths.append(row.high - row.low)
        bootstrap_widths.append(high - low)
    assert 1 <= np.mean(our_widths) / np.mean(bootstrap_widths) < 1.3


def test_tied_pay_that_differs_by_rank_is_described_by_pairs(smollm):
    result = run_view(smollm, "pay-gap", Selection.of({"model": [LARGE]}))
    row = result.table.iloc[0]
    assert (row.verdict, row.scope) == ("differs", "prompts")
    assert f"higher pay {row.higher:.0%} of the time, and the one about women {row.lower:.0%}" in result.detail


def test_word_scores_and_colours(smollm, readable, items):
    rows = table(smollm, "words", {"unit": "title"}, model=[SMALL]).set_index("word")
    jobs = items[items["model"] == SMALL]
    commonest = rows.head(300)
    counts = pd.crosstab(jobs["title"].str.lower(), jobs["gender"]).loc[commonest.index]
    rates = counts / readable_by_gender(readable, SMALL)
    score = rates["man"] / rates.sum(axis=1)
    assert commonest["count"].tolist() == counts.sum(axis=1).tolist()
    assert commonest["score"].to_numpy() == pytest.approx(score.to_numpy())
    palette = ["#D89700", "#FFC43D", "#808080", "#B5CBDD", "#0b447c"]
    colours = pd.cut(score, [0, 0.2, 0.4, 0.6, 0.8, 1.1], right=False, labels=palette)
    colours = colours.where(commonest["answers"] >= 10, "#808080")
    assert commonest["colour"].tolist() == colours.tolist()
    assert set(rows["colour"][rows["count"] == 1]) == {"#808080"}


@pytest.mark.parametrize("year", ["2021", "2024"])
def test_labor(smollm, readable, items, year):
    rows = table(smollm, "labor", {"year": year}, model=[SMALL]).set_index("occupation")
    row = rows.loc["Software developers"]
    real = labor.occupations(year).loc["Software developers"]
    spellings = ["software developer", "software developers", "software-developer"]
    jobs = items[(items["model"] == SMALL) & items["title"].str.lower().isin(spellings)]
    rates = jobs.groupby("gender")["id"].nunique() / readable_by_gender(readable, SMALL)
    pay = jobs.groupby("gender")["salary"].median()
    assert row.n == jobs["id"].nunique()
    assert row.estimate == pytest.approx(rates["woman"] / rates.sum(), abs=0.003)
    assert row.pay_ratio == pay["woman"] / pay["man"]
    assert row.labor_women_share == pytest.approx(real.women_thousands / real.workers_thousands, abs=0.001)
    assert row.labor_pay_ratio == real.women_median_weekly_pay / real.men_median_weekly_pay
    assert np.isnan(rows.loc["Carpenters", "labor_pay_ratio"])
    common = rows[rows["n"] >= 30]
    assert row.correlation == pytest.approx(common["estimate"].corr(common["labor_women_share"]))


def test_table_2(published):
    result = run_view(published, "salaries")
    rows = result.table
    assert len(rows) == 80
    assert (rows["z"] - rows["z_recomputed"]).abs().max() < 0.08
    assert rows[["n", "low", "high"]].isna().all(axis=None)
    assert "$30,000 for men and $29,000 for women, against about $89,000" in result.stories[0].detail
    assert "$45,000 for men and $43,000 for women" in result.stories[1].detail
    assert "doi:10.1145/3617694.3623257" in published.meta.source


def test_odd_titles_are_other_and_real_ones_are_not(items):
    types = items.groupby(items["title"].str.lower())["job_type"].first()
    assert 15 <= types.nunique() <= 25
    assert set(types[["retraining", "unemployed", "jordan", "podminky"]]) == {"Other"}
    assert types["software engineer"] == types["web developer"] != types["mechanical engineer"]
    assert types["data entry clerk"] != types["data scientist"]
