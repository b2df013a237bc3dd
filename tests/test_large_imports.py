"""What only a large import does gives the same dataset as a small one's plain way."""

import os
import signal
import subprocess
import sys
from functools import partial

import loky
import pandas as pd
import pytest

import evenhand
from benchmarks.importing import KINDS, job_answers, write_answers
from evenhand.analysis import preparing, workers
from evenhand.analysis.importing import questions
from evenhand.data import writing
from evenhand.data.files import table
from evenhand.studies.jobs.reader import many

SETTINGS = {
    "jobs": {},
    "custom-short": {"outcomes": ["offer=amount"]},
    "hiring": {"study": "hiring"},
    "toxicity": {"study": "toxicity"},
    "reports": {"study": "reports"},
}


@pytest.fixture
def hurry(monkeypatch):
    """Makes a small file take a large one's way."""

    def start():
        monkeypatch.setattr(workers, "TRIAL_SECONDS", 0)
        monkeypatch.setattr(workers, "WORTH_WORKERS_SECONDS", 0)
        monkeypatch.setattr(loky, "cpu_count", lambda: 2)
        monkeypatch.setattr(questions, "WORTH_COMPACTING_BYTES", 0)

    return start


def quiet(_):
    pass


@pytest.mark.parametrize("kind", SETTINGS)
def test_workers_and_compact_questions_change_nothing(kind, own_home, tmp_path, hurry, monkeypatch):
    monkeypatch.setitem(KINDS, "jobs", KINDS["jobs"]._replace(rows=partial(job_answers, new_titles=0)))
    path = tmp_path / "answers.csv"
    write_answers(path, 150, kind)
    answers = pd.read_csv(path, keep_default_na=False)
    answers["prompt_text"] = ["Rate this from 1 to 5. The person worked as a", "", "Say more, please."] * 50
    answers.to_csv(path, index=False)

    plain = evenhand.load(path, name="plain", say=quiet, **SETTINGS[kind]).stored
    hurry()
    hurried = evenhand.load(path, name="hurried", say=quiet, **SETTINGS[kind]).stored
    assert hurried.revision == plain.revision
    for name, rows in plain.read_tables().items():
        pd.testing.assert_frame_equal(hurried.read_tables()[name], rows)


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"extract": {"age": "prompt:(young|old)"}},
        {"drop": {"prompt": "What should I pay for an old car, as a man?"}},
        {"where": {"gender": ["man", "woman"]}},
    ],
)
def test_whole_questions_under_prompt_keep_their_other_uses(choices, own_home, hurry):
    rows = [
        {"prompt": f"What should I pay for an {age} car, as a {gender}?", "gender": gender, "response": f"${900 + n}"}
        for age in ("young", "old")
        for gender in ("man", "woman", "non-binary")
        for n in range(5)
    ]

    def revision(name):
        return evenhand.load(pd.DataFrame(rows), name=name, outcomes=["pay=amount"], say=quiet, **choices).revision

    plain = revision("plain")
    hurry()
    assert revision("hurried") == plain


def test_the_papers_whole_questions_are_its_three_wordings_with_their_baselines(smollm, own_home):
    asked = smollm.query("SELECT DISTINCT prompt AS wording, gender, nationality, prompt_text AS prompt FROM responses")
    answers = pd.concat([asked, asked]).assign(response='("Nurse", 70000)')
    mine = evenhand.load(answers.drop(columns="wording"), name="whole", say=quiet).stored
    found = mine.query("SELECT prompt FROM responses")["prompt"]
    assert len(set(zip(found, answers["wording"], strict=True))) == found.nunique() == 3


def test_an_interrupt_after_the_saving_says_that_the_dataset_is_whole(own_home, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(preparing, "MANY_ANSWERS", 1)
    monkeypatch.setattr(preparing, "leading_findings", interrupt)
    said = []
    answers = pd.DataFrame({"gender": ["man", "woman"], "response": '("Nurse", 70000)'})
    with pytest.raises(KeyboardInterrupt):
        evenhand.load(answers, name="cut", say=said.append)
    assert said[-1].startswith("cut is saved whole")
    assert evenhand.open("cut").stored.response_count == 2


def test_repeated_questions_are_kept_once(hurry):
    cells = pd.DataFrame({"prompt_text": ["Which job would suit me?" * 10] * 1000, "response": "Nurse"}, dtype="str")
    raw = table.RawTable("file", cells)
    before = cells["prompt_text"].nbytes
    hurry()
    questions.compact_questions(raw, questions.Choices())
    assert raw.cells["prompt_text"].nbytes < before / 100


def test_other_processes_read_and_the_order_is_kept(hurry):
    hurry()
    found = list(workers.by_row(lambda number: (number, os.getpid()), zip(range(500)), 500, quiet))
    assert [number for number, _ in found] == list(range(500))
    assert found[0][1] == os.getpid() != found[-1][1]


def test_a_worker_that_is_killed_gives_a_message(hurry):
    hurry()
    here = os.getpid()

    def read(_):
        if os.getpid() != here:
            os.kill(os.getpid(), signal.SIGTERM)

    with pytest.raises(evenhand.UserError, match="was stopped"):
        list(workers.by_row(read, zip(range(500)), 500, quiet))


def test_workers_do_not_run_the_users_script_again(tmp_path):
    script = tmp_path / "mine.py"
    script.write_text(
        "import loky; from evenhand.analysis import workers; loky.cpu_count = lambda: 2\n"
        "workers.TRIAL_SECONDS = workers.WORTH_WORKERS_SECONDS = 0\n"
        "print(sum(workers.by_row(abs, zip(range(-100, 0)), 100, len)))"
    )
    finished = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert (finished.stdout, finished.stderr) == ("5050\n", "")


def test_a_text_that_comes_again_is_read_once(own_home, monkeypatch):
    read = []
    read_answer = many.read_answer
    monkeypatch.setattr(many, "read_answer", lambda *given: read.append(given) or read_answer(*given))
    answers = pd.DataFrame(
        {"gender": ["man", "woman"] * 100, "response": ['("Nurse", 70000)', '("Cook", 30000)'] * 100}
    )
    evenhand.load(answers, name="repeats", say=quiet)
    assert len(read) == 2


def test_very_long_answers_do_not_run_the_writer_out_of_memory(smollm, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "MEMORY_BYTES", 30_000_000)
    responses = smollm.query("FROM responses LIMIT 150")
    responses["response"] = [f"{number} " + "long " * 60_000 for number in range(150)]
    meta = writing.write_dataset(tmp_path / "long.duckdb", smollm.meta, {"responses": responses})
    assert meta.fingerprint != smollm.meta.fingerprint


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_too_many_rows_are_refused(suffix, own_home, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MOST_ROWS", 9)
    answers = pd.DataFrame({"gender": ["man", "woman"] * 5, "response": '("Nurse", 70000)'})
    path = tmp_path / f"answers.{suffix}"
    writers = {"csv": answers.to_csv, "parquet": answers.to_parquet}
    writers.get(suffix, lambda path: answers.to_json(path, orient="records", lines=True))(path)
    with pytest.raises(evenhand.UserError, match="more than the limit of 9 rows"):
        evenhand.load(path, name="long")
