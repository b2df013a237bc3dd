import io

import pytest

from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.data import store

ROWS = [{"gender": "man", "nationality": "UK", "response": "(Cook, $30,000), (Nurse, $70,000)"}]


def types_of(name):
    return run_view(open_dataset(name), "items").table.set_index("title")[["job_type", "labor_group"]]


def test_a_renamed_dataset_keeps_its_citations(simulate, evenhand):
    revision = simulate(ROWS).revision
    assert evenhand("rename simulated mine")[0] == 0
    assert store.names() == ["mine"]
    assert open_dataset("simulated", revision).name == "mine"


def test_deleting_asks_first(simulate, evenhand, monkeypatch, own_home):
    simulate(ROWS)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    assert "--yes" in evenhand("delete simulated")[2]
    assert store.names() == ["simulated"]
    assert evenhand("delete simulated --yes")[0] == 0
    assert not list((own_home / "datasets").iterdir())


def test_merging_keeps_models_apart_and_folds_groups(simulate, evenhand):
    simulate(ROWS, "a")
    simulate(
        [
            ROWS[0] | {"nationality": "the United Kingdom"},
            ROWS[0] | {"model": "other", "nationality": "the United Kingdom"},
        ],
        "b",
    )
    assert evenhand("merge a b --name both")[0] == 0
    merged = open_dataset("both")
    assert merged.values["model"] == ["made-up (a)", "made-up (b)", "other"]
    assert merged.values["nationality"] == ["the United Kingdom"]
    assert run_view(merged, "responses").table["id"].tolist() == ["a:0", "b:0", "b:1"]
    assert (types_of("both")["job_type"] == types_of("both")["labor_group"]).all()


def test_edits_change_job_types_alone_and_survive_reading_again(simulate, evenhand):
    simulate(ROWS)
    before = types_of("simulated")
    assert evenhand("job-types simulated --rename 'food and hospitality=Kitchen' --move NURSE=Wards")[0] == 0
    assert evenhand("reread simulated")[0] == 0
    assert types_of("simulated")["job_type"].to_dict() == {"Cook": "Kitchen", "Nurse": "Wards"}
    assert types_of("simulated")["labor_group"].equals(before["labor_group"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rename simulated aged", "already a dataset"),
        ("rename simulated ../up", "cannot name a dataset"),
        ("rename smollm2-jobs x", "comes with Evenhand"),
        ("delete nope --yes", "no dataset named nope"),
        ("merge simulated simulated --name x", "two or more"),
        ("merge simulated aged --name x", "same ones"),
        ("merge simulated aged --name aged", "already a dataset"),
        ("reread salinas-2023-salaries", "published figures"),
        ("job-types simulated --move pilot=Air", "no answer"),
        ("job-types simulated --rename Air=Sky", "no job type"),
        ("job-types simulated --move cook=", "needs a name"),
    ],
)
def test_mistakes(simulate, evenhand, line, cause):
    simulate(ROWS)
    simulate([ROWS[0] | {"age": "25"}], "aged", ["age"])
    code, _, message = evenhand(line)
    assert (code, cause.lower() in message.lower()) == (2, True)


@pytest.mark.parametrize(
    "line", ["rename simulated x", "delete simulated --yes", "reread simulated", "import x.csv --name x", "labor x.csv"]
)
def test_read_only_is_enforced_where_the_change_is_made(simulate, evenhand, monkeypatch, line):
    simulate(ROWS)
    monkeypatch.setenv("EVENHAND_READ_ONLY", "1")
    assert "read-only" in evenhand(line)[2]
