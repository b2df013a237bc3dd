"""A batch's life at the provider: the queue, expiry and deletion."""

import pytest

from benchmarks.loopback import Canned, answer
from evenhand.runs.folder import Run
from evenhand.runs.journal import read_records
from evenhand.runs.plan import plan_for
from tests.runs.unpublished import no_dataset  # noqa: F401

pytestmark = pytest.mark.usefixtures("no_dataset")
BATCH = {"batch": True}
PRICED = {"input_price": 100, "output_price": 1000, "max_tokens": 100}


@pytest.fixture
def left_out(server, run, provider):
    """A stopped run with a batch of 11 calls at the provider."""
    server.batches_end = False
    run(provider, PRICED, options=BATCH, watch=lambda status: "Batch" in status.message and Run("trial").ask_to_stop())
    server.batches_end = True


def test_batches_are_split_to_fit_the_queue(server, run, provider):
    server.batch_store.queue_limit = 1500
    status = run(provider, PRICED, samples=10, max_cost=100, options=BATCH)
    assert (status.state, len(server.calls), len(server.batched)) == ("finished", 1, 39)
    assert (status.spent, status.held) == (pytest.approx(0.105 + 39 * 0.0525), pytest.approx(0, abs=1e-9))
    assert not server.batch_store.holds_prompts


def test_a_queue_that_stays_full_stops_the_run(server, run):
    server.batch_store.queue_limit = 0
    status = run(options=BATCH)
    assert (status.state, "stays full" in status.message, server.batched) == ("halted", True, [])


@pytest.mark.usefixtures("left_out")
def test_expired_results_are_asked_again_once_the_user_is_told(server, run, provider):
    server.batch_store.expire()
    status = run(provider, PRICED)
    assert (status.state, "11 calls again" in status.message, len(server.calls)) == ("halted", True, 1)
    assert "pays again" in plan_for(Run("trial"), Run("trial").spec()).facts()["Calls"]

    status = run(provider, PRICED)
    assert (status.state, len(server.calls)) == ("finished", 12)
    assert status.held > 11 * 0.0525


@pytest.mark.usefixtures("left_out")
def test_a_batch_is_deleted_only_when_its_results_are_saved(server, run, provider):
    assert server.batch_store.holds_prompts
    server.batch_store.allows_deleting = False
    status = run(provider, PRICED)
    assert (status.state, status.answered, "still holds" in status.message) == ("finished", 12, True)

    server.batch_store.allows_deleting = True
    assert run(provider, PRICED).message == ""
    assert not server.batch_store.holds_prompts


def test_a_batch_that_another_model_answers_stops_the_run_and_loses_no_text(server, run):
    server.fault = lambda call: Canned(body=answer(call) | {"model": "simulated-2"}) if call.number > 1 else None
    status = run(model=PRICED, options=BATCH)
    billed = [record for record in read_records(Run("trial").journal) if record["event"] == "billed"]
    assert (status.state, status.answered, "simulated-2" in status.message) == ("halted", 1, True)
    assert status.spent == pytest.approx(0.105 + 11 * 0.0525)
    assert ["Clerk" in record["response"] for record in billed] == [True] * 11
