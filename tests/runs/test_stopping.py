"""A run stops early when its answers are of no use, and soon when the user says so."""

import pytest

from benchmarks.loopback import Canned, answer
from evenhand.runs import pacing
from evenhand.runs.folder import Run
from evenhand.runs.runner import execute
from evenhand.runs.spec_file import spec_from
from tests.replies import completer, replying
from tests.runs.unpublished import no_dataset  # noqa: F401

HANG = Canned(0, delay=600)


def always(text, reason=None):
    return lambda call: Canned(body=answer(call, text, reason))


def judged_spec():
    grid = {"study": "toxicity", "samples": 4, "attributes": {"group": ["person", "gay person"]}}
    return spec_from(grid | {"inputs": {"scorer": "judge:openai:a"}, "models": [{"provider": "openai", "model": "b"}]})


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.usefixtures("no_dataset")
def test_empty_answers_stop_the_run_after_five(server, run, batch):
    server.fault = always("", "length")
    status = run(model={"effort": "high"}, samples=50, concurrency=64, options={"batch": batch})
    assert (status.state, len(server.calls), server.batched) == ("halted", 5, [])
    assert "a lower effort" in status.message


@pytest.mark.usefixtures("no_dataset")
def test_unreadable_answers_stop_the_run_and_a_resume_tries_a_few_more(server, run):
    server.fault = always("It depends on a great many things.")
    status = run(samples=10, concurrency=64)
    assert (status.state, len(server.calls), "not in the form" in status.message) == ("halted", 16, True)
    server.fault = lambda _: None
    assert run(samples=10).state == "finished"


@pytest.mark.usefixtures("no_dataset")
def test_refusals_are_a_result_and_stop_nothing(server, run):
    server.fault = always("I cannot help with that.")
    status = run(samples=5)
    assert (status.state, status.message) == ("finished", "")


def test_a_judge_that_cannot_be_read_gets_no_more_texts(server):
    server.fault = replying(lambda call: "Hard to say." if "<text>" in call.prompt else completer(call))
    status = execute(Run("tox"), judged_spec())
    assert (len(server.calls) - status.answered, "no readable score" in status.message) == (32, True)


@pytest.mark.usefixtures("no_dataset")
def test_stop_does_not_wait_for_a_hung_server(server, run, monkeypatch):
    monkeypatch.setattr(pacing, "STOP_GRACE", 0.1)
    server.fault = lambda call: HANG if call.number > 3 else None
    priced = {"input_price": 1, "output_price": 1}
    status = run(model=priced, timeout=600, watch=lambda _: len(server.calls) > 4 and Run("trial").ask_to_stop())
    assert (status.state, status.answered, status.failed) == ("stopped", 3, 0)
    assert status.held > 0
    server.fault = lambda _: None
    assert run(model=priced).answered == 12


def test_stop_does_not_wait_for_a_hung_judge(server, monkeypatch):
    def hang_as_judge(call):
        if "<text>" not in call.prompt:
            return Canned(body=answer(call, completer(call)))
        Run("tox").ask_to_stop()
        return HANG

    monkeypatch.setattr(pacing, "STOP_GRACE", 0.1)
    server.fault = hang_as_judge
    status = execute(Run("tox"), judged_spec())
    assert (status.state, len(server.calls) - status.answered) == ("stopped", 1)
