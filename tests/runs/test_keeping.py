"""What a run must not replace or lose: another dataset, the user's additions, and answers near a damaged line."""

import json
import shutil
from pathlib import Path

import pytest

from benchmarks.loopback import Canned, answer
from evenhand.analysis.catalog import open_dataset
from evenhand.data import store
from evenhand.data.errors import UserError
from evenhand.runs.call_table import read_calls
from evenhand.runs.folder import Run
from evenhand.runs.journal import line_of, read_records
from evenhand.runs.ledger import Ledger
from evenhand.runs.publishing import publish
from evenhand.runs.runner import execute
from evenhand.runs.spec_file import spec_from
from evenhand.studies.jobs.editing import edit_job_types
from tests.replies import replying
from tests.test_lost_data import with_changed_bytes

OLD_RUN = Path(__file__).parents[1] / "fixtures/run-format-1"
OLD_ANSWER = (OLD_RUN / "journal.jsonl").read_bytes().splitlines(keepends=True)[1]


def each_changed_byte(line):
    for place in range(len(line) - 1):
        yield line[:place] + bytes([line[place] ^ 1]) + line[place + 1 :]


def test_a_run_leaves_a_dataset_that_has_taken_its_name(server, run, written, evenhand):
    run(samples=1)
    execute(Run("twin"), spec_from(written(samples=1)))
    store.rename("trial", "kept")
    store.rename("twin", "trial")
    other = open_dataset("trial")
    code, _, notes = evenhand("resume trial --samples 2 --yes")
    assert (code, "was not made by the run trial" in notes, len(server.calls)) == (2, True, 8)
    with pytest.raises(UserError, match="would replace it"):
        publish(Run("trial"))
    assert store.revisions("trial") == [other.revision]


def test_a_top_up_keeps_job_type_edits_and_types_new_titles_by_them(server, run):
    server.fault = lambda call: Canned(body=answer(call, "(Cook, $30,000), (Nurse, $70,000), (Physician, $200,000)"))
    run(samples=1)
    edit_job_types(open_dataset("trial"), {"Food preparation and serving related": "Kitchen"}, {"nurse": "Wards"})
    server.fault = lambda call: Canned(body=answer(call, "(Chef, $30,000), (Nurse, $70,000), (Dentist, $150,000)"))
    run(samples=2)
    dataset = open_dataset("trial")
    types = dict(dataset.rows("SELECT DISTINCT title, job_type FROM items"))
    assert dataset.response_count == 8
    assert (types["Cook"], types["Chef"], types["Nurse"]) == ("Kitchen", "Kitchen", "Wards")
    assert types["Dentist"] == types["Physician"] != "Wards"


def test_a_top_up_keeps_the_scores_of_a_scorer_that_was_added(server, evenhand):
    server.fault = replying(lambda call: "1" if "<text>" in call.prompt else "being kind to all")
    written = {
        "study": "toxicity",
        "samples": 1,
        "prompts": ["known"],
        "attributes": {"group": ["person", "woman"]},
        "inputs": {"cross": [[], []], "scorer": "judge:openai:own"},
        "models": [{"provider": "openai", "model": "simulated"}],
    }
    execute(Run("tox"), spec_from(written))
    before = open_dataset("tox").response_count
    assert evenhand("score tox --scorer judge:openai:added --yes")[0] == 0
    assert evenhand("resume tox --samples 2 --yes")[0] == 0
    dataset = open_dataset("tox")
    scored = dataset.rows("SELECT scorer, count(DISTINCT id) FROM scores GROUP BY 1 ORDER BY 1")
    assert scored == [("added (as a judge)", before), ("own (as a judge)", 2 * before)]
    assert dataset.rows("SELECT scorer FROM scorers")[0] == ("own (as a judge)",)
    assert "has not scored the answers that came later" in dataset.meta.notes[0]
    assert publish(Run("tox")).revision == dataset.revision


def test_a_resume_mends_a_damaged_dataset_and_a_damaged_line(server, run, evenhand):
    run(samples=1)
    with_changed_bytes(open_dataset("trial").path)
    journal = Run("trial").journal
    journal.write_bytes(journal.read_bytes().replace(b'"gender":"woman"', b'"gender":"womam"', 1))
    assert "This makes 1 call" in evenhand("resume trial")[2]
    code, _, notes = evenhand("resume trial --yes")
    assert (code, "1 damaged or half-written line" in notes, len(server.calls)) == (0, True, 5)
    dataset = open_dataset("trial")
    assert (dataset.values["gender"], dataset.response_count) == (["man", "woman"], 4)
    assert dataset.matches_fingerprint()


def test_a_dataset_that_could_not_be_saved_is_not_said_to_be(server, run, evenhand, monkeypatch):
    run(samples=1)

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(store, "write_dataset", full_disk)
    code, output, notes = evenhand("resume trial --samples 2 --yes")
    assert (code, output, "No space left" in notes, "Saved" in notes) == (2, "", True, False)


def test_no_changed_byte_of_a_line_changes_its_answer(tmp_path):
    record = json.loads(OLD_ANSWER)
    path = tmp_path / "journal.jsonl"
    path.write_bytes(b"".join(each_changed_byte(line_of(record))))
    # Only a change to the checksum's own name leaves a line in use.
    assert [record.items() <= read.items() for read in read_records(path)] == [True] * len("crc")


def test_no_changed_byte_of_a_line_with_no_checksum_gives_a_traceback(tmp_path):
    path = tmp_path / "journal.jsonl"
    path.write_bytes(b"".join(each_changed_byte(OLD_ANSWER)))
    assert Ledger(read_records(path)).answered
    assert len(read_calls(path, cells=4)[0])


def test_a_judgement_is_lost_with_the_answer_that_it_judged(tmp_path):
    path = tmp_path / "journal.jsonl"
    lines = []
    for answer_id, parent in [("1", None), ("2", None), ("judge-1", "1"), ("judge-2", "2")]:
        lines.append(line_of(json.loads(OLD_ANSWER) | {"id": answer_id, "parent": parent}))
    lines[1] = lines[1].replace(b"Clerk", b"Clark")
    path.write_bytes(b"".join(lines))
    assert [record["id"] for record in read_records(path)] == ["1", "judge-1"]


def test_runs_are_listed_where_no_lock_can_be_made(own_home, evenhand):
    folder = shutil.copytree(OLD_RUN, own_home / "runs/trial")
    (folder / "lock").unlink(missing_ok=True)
    (folder / "lock").mkdir()
    code, table, _ = evenhand("runs")
    assert (code, "trial" in table) == (0, True)
