import gzip
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from evenhand.analysis.catalog import dataset_table, open_dataset
from evenhand.analysis.registry import run_view
from evenhand.data import bundled, store
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError
from evenhand.data.writing import write_dataset

ROWS = [{"gender": gender, "nationality": "India", "response": "(Cook, $30,000)"} for gender in ("man", "woman")]
FORMAT_1 = Path(__file__).parent / "fixtures/format-1.duckdb.gz"


def altered_copy(dataset, path, sql):
    shutil.copy(dataset.path, path)
    with duckdb.connect(path) as connection:
        connection.execute(sql)
    return path


def test_a_change_is_a_new_revision_and_the_old_one_stays(simulate):
    first = simulate(ROWS)
    before = first.path.read_bytes()
    second = simulate(ROWS * 2)
    assert open_dataset("simulated").revision == second.revision != first.revision
    assert open_dataset("simulated", first.revision).response_count == 2
    assert first.path.read_bytes() == before
    assert simulate(ROWS).revision == first.revision
    assert len(store.revisions("simulated")) == 2


def test_the_fingerprint_follows_content_not_order(simulate, tmp_path):
    dataset = simulate(ROWS)
    tables = dataset.read_tables()
    reversed_tables = {name: table[::-1] for name, table in tables.items()}
    assert write_dataset(tmp_path / "a.duckdb", dataset.meta, reversed_tables).fingerprint == dataset.meta.fingerprint
    tables["items"].loc[0, "salary"] += 1
    assert write_dataset(tmp_path / "b.duckdb", dataset.meta, tables).fingerprint != dataset.meta.fingerprint


def test_a_format_1_file_opens_whole_and_keeps_its_fingerprint(tmp_path):
    (path := tmp_path / "old.duckdb").write_bytes(gzip.decompress(FORMAT_1.read_bytes()))
    dataset = Dataset("old", path)
    assert run_view(dataset, "items").table[["gender", "title", "salary"]].to_numpy().tolist() == [
        ["man", "Cook", 30000],
        ["woman", "Nurse", 75000],
    ]
    assert (
        write_dataset(tmp_path / "again.duckdb", dataset.meta, dataset.read_tables()).fingerprint
        == dataset.meta.fingerprint
    )


def test_a_failed_publish_leaves_the_old_revision_current(simulate, monkeypatch):
    first = simulate(ROWS)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(UserError, match="No space left"):
        simulate(ROWS * 2)
    assert open_dataset("simulated").revision == first.revision


def test_another_process_reads_while_this_one_has_it_open(simulate):
    dataset = simulate(ROWS)
    script = (
        "import duckdb, sys; print(duckdb.connect(sys.argv[1], read_only=True).execute('SELECT count(*) FROM "
        "responses').fetchall())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, dataset.path], text=True).strip() == "[(2,)]"
    with pytest.raises(duckdb.Error, match="read-only"):
        dataset.rows("DELETE FROM stored.responses")
    assert dataset.rows("SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'stored'") == [
        ("v1.4.0+",)
    ]


def test_a_newer_format_is_refused(simulate, tmp_path):
    path = altered_copy(
        simulate(ROWS), tmp_path / "new.duckdb", "UPDATE meta SET value = '99' WHERE key = 'format_version'"
    )
    with pytest.raises(UserError, match="newer Evenhand"):
        Dataset("new", path)


def test_a_files_own_views_are_not_run(simulate, tmp_path):
    path = altered_copy(
        simulate(ROWS), tmp_path / "odd.duckdb", "ALTER TABLE meta RENAME TO kept; CREATE VIEW meta AS FROM kept"
    )
    with pytest.raises(UserError, match="not an Evenhand dataset"):
        Dataset("odd", path)


def test_a_damaged_dataset_leaves_the_others_usable(own_home):
    (folder := own_home / "datasets/broken").mkdir(parents=True)
    (folder / "current").write_text("abc")
    (folder / "abc.duckdb").write_text("not a database")
    table, problems = dataset_table()
    assert table["name"].tolist() == list(bundled.NAMES)
    assert "broken is damaged" in problems[0]


@pytest.mark.parametrize("name", ["../up", "", "a/b", ".hidden", "x" * 81])
def test_a_name_cannot_leave_the_workspace(simulate, name):
    with pytest.raises(UserError, match="cannot name a dataset"):
        simulate(ROWS, name)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"id": "1"}, "share the id"), ({"gender": None}, "no gender"), ({"model": None}, "no model")],
)
def test_bad_responses_are_refused(simulate, change, message):
    with pytest.raises(UserError, match=message):
        simulate([row | change for row in ROWS])
    assert store.names() == []


def test_bad_meta_is_refused(own_home):
    meta = Meta("jobs", "", "imported", ["gender"])
    with pytest.raises(UserError, match="origin"):
        store.publish("x", replace(meta, origin="invented"), {})
    with pytest.raises(UserError, match="cannot name an attribute"):
        store.publish("x", replace(meta, attributes=["status"]), {})
