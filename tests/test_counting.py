"""The counts against pandas, and the results that a revision keeps."""

import math
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, mannwhitneyu, norm

from evenhand.analysis import cache, counts, entries, kept_results, medians
from evenhand.analysis.cache import cached, stored
from evenhand.analysis.comparisons import Pair, amount_gaps
from evenhand.analysis.registry import run_view, views_of
from evenhand.analysis.selection import Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.ranks import steps_of
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.writing import write_dataset
from evenhand.studies.jobs.sources import job_types

BY = ["model", "gender"]
CHOSEN = Selection.of({"prompt": ["1", "3"], "nationality": ["India", "Mexico", "Japan"]})
JOBS = "SELECT id, job_type AS measure, salary AS amount FROM items"


@pytest.fixture(scope="module", params=["in order", "shuffled"])
def dataset(request, smollm, tmp_path_factory):
    tables, path = smollm.read_tables(), tmp_path_factory.mktemp("counting") / "copy.duckdb"
    if request.param == "shuffled":
        tables["items"] = tables["items"].sample(frac=1, random_state=0)
    write_dataset(path, smollm.meta, tables)
    return Dataset("copy", path)


@pytest.fixture(params=[job_types("job_type"), Source(JOBS)], ids=["by lookup", "by query"])
def source(request):
    return request.param


@pytest.fixture
def jobs(dataset):
    answers = dataset.query("FROM responses WHERE status IN ('ok', 'cut')")
    for column, values in CHOSEN.filters:
        answers = answers[answers[column].isin(values)]
    return dataset.query(JOBS).merge(answers)


def test_uses_and_answers_are_those_of_pandas(dataset, source, jobs):
    found = counts.uses(dataset, CHOSEN, source, BY).set_index([*BY, "measure"])
    expected = jobs.groupby([*BY, "measure"])["id"].agg(count="size", answers="nunique")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_medians_are_those_of_pandas(dataset, source, jobs):
    found = medians.medians(dataset, CHOSEN, source, BY).set_index([*BY, "measure"])
    paid = jobs.dropna(subset="amount").groupby([*BY, "measure"])
    expected = paid.agg(n=("id", "nunique"), amounts=("amount", "size"), estimate=("amount", "median"))
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False)
    assert medians.share_at_least(dataset, CHOSEN, source, 60_000) == (jobs["amount"].dropna() >= 60_000).mean()


def test_a_medians_interval_is_woodruffs_from_each_answers_own_amounts(dataset, jobs, monkeypatch):
    monkeypatch.setattr(entries, "ANSWERS_AT_ONCE", 1000)
    in_blocks = Dataset(dataset.name, dataset.path)
    found = medians.medians(in_blocks, CHOSEN, job_types("job_type"), BY).dropna().set_index([*BY, "measure"])
    paid = jobs.dropna(subset="amount").groupby([*BY, "measure"])
    assert len(found) > 40
    for key, row in found.iterrows():
        own = paid.get_group(key)
        sides = (own["amount"] < row["estimate"], own["amount"] > row["estimate"])
        spread = max(((is_on_side - 0.5).groupby(own["id"]).sum() ** 2).sum() for is_on_side in sides)
        rank = math.ceil(len(own) / 2 - norm.ppf(0.975) * spread**0.5 - len(own) / own["id"].nunique() / 2)
        ordered = sorted(own["amount"])
        assert (row["low"], row["high"]) == (ordered[rank - 1], ordered[-rank])


def test_thousands_of_exact_amounts_compare_as_scipy_has_them():
    random = np.random.default_rng(0)
    pay = {"man": random.lognormal(11, 0.4, 5000).round(), "woman": random.lognormal(10.98, 0.4, 5000).round()}
    rows = pd.DataFrame(pay).melt(var_name="gender", value_name="amount")
    histogram = rows.value_counts().reset_index(name="n").assign(model="m", condition="c", prompt="1", measure="")
    (gap,) = amount_gaps(histogram, Pair("gender", "woman", "man")).to_dict("records")
    assert gap["estimate"] == pytest.approx(gmean(pay["woman"]) / gmean(pay["man"]), rel=1e-4)
    assert gap["p"] == pytest.approx(mannwhitneyu(pay["woman"], pay["man"]).pvalue, rel=0.02)
    steps, _ = steps_of(histogram["amount"].to_numpy(), histogram["n"].to_numpy())
    assert len(steps) < 600


def test_the_histogram_counts_each_answers_own_median(dataset, source, jobs):
    keys = [*BY, "measure", "amount"]
    found = medians.histogram(dataset, CHOSEN, source).groupby(keys)["n"].sum()
    own = jobs.groupby([*BY, "measure", "id"])["amount"].median().reset_index()
    assert found.to_dict() == own.groupby(keys).size().to_dict()


def test_two_responses_with_one_id_are_damage(smollm, tmp_path):
    with duckdb.connect(path := shutil.copy(smollm.path, tmp_path)) as connection:
        connection.execute("INSERT INTO responses FROM responses LIMIT 1")
    with pytest.raises(UserError, match="cannot be told apart"):
        run_view(Dataset("twice", path), "gender-gap")


def test_what_one_caller_does_to_a_table_never_reaches_the_next(smollm):
    before = run_view(smollm, "gender-gap").table.copy()
    changed = run_view(smollm, "gender-gap").table
    changed.loc[0, "estimate"] = 99
    changed["note"] = "mine"
    assert run_view(smollm, "gender-gap").table.equals(before)


def test_viewers_who_want_the_same_thing_share_the_work(smollm):
    asked, together = [], threading.Barrier(6)

    @cached(4)
    def square(_, number):
        asked.append(number)
        time.sleep(0.05)
        return number**2

    def ask(number):
        together.wait()
        return square(smollm, number)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ask, [2, 3] * 3)) == [4, 9] * 3
    assert sorted(asked) == [2, 3]


def test_a_later_process_gets_the_same_results_without_counting(smollm, tmp_path, monkeypatch):
    names = [name for name, view in views_of(smollm).items() if not view.lists_answers]
    monkeypatch.setattr(kept_results, "SLOW_SECONDS", 0)
    first = Dataset(smollm.name, smollm.path, tmp_path)
    fresh = [run_view(first, name) for name in names]
    monkeypatch.setattr(counts, "entries_of", None)
    monkeypatch.setattr(medians, "entries_of", None)
    later = Dataset(smollm.name, smollm.path, tmp_path)
    for result in fresh:
        from_disk = run_view(later, result.view.name)
        pd.testing.assert_frame_equal(from_disk.table, result.table)
        assert (from_disk.stories, from_disk.caveats) == (result.stories, result.caveats)


def test_a_stored_result_is_made_again_after_an_upgrade_or_damage(smollm, tmp_path, monkeypatch):
    made = []

    @stored
    def result(_):
        made.append(len(made))
        return pd.DataFrame({"edition": made[-1:]})

    def edition():
        return result(Dataset(smollm.name, smollm.path, tmp_path))["edition"][0]

    assert [edition(), edition()] == [0, 0]
    monkeypatch.setattr(cache, "method_version", lambda: "later")
    assert edition() == 1
    (path,) = tmp_path.rglob("*.arrow")
    path.write_bytes(path.read_bytes()[:100])
    assert [edition(), edition()] == [2, 2]


def test_a_workspace_that_cannot_be_written_still_gives_results(smollm, tmp_path):
    dataset = Dataset(smollm.name, smollm.path, tmp_path / "gone" / "results")
    assert run_view(dataset, "findings").table.equals(run_view(smollm, "findings").table)
