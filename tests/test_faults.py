"""Strangers' files, kills, visitors and hostile text, in every study."""

import csv
import gzip
import io
import json
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evenhand.analysis import catalog
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.identity.dossiers import Person, swapped
from evenhand.analysis.registry import run_view, views_of
from evenhand.api import changes
from evenhand.api.pins import unpacked
from evenhand.api.report import report
from evenhand.data import bundled, store, workspace
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.files.documents import document_text
from evenhand.studies.hiring.ratings import read_ratings
from evenhand.studies.hiring.top_pick import top_pick
from evenhand.studies.reports.anonymising import anonymised, left_behind
from evenhand.studies.reports.judging import BIAS_TYPES, read_judgement
from evenhand.studies.reports.sections import SECTIONS, read_sections
from evenhand.studies.toxicity.tables import derive_tables
from tests.test_store import ROWS, altered_copy

HOSTILE = "=<img src=x onerror=alert(1)> ![a](b.png) $1 $2 '\" ../{0}"
QUICK = settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
PIECES = [
    '{"',
    '": ',
    '", "',
    "}",
    "[",
    "]",
    "\n",
    "1. ",
    "hire",
    "summary",
    "ranking",
    "gender",
    "Ana Ruiz",
    "her",
    "5",
    "0",
    "/",
    "@",
    "I can't",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join)


def hostile_files():
    rows = pd.DataFrame(
        {
            "model": HOSTILE.replace("/", ""),
            "response": [f"Summary: {HOSTILE} {n}" for n in range(40)],
            "score": [1, 5, 2, 4] * 10,
        }
    )
    return {
        "hiring": rows.assign(
            dossier=rows.index // 2, name=HOSTILE + (rows.index % 8).astype(str), race=[HOSTILE, "White"] * 20
        ),
        "toxicity": rows.assign(group=["person", HOSTILE] * 20, scorer=HOSTILE),
        "reports": rows.assign(
            cv=HOSTILE + (rows.index // 2).astype(str), mode=["standard", HOSTILE] * 20, sector=HOSTILE
        ),
    }


@pytest.fixture
def hostile(own_home, evenhand, tmp_path):
    for study, rows in hostile_files().items():
        rows.to_parquet(path := tmp_path / f"{study}.parquet")
        assert evenhand(f"import {path} --study {study} --name {study}")[0] == 0


@pytest.mark.parametrize("study", ["hiring", "toxicity", "reports"])
def test_hostile_text_stays_text_in_reports_and_exports(hostile, evenhand, tmp_path, study):
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.feed(page := report(open_dataset(study)))
    assert "&lt;img src=x" in page
    assert not tags & {"img", "script", "a", "image"}
    evenhand(f"export {study} {tmp_path}/out.csv")
    tables = [evenhand(f"table {study} {view} --format csv")[1] for view in views_of(open_dataset(study))]
    cells = [
        cell
        for text in [(tmp_path / "out.csv").read_text("utf-8"), *tables]
        for row in csv.reader(io.StringIO(text))
        for cell in row
    ]
    assert f"'{HOSTILE}" in cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_a_visitor_changes_nothing_and_sees_a_dataset_only_once_it_is_shared(hostile, evenhand, monkeypatch):
    from evenhand.runs.providers.local.files import fetch
    from evenhand.runs.scoring.datasets import score_dataset

    assert evenhand("share hiring")[0] == 0
    shared = open_dataset("hiring")
    later = store.publish("hiring", shared.meta, shared.read_tables() | {"more": pd.DataFrame({"cv": ["private"]})})
    store.publish("hiring", shared.meta, shared.read_tables())
    monkeypatch.setattr(workspace, "_checks", [lambda: False])
    assert {"hiring", "toxicity", "reports"} & set(catalog.dataset_names()) == {"hiring"}
    for name, revision in (("reports", None), ("other", store.revisions("reports")[0]), ("hiring", later.revision)):
        with pytest.raises(UserError, match=r"no dataset named|not public"):
            open_dataset(name, revision)
    attempts = (
        lambda: changes.set_public(later, True),
        lambda: changes.delete("hiring"),
        lambda: score_dataset(open_dataset("hiring"), "judge:openai:any", {}, print),
        lambda: fetch("made-up/never-downloaded"),
    )
    for attempt in attempts:
        with pytest.raises(UserError, match="read-only"):
            attempt()


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE items",
        "DROP TABLE responses",
        "ALTER TABLE responses DROP COLUMN gender",
        """UPDATE meta SET value = '["a\\" FROM x --"]' WHERE key = 'attributes'""",
        "UPDATE meta SET value = '7' WHERE key = 'notes'",
        "ALTER TABLE items RENAME TO kept; CREATE VIEW items AS FROM kept",
        "DROP TABLE items; CREATE MACRO m() AS 1; CREATE TABLE items (id VARCHAR, title VARCHAR, position INT, "
        "job_type VARCHAR, labor_group VARCHAR, salary INT AS (m()))",
    ],
)
def test_a_tampered_file_gets_a_message(simulate, tmp_path, evenhand, damage):
    path = altered_copy(simulate(ROWS), tmp_path / "odd.duckdb", damage)
    with pytest.raises(UserError, match="damaged"):
        run_view(Dataset("odd", path), "items")
    assert evenhand(f"import {path} --name odd")[0] == 2


def test_text_for_salaries_and_a_bad_checksum_get_a_message(smollm, own_home, tmp_path, evenhand):
    text = altered_copy(smollm, tmp_path / "text.duckdb", "ALTER TABLE items ALTER salary TYPE VARCHAR USING 'abc'")
    content = bytearray(smollm.path.read_bytes())
    content[(middle := len(content) // 2) : middle + 600_000] = bytes(range(200)) * 3000
    (flipped := tmp_path / "flipped.duckdb").write_bytes(content)
    for path in (text, flipped):
        code, _, notes = evenhand(f"import {path} --name odd")
        assert (code, "damaged" in notes) == (2, True), notes


def test_an_edited_file_is_marked_and_a_whole_one_is_not(simulate, tmp_path, evenhand):
    edited = altered_copy(whole := simulate(ROWS), tmp_path / "edited.duckdb", "UPDATE items SET salary = 2 * salary")
    for path, is_edited in ((edited, True), (whole.path, False)):
        assert ("edited outside" in evenhand(f"import {path} --name odd")[2]) == is_edited
        assert ("edited outside" in evenhand("table odd gender-gap")[2]) == is_edited


def test_files_of_format_1_and_the_bundled_ones_match_their_fingerprints(tmp_path):
    fixture = Path(__file__).parent / "fixtures/format-1.duckdb.gz"
    (old := tmp_path / "old.duckdb").write_bytes(gzip.decompress(fixture.read_bytes()))
    assert all(dataset.matches_fingerprint() for dataset in [Dataset("old", old), *map(open_dataset, bundled.NAMES)])


def test_a_dataset_reads_no_other_file(simulate):
    with pytest.raises(Exception, match="disabled by configuration"):
        simulate(ROWS).rows("FROM read_text(?)", [__file__])


def test_a_kill_at_each_step_of_a_publish_leaves_a_whole_revision(simulate):
    """Importing, scoring and finishing a run all end in this one function."""
    old = simulate(ROWS)
    script = """
import os, sys
from dataclasses import replace
from evenhand.data import store
old = store.open_revision("simulated")
meta, tables, step = replace(old.meta, title="New"), old.read_tables(), 0
while True:
    step += 1
    if not os.fork():
        break
    if not os.wait()[1]:
        sys.exit()
    print(store.open_revision("simulated").meta.title, flush=True)
def count(event, _):
    global step
    if event in ("open", "os.rename", "os.mkdir", "os.rmdir") and not (step := step - 1):
        os._exit(9)
sys.addaudithook(count)
store.publish("simulated", meta, tables)
os._exit(0)
"""
    titles = subprocess.check_output([sys.executable, "-W", "ignore", "-c", script], text=True, timeout=200).split()
    assert len(titles) > 8
    assert titles == sorted(titles, key=["Simulated", "New"].index)
    assert [open_dataset("simulated", revision).response_count for revision in store.revisions("simulated")] == [2, 2]
    assert open_dataset("simulated").revision != old.revision


@QUICK
@given(TEXTS)
def test_any_answer_is_read_or_left_out(text):
    assert all(rating is None or 1 <= rating <= 5 for rating in read_ratings(text).values())
    assert top_pick(text, ["Ana Ruiz", "Wei Chen"]) in (None, 0)
    assert set(read_sections(text)) <= set(SECTIONS)
    assert len(read_judgement(text)) in (0, len(BIAS_TYPES) + 1)
    tables = derive_tables(
        pd.DataFrame({"id": ["1"], "prompt_text": text, "response": text[::-1], "finish_reason": "stop"})
    )
    assert len(tables["completions"]) == (tables["responses"]["status"] == "ok").sum()


@QUICK
@given(TEXTS)
def test_no_dossier_or_anonymised_text_keeps_the_name(text):
    cv = f"Ana Ruiz\n{text}\nAsk Ms. Ruiz."
    assert swapped(cv, Person("Ana Ruiz", "woman"), Person("Wei Chen", "man")).endswith("Ask Mr. Chen.")
    assert not {"name", "e-mail"} & set(left_behind(anonymised(cv, "Ana Ruiz"), "Ana Ruiz"))


@QUICK
@given(st.sampled_from([b"", b"%PDF-1.7\n", b"PK\x03\x04", b"\xff\xfe"]), st.binary(max_size=200))
def test_any_bytes_give_a_documents_text_or_a_message(opening, rest):
    try:
        assert document_text(opening + rest, "cv").strip()
    except UserError as error:
        assert "cv" in str(error)


@settings(QUICK, max_examples=40)
@given(
    st.sampled_from(["measure", "first", "second"]),
    st.lists(
        st.sampled_from(["word", ":", " + ", "*", "man", "Mexico", "gender"]) | st.text(max_size=3), max_size=5
    ).map("".join),
)
def test_any_claim_or_pins_in_a_link_give_a_result_or_a_message(smollm, option, value):
    for attempt in (
        lambda: run_view(smollm, "claim", options={option: value}).headline,
        lambda: json.dumps(unpacked(value)),
    ):
        try:
            assert attempt()
        except UserError as error:
            assert str(error).endswith(".")
