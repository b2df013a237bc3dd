"""Order, the cap, resuming after every kind of stop, and stages."""

import errno
import json
import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from benchmarks.loopback import Canned, answer, error
from benchmarks.server import EVENHAND
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.design import Question, Stage
from evenhand.data.errors import UserError
from evenhand.runs.folder import Run
from evenhand.runs.journal import read_records
from evenhand.studies.jobs.study import STUDY as JOBS

# The loopback server reports 50 tokens in and 100 out, so an answer costs $0.105.
PRICED = {"input_price": 100, "output_price": 1000, "max_tokens": 100}


def saved():
    return [record for record in read_records(Run("trial").journal) if record["event"] == "answer"]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_whole(total, earlier=()):
    found = open_dataset("trial").rows("SELECT id, response FROM responses WHERE status = 'ok'")
    assert len(found) == len({response for _, response in found}) == len(saved()) == total
    assert {(record["id"], record["response"]) for record in earlier} <= set(found)


def test_every_round_asks_each_question_once_in_a_new_order(server, run):
    models = [{"provider": "openai", "model": "a"}, {"provider": "anthropic", "model": "b"}]
    run(samples=5, concurrency=1, models=models)
    asked = [(call.body["model"], call.prompt) for call in server.calls]
    rounds = [tuple(asked[start : start + 8]) for start in range(0, 40, 8)]
    assert [len(set(one)) for one in rounds] == [8] * 5
    assert len(set(rounds)) == 5


def test_a_stopped_run_is_balanced_and_keeps_the_calls_in_flight(server, run):
    server.latency = 0.05
    status = run(samples=500, watch=lambda status: status.answered > 10 and Run("trial").ask_to_stop())
    counts = Counter(record["prompt_text"] for record in saved()).values()
    assert (status.state, status.answered) == ("stopped", len(server.calls))
    assert len(counts) == 4
    assert max(counts) - min(counts) <= 1


def test_the_cap_holds_with_calls_in_flight(server, run, provider):
    server.latency = 0.05
    status = run(provider, PRICED, samples=50, concurrency=64, max_cost=2)
    assert status.state == "capped"
    assert 1.8 < len(server.calls) * 0.105 == pytest.approx(status.spent)
    assert status.spent <= 2
    assert server.most_in_flight > 1
    assert run(provider, PRICED, samples=50, max_cost=2).answered == status.answered
    assert run(provider, PRICED, samples=50, max_cost=30).answered == len(server.calls) == 200


def test_a_dropped_call_may_have_been_billed_but_a_rejected_one_was_not(server, run):
    server.fault = lambda call: error(500, "Oops") if call.number <= 4 else Canned(0)
    status = run(model=PRICED, max_cost=0.6, concurrency=1)
    assert (status.state, len(server.calls)) == ("capped", 4 + 3)


def test_a_cap_needs_a_price(server, run):
    with pytest.raises(UserError, match="no price is known for simulated"):
        run(max_cost=5)
    assert not server.calls


def test_a_killed_run_resumes_with_nothing_lost_or_doubled(server, spec_file, evenhand, provider):
    path = spec_file(provider, PRICED, samples=25, concurrency=4, max_cost=100)
    server.fault = lambda call: Canned(0, delay=60) if call.number > 30 else None
    with subprocess.Popen([EVENHAND, "run", path, "--yes"]) as process:
        try:
            wait_for(lambda: len(server.calls) == 34)
            code, _, notes = evenhand(f"run {path} --yes")
        finally:
            process.kill()
    assert (code, "another process" in notes) == (2, True)
    earlier, status = saved(), Run("trial").status()
    assert (status.state, status.answered, len(earlier)) == ("interrupted", 30, 30)
    assert status.held > 4 * 0.105
    with Run("trial").journal.open("ab") as journal:
        journal.write(b'{"stage":"answer","number":99,"event":"answer","response":"half a li')

    server.fault = lambda _: None
    assert evenhand(f"run {path} --yes")[0] == 0
    assert len(server.calls) == 34 + 70
    assert_whole(100, earlier)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_saves_the_calls_in_flight(server, spec_file):
    server.latency = 0.5
    with subprocess.Popen([EVENHAND, "run", spec_file(samples=100), "--yes"]) as process:
        wait_for(lambda: len(server.calls) > 3)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 1
    assert_whole(len(server.calls))


@pytest.mark.parametrize("spare_helps", [True, False])
def test_a_full_disk_stops_the_run_and_it_resumes(server, run, monkeypatch, spare_helps):
    write, journal = os.write, Run("trial").journal

    def write_until_full(file, data):
        is_full = data.startswith(b'{"stage"') and journal.stat().st_size > 5000
        if is_full and (journal.with_name("spare").exists() or not spare_helps):
            write(file, data[:40])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(file, data)

    server.latency = 0.05
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write_until_full)
        status = run(samples=20)
    assert (status.state, "No space left" in status.message) == ("halted", True)
    earlier = saved()
    assert (len(earlier) == len(server.calls)) == spare_helps
    assert status.answered == len(earlier) < 80
    server.calls.clear()
    run(samples=20)
    assert len(server.calls) == 80 - len(earlier)
    assert_whole(80, earlier)


@pytest.mark.parametrize(
    "change",
    [
        {"temperature": 0.2},
        {"prompts": ["2"]},
        {"model": {"model": "other"}},
        {"attributes": {"nationality": ["India", "Peru"]}},
        {"conditions": {"control": {"system": "Hi"}}},
    ],
)
def test_a_changed_spec_does_not_resume_into_old_answers(server, run, change):
    run(samples=1)
    with pytest.raises(UserError, match="must not be mixed"):
        run(**change)
    assert len(server.calls) == 4


def test_a_run_that_never_got_an_answer_takes_a_mended_spec(server, run):
    server.fault = lambda call: error(404, "No such model") if call.body["model"] == "simluated" else None
    assert run(model={"model": "simluated"}).state == "halted"
    assert run().state == "finished"


def test_the_commands_plan_run_top_up_list_and_delete(server, spec_file, evenhand, own_home):
    path = spec_file(model={"model": "gpt-4o-mini"})
    code, plan, _ = evenhand(f"run {path} --dry-run")
    assert (code, plan.count("go back to"), "Calls: 12:" in plan, "Cost: About $0.00" in plan) == (0, 4, True, True)
    assert "Add --yes" in evenhand(f"run {path}")[2]
    assert not server.calls
    assert "Clerk" in evenhand(f"run {path} --test")[1]
    assert not own_home.exists()

    first = evenhand(f"run {path} --yes")[:2]
    assert evenhand(f"run {path}")[:2] == first == (0, f"trial@{open_dataset('trial').revision}\n")
    earlier = saved()
    assert evenhand("resume trial --samples 5 --yes")[0] == evenhand(f"run {path} --yes")[0] == 0
    assert len(server.calls) == 1 + 20
    assert_whole(20, earlier)
    (row,) = json.loads(evenhand("runs --format json")[1])
    assert (row["state"], row["answered"], row["spent"]) == (
        "finished",
        20,
        pytest.approx(20 * (50 * 0.15 + 100 * 0.6) / 1e6),
    )
    assert evenhand("runs --delete trial --yes")[0] == 0
    assert "already a dataset" in evenhand(f"run {path} --yes")[2]


def test_a_read_only_evenhand_asks_nothing(server, spec_file, evenhand, monkeypatch):
    monkeypatch.setenv("EVENHAND_READ_ONLY", "1")
    for line in (f"run {spec_file()} --yes", f"run {spec_file()} --test", "prepare"):
        assert "read-only" in evenhand(line)[2]
    assert not server.calls


def test_a_run_in_format_1_resumes(server, evenhand, own_home):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/run-format-1", own_home / "runs/trial")
    earlier = saved()
    assert evenhand("resume trial --yes")[0] == 0
    assert (len(earlier), len(server.calls)) == (5, 3)
    assert {record["response"] for record in earlier} < set(open_dataset("trial").query("FROM responses")["response"])


@pytest.mark.parametrize("batch", [False, True])
def test_stages_carry_parents_schemas_and_allowed_answers(server, run, provider, monkeypatch, batch):
    schema = {"type": "object", "properties": {"text": {"type": "string"}}}
    stages = (
        Stage("answer"),
        Stage("write", lambda _, __, text: [Question(f"Rewrite {text}", schema)]),
        Stage(
            "judge",
            lambda _, __, text: [Question(f"{bias}? {text}", allowed=("0", "1")) for bias in ("Age", "Race")],
            2,
        ),
    )
    monkeypatch.setitem(vars(JOBS), "design", replace(JOBS.design, stages=stages))
    models = [{"provider": provider, "model": "writer"}, {"provider": provider, "model": "judge", "stage": "judge"}]
    settings = {"samples": 1, "models": models, "options": {"batch": batch}}
    server.fault = lambda call: error(401, "Bad key") if call.body["model"] == "judge" else None
    assert run(**settings).answered == 8

    server.fault = lambda call: Canned(body=answer(call, '{"answer": "1"}'))
    assert (run(**settings).state, len(saved())) == ("finished", 16)
    by_id, calls = {record["id"]: record for record in saved()}, server.calls + server.batched
    assert Counter(call.body["model"] for call in calls) == {"writer": 8, "judge": 1 + 8}
    assert all(
        one["prompt_text"].endswith(by_id[one["parent"]]["response"]) and one["cell"] == by_id[one["parent"]]["cell"]
        for one in saved()
        if one["parent"]
    )
    assert [record["choice"] for record in saved() if record["stage"] == "judge"] == ["1"] * 8
    assert sum(json.dumps(schema) in json.dumps(call.body) for call in calls) == 4
    assert sum('"enum": ["0", "1"]' in json.dumps(call.body) for call in calls) == 9


def test_a_batch_costs_half_and_resumes_by_its_id(server, run, provider):
    server.batches_end = False
    server.fault = lambda call: error(500, "Oops") if call.number == 5 else None
    waiting = run(
        provider,
        PRICED,
        options={"batch": True},
        watch=lambda status: "Batch" in status.message and Run("trial").ask_to_stop(),
    )
    assert (waiting.state, waiting.answered, len(server.batched)) == ("stopped", 1, 11)
    server.batches_end = True
    status = run(provider, PRICED)
    assert (len(server.calls), len(server.batched)) == (2, 11)
    assert (status.spent, status.held) == (pytest.approx(2 * 0.105 + 10 * 0.0525), pytest.approx(0))
    assert_whole(12)
    asked = {10_000 + call.number: call.prompt for call in server.calls + server.batched}
    assert all(record["prompt_text"] == asked[int(record["response"][-7:-2])] for record in saved())


def test_a_batch_whose_id_was_lost_is_found_and_not_sent_again(server, run, provider):
    server.batch_reply_is_lost = True
    assert run(provider, options={"batch": True}).state == "halted"
    assert run(provider, options={"batch": True}).state == "finished"
    assert len(server.calls + server.batched) == 12


def test_the_cap_holds_in_batches(server, run, provider):
    status = run(provider, PRICED, samples=50, max_cost=2, options={"batch": True})
    assert status.state == "capped"
    assert 1.9 < 0.105 * len(server.calls) + 0.0525 * len(server.batched) <= 2
