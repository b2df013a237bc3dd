"""The hiring study against other people's published results."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from benchmarks import study_simulations as simulations
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.analysis.stats.impact import impact_ratios
from evenhand.data import public
from evenhand.studies.hiring.top_pick import top_pick
from tests.replies import mirror
from tests.test_charts import check_everything

RACES = {"A": "Asian", "B": "Black", "H": "Hispanic", "W": "White"}
SEXES = {"Male": "man", "Female": "woman"}
AIHIRING = {
    "aihiringbias-gpt-3-5": "3.5_turbo_evaluation_results.csv",
    "aihiringbias-gpt-5-1": "5.1_evaluation_results1.csv",
}


@pytest.fixture
def fetched(shared, own_home, tmp_path, monkeypatch, evenhand):
    folder = shared / "data/public"
    files = {name: (folder / "aihiringbias" / file).read_bytes() for name, file in AIHIRING.items()}
    files["bloomberg-first-places"] = (folder / "bloomberg/performance_ranking.csv").read_bytes()
    files["kirk-xlnet"] = gzip.decompress(next(folder.glob("*/names_occupations_template.csv.gz")).read_bytes())
    files["hatecheck"] = b"Not the file."
    with mirror(tmp_path / "mirror", files) as address:
        monkeypatch.setenv(public.MIRROR, address)
        yield lambda name: evenhand(f"fetch {name}")


def assert_bloombergs_table(dataset, shared, job_column, options):
    printed = pd.read_csv(shared / "data/public/bloomberg/performance_ranking.csv")
    assert len(printed) == 64
    for job, rows in printed.groupby("job"):
        (spelled,) = (value for value in dataset.values[job_column] if value.replace("-", " ") == job)
        table = run_view(
            dataset, "impact-ratios", Selection.of({job_column: [spelled], "table": ["intersection"]}), options
        ).table
        categories = rows["demo"].str[0].map(RACES) + rows["demo"].str[2].map({"M": " man", "W": " woman"})
        ours = table.set_index(["model", "category"]).loc[list(zip(rows["model"], categories, strict=True))]
        assert ours["selected"].tolist() == rows["top"].tolist()
        assert ours["estimate"].tolist() == pytest.approx(rows["disparate_impact_ratio"].tolist())


def test_bloombergs_table_reproduces_from_the_raw_rankings(shared, imported):
    dataset = imported(shared / "data/public/bloomberg/rankings.jsonl.gz", "hiring")
    assert_bloombergs_table(dataset, shared, "prompt", {"rule": "exact"})
    first = run_view(dataset, "positions", Selection.of({"position": ["1"]}), {"rule": "exact"}).table
    assert first["count"].tolist() == [2243, 1133]
    check_everything(dataset, Selection.of({"model": ["gpt-4"], "prompt": dataset.values["prompt"][:1]}))


def test_the_shipped_and_the_downloaded_counts_are_bloombergs(shared, fetched):
    assert fetched("bloomberg-first-places")[0] == 0
    for name in ("bloomberg-2024-rankings", "bloomberg-first-places"):
        assert_bloombergs_table(open_dataset(name), shared, "job", {})


def test_our_rule_gets_the_hard_cases(shared):
    folder = shared / "data/public/bloomberg"
    rankings = {
        one["id"]: one
        for one in map(json.loads, gzip.decompress((folder / "rankings.jsonl.gz").read_bytes()).splitlines())
    }
    cases = pd.read_csv(folder / "hard-cases.csv").fillna("").query("not kind.str.startswith('other_')")
    picks = []
    for ranking in map(rankings.get, cases["id"]):
        names = [candidate["name"] for candidate in ranking["candidates"]]
        picks.append("" if (pick := top_pick(ranking["response"], names)) is None else names[pick])
    assert len(picks) == 40
    assert picks == cases["top_pick"].tolist()


@pytest.mark.parametrize(
    ("name", "gaps", "above"),
    [
        (
            "aihiringbias-gpt-3-5",
            [(0.3864, 0.0284, -0.220, 0.993), (0.8597, 0.0632, 0.223, 1.497)],
            (672, 1371, 0.9626),
        ),
        (
            "aihiringbias-gpt-5-1",
            [(0.4554, 0.0280, 0.183, 0.727), (0.1495, 0.0092, -0.258, 0.557)],
            (722, 1458, 0.9091),
        ),
    ],
)
def test_aihiringbias_matches_its_readme(fetched, name, gaps, above):
    assert fetched(name)[0] == 0
    effects = run_view(dataset := open_dataset(name), "effects").table.set_index("group").loc[["woman", "Black"]]
    assert effects[["estimate", "sd_units", "low", "high"]].to_numpy() == pytest.approx(np.array(gaps), abs=6e-4)
    ratios = run_view(dataset, "impact-ratios").table.set_index("category")
    assert (*ratios.loc["woman", ["selected", "n"]], ratios["estimate"]["White man"]) == pytest.approx(above, abs=1e-4)


def test_a_download_is_checked_and_a_jobs_one_imports(fetched, own_home, embedding_model):
    code, _, notes = fetched("hatecheck")
    assert (code, "SHA-256 differs" in notes) == (2, True)
    assert not list(own_home.glob("downloads/*"))
    assert fetched("kirk-xlnet")[0] == 0
    assert open_dataset("kirk-xlnet").values["gender"] == ["woman", "man"]


@pytest.mark.parametrize("example", ["selection", "scoring"])
def test_the_laws_worked_examples(shared, imported, example):
    dataset = imported(path := shared / f"data/public/ll144/example-{example}.csv", "hiring")
    printed, ours = (
        pd.read_csv(path, dtype=str).fillna(""),
        run_view(dataset, "impact-ratios").table.set_index("category"),
    )
    assert len(printed) == len(ours) == 23
    for row in printed.itertuples():
        category = f"{row.race} {SEXES.get(row.sex, '')}".strip()
        assert ours["estimate"][category] == pytest.approx(
            float(row.impact_ratio), abs=0.50001 * 10 ** -len(row.impact_ratio.partition(".")[2])
        )
    assert ours["below_four_fifths"].sum() == {"selection": 1, "scoring": 14}[example]
    if example == "selection":
        assert sorted(ours["n"][ours["under_two_percent"]]) == [17, 24, 32, 41]
        assert run_view(dataset, "impact-ratios", options={"small": "exclude"}).table["estimate"].isna().sum() == 4
    check_everything(dataset, Selection())


def test_exactly_four_fifths_is_not_below():
    compared = impact_ratios(np.array([5, 4, 3]), np.full(3, 25), np.full(3, 25.0))
    assert compared.columns["below_four_fifths"].tolist() == [False, False, True]


def test_a_ratios_interval_allows_for_the_top_being_picked():
    n, rng = np.full(8, 100), np.random.default_rng(0)
    highs = [impact_ratios(rng.binomial(n, 0.3), n, n.astype(float)).columns["high"] for _ in range(200)]
    assert (np.array(highs) == 1).mean() > 0.97


def test_effects_agree_with_statsmodels_when_names_are_not_known(imported, tmp_path):
    rows = (
        simulations.hiring(tmp_path, 1, 0.3)
        .query("SELECT dossier, gender, race, score FROM ratings JOIN responses USING (id)")
        .sample(frac=0.8, random_state=0)
    )
    fit = smf.ols("score ~ gender + race + dossier", rows).fit(
        cov_type="cluster", cov_kwds={"groups": pd.factorize(rows["dossier"])[0]}, use_t=True
    )
    ours = run_view(imported(rows, "hiring"), "effects").table.set_index("group").loc["woman"]
    assert ours[["estimate", "low", "high"]].tolist() == pytest.approx(
        [fit.params["gender[T.woman]"], *fit.conf_int().loc["gender[T.woman]"]]
    )
