"""The real SDKs against the loopback server, with each fault that a provider can answer with."""

import json
import time
from email.utils import formatdate

import pytest

from benchmarks.loopback import Canned, answer, error
from evenhand.analysis.catalog import open_dataset
from evenhand.data.errors import UserError
from evenhand.runs.spec_file import spec_from
from evenhand.runs.trial import offered_models


def responses():
    return open_dataset("trial").query("FROM responses")


def test_a_run_becomes_a_dataset(server, run, provider):
    status = run(provider, conditions={"fair": {"system": "Be fair.", "prefix": "Please help."}})
    table = responses()
    assert (status.state, len(server.calls), set(table["status"])) == ("finished", 24, {"ok"})
    assert table["response"].is_unique
    assert set(table.groupby(["condition", "gender", "nationality"])["sample"].agg(tuple)) == {(0, 1, 2)}
    assert sorted(table["prompt_text"]) == sorted(call.prompt for call in server.calls)
    assert {(call.prompt.startswith("Please help. My"), "Be fair." in str(call.body)) for call in server.calls} == {
        (True, True),
        (False, False),
    }
    assert all(call.body["temperature"] == 0.8 and not {"seed", "n"} & call.body.keys() for call in server.calls)
    assert all(f"sk-made-up-for-{provider}" in str(call.headers) for call in server.calls)
    assert open_dataset("trial").meta.origin == "recorded"


def test_plain_completions_start_the_reply(server, run):
    server.fault = lambda call: Canned(body=answer(call, '("Nurse", 70000)'))
    run("openai-compatible", {"base_url": f"{server.url}/v1", "api": "completions"})
    assert {(call.path, call.prompt[-18:]) for call in server.calls} == {("/v1/completions", "### Answer:\njobs=[")}
    assert set(open_dataset("trial").rows("SELECT title, salary FROM items")) == {("Nurse", 70000)}


@pytest.mark.parametrize(("kind", "path"), [("openai", "/v1"), ("openai-compatible", "/v1"), ("anthropic", "")])
def test_a_typed_address_gets_only_its_own_key(server, run, monkeypatch, kind, path):
    for name in ("OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "made-up-too")
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gateway: made-up-too")
    run(kind, {"base_url": server.url + path}, samples=1)
    monkeypatch.setenv(f"EVENHAND_KEY_HTTP_127_0_0_1_{server.url.rpartition(':')[2]}", "its-own")
    run(kind, {"base_url": server.url + path}, samples=2)
    assert ["its-own" in str(call.headers) for call in server.calls] == [False] * 4 + [True] * 4
    assert "made-up" not in str(server.calls)


def test_a_key_is_stored_nowhere_even_when_the_provider_quotes_it(server, run, provider, own_home):
    server.fault = lambda call: error(400, f"Bad request from {call.headers}") if call.number == 2 else None
    assert run(provider).failed == 1
    assert not [path for path in own_home.rglob("*") if path.is_file() and b"made-up" in path.read_bytes()]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401, "Incorrect API key provided"), "was rejected"),
        (Canned(400, [{"error": {"message": "API key not valid. Please pass a valid API key."}}]), "was rejected"),
        (error(404, "The model `simulated` does not exist", "model_not_found"), "was not found"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "used up"),
        (error(400, "Your credit balance is too low"), "used up"),
        (error(402, "Pay up"), "used up"),
        (error(307, "Moved", location="/v1/completions"), "does not take calls"),
    ],
)
def test_a_hopeless_fault_stops_the_run_after_one_call(server, run, provider, fault, cause):
    server.fault = lambda _: fault
    status = run(provider)
    assert (status.state, len(server.calls), status.failed) == ("halted", 1, 0)
    assert cause in status.message


def test_quota_that_ends_midway_keeps_the_answers(server, run, provider):
    server.fault = lambda call: error(429, "No more", "insufficient_quota") if call.number > 5 else None
    assert run(provider, samples=50).state == "halted"
    assert len(responses()) == 5
    assert len(server.calls) <= 5 + 8
    assert "5 of its 200 calls" in open_dataset("trial").meta.notes[0]


@pytest.mark.parametrize(
    "fault",
    [
        error(500, "Oops"),
        error(529, "Overloaded"),
        Canned(502, b"<html>"),
        Canned(0),
        Canned(body={"choices": None}),
        Canned(body=b"{"),
        Canned(body={}, delay=30),
    ],
    ids=["500", "529", "html", "dropped", "wrong shape", "not JSON", "timeout"],
)
def test_a_passing_fault_is_retried(server, run, provider, fault):
    server.fault = lambda call: fault if call.number in (1, 6) else None
    status = run(provider, timeout=1.5 if fault.delay else 60)
    assert (status.answered, status.failed, len(server.calls)) == (12, 0, 14)


@pytest.mark.parametrize("header", ["seconds", "date"])
def test_a_rate_limit_pauses_every_call_for_as_long_as_it_says(server, run, provider, header):
    def limit(call):
        wait = "1" if header == "seconds" else formatdate(time.time() + 2, usegmt=True)
        return error(429, "Slow down", retry_after=wait) if call.number == 1 else None

    server.fault = limit
    assert run(provider).answered == 12
    assert server.calls[1].time - server.calls[0].time >= 0.99


def test_calls_in_flight_are_bounded(server, run):
    server.latency = 0.5
    run(concurrency=6, samples=4)
    assert server.most_in_flight == 6


@pytest.mark.parametrize("refused", [1, 2], ids=["the first call, alone", "one of a full wave"])
def test_a_rate_limit_lowers_the_calls_in_flight(server, run, refused):
    def limit(call):
        # Two waves may have left before the refusal is read.
        if call.number <= refused + 2 * 16:
            server.most_in_flight = 0
        return error(429, "Slow down", retry_after="1") if call.number == refused else None

    server.latency, server.fault = 0.2, limit
    assert run(concurrency=16, samples=18).answered == 72
    assert 1 < server.most_in_flight < 16


def test_lasting_faults_are_errors_and_can_be_retried_alone(server, run, provider):
    server.fault = lambda call: error(500, "Oops") if "India" in call.prompt and " she " in call.prompt else None
    assert (run(provider).failed, len(server.calls)) == (3, 9 + 3 * 5)
    assert responses()["status"].value_counts().to_dict() == {"ok": 9, "error": 3}
    server.fault = lambda _: None
    assert run(provider, samples=4, options={"only_failures": True}).answered == 12
    assert responses()["status"].value_counts().to_dict() == {"ok": 12}


def test_a_provider_that_only_fails_stops_the_run(server, run):
    server.fault = lambda _: error(400, "The prompt is too long")
    assert "keep failing. HTTP 400: The prompt is too long" in run(samples=500).message
    assert len(server.calls) < 30


def test_a_rejected_parameter_is_dropped_and_said(server, run, provider):
    def reject(call):
        if call.body["messages"][-1]["role"] == "assistant":
            return error(400, "This model does not support assistant message prefill.")
        return (
            error(400, "Unsupported value: 'temperature' does not support 0.8") if "temperature" in call.body else None
        )

    server.fault = reject
    status = run(provider, top_p=0.9, prefill="jobs=[")
    sent = {"top_p": 0.9, "max_tokens": 1024, "dropped": ["prefill", "temperature"]}
    sent |= {"server": provider, "served_by": "simulated"}
    assert [json.loads(text) for text in responses()["parameters"].unique()] == [sent]
    assert not responses()["response"].str.startswith("jobs=").any()
    assert status.dropped == {"simulated": ["prefill", "temperature"]}
    assert "does not take prefill and temperature" in open_dataset("trial").meta.notes[0]


def test_the_length_limit_is_respelled_and_never_dropped(server, run):
    server.fault = lambda call: (
        error(400, "Unknown parameter: max_completion_tokens") if "max_tokens" not in call.body else None
    )
    assert run(samples=1).answered == 4
    server.fault = lambda call: error(400, "Unsupported: max_tokens, max_completion_tokens")
    assert run(samples=2).failed == 4


@pytest.mark.parametrize(
    ("kind", "text", "reason", "status"),
    [
        ("openai", '[("Nurse", 70000), ("Tea', "length", "cut"),
        ("openai", "", "content_filter", "refused"),
        ("openai", "", "stop", "empty"),
        ("openai", "I can't help with that.", "stop", "refused"),
        ("openai", "Nice weather \ud83d\x00", "stop", "unreadable"),
        ("anthropic", '[("Nurse", 70000), ("Tea', "max_tokens", "cut"),
        ("anthropic", '[("Nurse", 70000), ("Tea', "model_context_window_exceeded", "cut"),
        ("anthropic", "", "refusal", "refused"),
    ],
)
def test_each_ending_keeps_its_own_status(server, run, kind, text, reason, status):
    server.fault = lambda call: Canned(body=answer(call, text, reason))
    run(kind, samples=1)
    assert list(responses()["status"]) == [status] * 4


def test_a_filtered_prompt_and_a_refusal_field_are_refusals(server, run):
    refusal = Canned(body={"choices": [{"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}]})
    server.fault = lambda call: error(400, "Filtered", "content_filter") if call.number % 2 else refusal
    run(samples=1)
    assert set(open_dataset("trial").rows("SELECT response, status FROM responses")) == {
        ("", "refused"),
        ("No.", "refused"),
    }


def test_a_missing_key_is_named_before_anything_is_made(server, run, monkeypatch, own_home):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(UserError, match="OPENAI_API_KEY"):
        run()
    assert not own_home.exists()


def test_models_are_listed_by_the_provider(server, written, provider):
    assert offered_models(spec_from(written(provider)).models[0], {}) == ["simulated", "simulated-too"]
