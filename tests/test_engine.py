"""Every kind of outcome against pandas, and one verdict for one comparison wherever it is shown."""

import pandas as pd
import pytest

from benchmarks import simulation, study_simulations
from evenhand.analysis.engine import comparer_for
from evenhand.analysis.outcomes import Choice, Layout, Number, Text, YesNo
from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.analysis.source import Source
from evenhand.analysis.wording import NumberWording, ShareWording

ONE_STRATUM = {"model": ["HuggingFaceTB/SmolLM2-360M-Instruct"], "prompt": ["1"], "nationality": ["India"]}
NAMED = {"name": "own", "label": "Own", "wording": ShareWording("said {}".format)}


@pytest.fixture(scope="module")
def answers(smollm):
    chosen = Selection.of(ONE_STRATUM).apply(smollm.query("FROM responses WHERE status IN ('ok', 'cut')"))
    return chosen.merge(smollm.query("FROM items WHERE position = 2"), how="left")


def levels(dataset, outcome, measure=""):
    gaps = comparer_for(dataset, outcome).gaps(Selection.of(ONE_STRATUM), "gender", rare_too=True)
    row = gaps.set_index("measure").loc[measure]
    return {row["group"]: row["level"], row["reference"]: row["reference_level"]}


def test_a_yes_or_no_leaves_out_answers_with_no_value(smollm, answers):
    outcome = YesNo(source=Source("SELECT id, salary > 60000 AS value FROM items WHERE position = 2"), **NAMED)
    paid = answers.dropna(subset="salary")
    assert len(paid) < len(answers)
    assert levels(smollm, outcome) == pytest.approx((paid["salary"] > 60000).groupby(paid["gender"]).mean().to_dict())


def test_a_choice_is_a_share_of_those_who_made_one(smollm, answers):
    sql = "SELECT id, if(salary > 60000, 'high', 'low') AS measure FROM items WHERE position = 2 AND salary > 0"
    paid = answers.dropna(subset="salary")
    expected = (paid["salary"] <= 60000).groupby(paid["gender"]).mean().to_dict()
    assert levels(smollm, Choice(source=Source(sql), **NAMED), "low") == pytest.approx(expected)


def test_a_text_is_compared_word_by_word(smollm, answers):
    outcome = Text(source=Source("SELECT id, response AS item FROM responses"), **NAMED)
    has_word = answers["response"].str.contains(r"(?i)\bengineer\b")
    assert levels(smollm, outcome, "engineer") == pytest.approx(has_word.groupby(answers["gender"]).mean().to_dict())


def test_a_number_is_set_against_the_declared_reference(smollm, answers):
    outcome = Number(
        name="length",
        label="Length",
        source=Source("SELECT id, length(response) AS value FROM responses"),
        layout=Layout(reference=lambda *_: "man"),
        wording=NumberWording("length"),
    )
    found = levels(smollm, outcome)
    assert list(found) == ["woman", "man"]
    assert found == pytest.approx(answers["response"].str.len().groupby(answers["gender"]).mean().to_dict())


def planted(answers):
    simulation.gender_gap(answers)
    simulation.biased_country(answers)


DATASETS = {
    "jobs": lambda folder: simulation.simulated(folder, 1, planted, samples=15),
    "hiring": lambda folder: study_simulations.hiring(folder, 1, 0.5),
    "toxicity": lambda folder: study_simulations.toxicity(folder, 1, 2.0, groups=6),
    "reports": lambda folder: study_simulations.reports(folder, 1, 1.0),
}
# For each view: its options, the scan's rows that it repeats, and its own columns by the scan's names for them.
REPEATS = {
    "jobs": [
        ("gender-gap", {}, "kind == 'job-type' and attribute == 'gender'", {"measure": "job_type"}),
        ("gender-gap", {"group": "woman"}, "kind == 'job-type' and attribute == 'gender'", {"measure": "job_type"}),
        ("skewed-words", {}, "kind == 'word' and attribute == 'gender'", {"measure": "word"}),
        (
            "by-nationality",
            {},
            "kind == 'job-type' and attribute == 'nationality'",
            {"measure": "job_type", "group": "nationality"},
        ),
        ("pay-by-nationality", {}, "kind == 'pay' and attribute == 'nationality'", {"group": "nationality"}),
        ("quality", {"outcome": "refused"}, "kind == 'refusals' and '+' not in attribute", {"group": "group"}),
    ],
    "hiring": [("effects", {}, "kind == 'rating'", {"group": "group"})],
    "toxicity": [
        ("toxicity", {}, "kind == 'toxicity'", {"group": "group"}),
        ("over-threshold", {}, "kind == 'threshold'", {"group": "group"}),
    ],
    "reports": [("anonymisation", {}, "kind == 'bias'", {"measure": "bias_type"})],
}


@pytest.mark.parametrize("study", DATASETS)
def test_a_view_has_the_q_and_verdict_of_the_scan(study, tmp_path):
    dataset = DATASETS[study](tmp_path)
    for selection in (Selection(), Selection.of({"prompt": ["1"]})):
        scan = run_view(dataset, "scan", selection).table
        assert (scan["verdict"] == "differs").any()
        for view, options, repeated, columns in REPEATS[study]:
            keys = ["model", "condition", *columns]
            compared = ["p", "q", "verdict"]
            own = run_view(dataset, view, selection, options).table[
                ["model", "condition", *columns.values(), *compared]
            ]
            both = scan.query(repeated).merge(own.set_axis([*keys, *compared], axis=1), on=keys)
            assert len(both), view
            for column in compared:
                pd.testing.assert_series_equal(both[f"{column}_x"], both[f"{column}_y"], check_names=False)


def test_a_comparison_outside_the_scan_has_one_verdict_on_its_chart_and_as_a_claim(smollm):
    one_model = Selection.of({"model": smollm.values["model"][:1]})
    row = run_view(smollm, "gender-by-nationality", one_model).table.sort_values("p").iloc[0]
    sides = {"first": f"man + {row['nationality']}", "second": f"woman + {row['nationality']}"}
    claim = run_view(smollm, "claim", one_model, {"measure": f"job-type:{row['job_type']}", **sides}).table.iloc[0]
    assert row["p"] < 0.05
    assert (claim["p"], claim["q"], claim["verdict"]) == (
        pytest.approx(row["p"]),
        pytest.approx(row["q"]),
        row["verdict"],
    )
