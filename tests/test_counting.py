"""The coded arrays against pandas, cut into many blocks as a large dataset is; and the caches that viewers share."""

import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pytest

from evenhand.analysis import coded, counts
from evenhand.analysis.parallel import once_at_a_time
from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.data.dataset import Dataset, write_dataset
from evenhand.data.errors import UserError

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


@pytest.fixture(params=[True, False], ids=["by title", "by query"])
def source(request, monkeypatch):
    monkeypatch.setattr(coded, "_BLOCK", 997)
    return counts.Source(JOBS, by_title=request.param)


@pytest.fixture
def jobs(dataset):
    answers = dataset.query("FROM responses WHERE status IN ('ok', 'cut')")
    for column, values in CHOSEN.filters:
        answers = answers[answers[column].isin(values)]
    return dataset.query(JOBS).merge(answers)


def test_blocks_hold_everything_and_split_no_answer(dataset, source):
    things, _ = coded.things_and_measures(dataset, source)
    parts = [things.answer[block] for block in things.blocks()]
    assert len(parts) > 30
    assert sum(map(len, parts)) == dataset.rows("SELECT count(*) FROM items")[0][0]
    assert sum(len(set(part)) for part in parts) == len(set(things.answer))


def test_uses_and_answers_are_those_of_pandas(dataset, source, jobs):
    found = counts.uses(dataset, CHOSEN, source, BY).set_index([*BY, "measure"])
    expected = jobs.groupby([*BY, "measure"])["id"].agg(count="size", answers="nunique")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_medians_are_those_of_pandas(dataset, source, jobs):
    found = counts.medians(dataset, CHOSEN, source, BY).set_index([*BY, "measure"])
    paid = jobs.dropna(subset="amount").groupby([*BY, "measure"])
    expected = paid.agg(n=("id", "nunique"), amounts=("amount", "size"), estimate=("amount", "median"))
    pd.testing.assert_frame_equal(found[list(expected)], expected, check_dtype=False)
    assert counts.share_at_least(dataset, CHOSEN, source, 60_000) == (jobs["amount"].dropna() >= 60_000).mean()


def test_the_histogram_counts_each_answers_own_median(dataset, source, jobs):
    keys = [*BY, "measure", "amount"]
    found = counts.histogram(dataset, CHOSEN, source).groupby(keys)["n"].sum()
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


def test_viewers_who_want_the_same_thing_share_the_work():
    asked, together = [], threading.Barrier(6)

    @once_at_a_time(4)
    def square(number):
        asked.append(number)
        time.sleep(0.05)
        return number**2

    def ask(number):
        together.wait()
        return square(number)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(ask, [2, 3] * 3)) == [4, 9] * 3
    assert sorted(asked) == [2, 3]
