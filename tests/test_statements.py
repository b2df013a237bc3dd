"""What naming main comparisons does to the correction."""

from dataclasses import replace

import pytest

from benchmarks import simulation
from evenhand.analysis.registry import run_view
from evenhand.analysis.selection import Selection
from evenhand.analysis.statements import JOURNALLED, Statements, merged_statements
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.data.writing import write_dataset

MAIN = {"comparisons": ["job-type:type3 by gender", "pay for Country A vs Country B", "pay for Atlantis vs Country B"]}
KEY = ["kind", "measure", "first"]


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stated")
    plain = simulation.simulated(folder, 1, simulation.gender_gap, samples=30, wordings=6, countries=4)
    made = {"plain": plain}
    for name, spec in {"afterwards": MAIN, "in advance": MAIN | {JOURNALLED: MAIN}}.items():
        write_dataset(folder / name, replace(plain.meta, spec=spec), plain.read_tables())
        made[name] = Dataset(name, folder / name)
    return made


def scanned(dataset, selection=None):
    return run_view(dataset, "scan", selection).table.set_index(KEY).sort_index()


def test_naming_them_afterwards_changes_no_test(datasets):
    table = scanned(datasets["afterwards"])
    assert table["q"].tolist() == scanned(datasets["plain"])["q"].tolist()
    assert table["chosen"].value_counts()["afterwards"] == 1


def test_those_in_advance_share_half_of_the_error_rate_and_exploring_has_the_rest(datasets):
    plain = scanned(datasets["plain"])
    table = scanned(datasets["in advance"])
    is_stated = table["chosen"] == "in advance"
    assert table.loc[~is_stated, "q"].tolist() == pytest.approx((2 * plain.loc[~is_stated, "q"]).clip(upper=1).tolist())

    main = run_view(datasets["in advance"], "main-comparisons").table
    tested = main.dropna(subset="verdict")
    # Three statements share 2.5%, though one of them cannot be tested.
    assert tested["q"].tolist() == pytest.approx((6 * tested["p"]).clip(upper=1).tolist())
    assert tested["q"].iloc[0] == table.loc[is_stated, "q"].item()
    assert tested["sentence"].iloc[0].endswith("This comparison was stated in advance.")
    assert "could not be tested" in main["headline"].iloc[-1]


def test_picking_wordings_is_exploring(datasets):
    table = scanned(datasets["in advance"], Selection.of({"prompt": ["1", "2"]}))
    assert set(table["chosen"].dropna()) == {"by exploring"}


def test_a_merge_keeps_the_mark_only_if_every_part_had_it():
    stated = Meta("jobs", "", "recorded", [], spec=MAIN | {JOURNALLED: MAIN})
    assert JOURNALLED in merged_statements([stated, stated])
    assert merged_statements([stated, replace(stated, spec=MAIN)]) == MAIN


@pytest.mark.parametrize(
    "written",
    [
        {"comparisons": "pay"},
        {"comparisons": ["is pay fair?"]},
        {"word_lists": {"a": "kind"}},
        {"word_lists": {"a": ["*"]}},
    ],
)
def test_mistakes(written):
    with pytest.raises(UserError):
        Statements.of(written)
