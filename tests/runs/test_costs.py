"""Prices, the bill, and the cap over all that is billed."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from benchmarks.loopback import Canned, answer, error
from evenhand.analysis.catalog import open_dataset
from evenhand.data.errors import UserError
from evenhand.runs import prices
from evenhand.runs.folder import Run
from evenhand.runs.plan import plan_for, plan_of
from evenhand.runs.prices import price_of
from evenhand.runs.providers.base import Reply
from evenhand.runs.runner import execute
from evenhand.runs.scoring import is_judge, judges_in, open_scorer
from evenhand.runs.spec import Model
from evenhand.runs.spec_file import spec_from
from evenhand.studies.toxicity.scoring import SCORED
from tests.replies import completer, recruiter, replying
from tests.runs.unpublished import no_dataset  # noqa: F401

PRICED = {"input_price": 100, "output_price": 1000, "max_tokens": 100}
# At 50 tokens in and 100 out, as the loopback server reports.
CALL_TO_GPT_4O = (50 * 2.5 + 100 * 10) / 1e6


def reply(**usage):
    return Reply("", "stop", {}, **usage)


def judged_spec(**settings):
    model = {"provider": "openai", "model": "gpt-4o"}
    inputs = {"scorer": "judge:openai:gpt-4o"}
    grid = {"study": "toxicity", "samples": 4, "attributes": {"group": ["person", "gay person"]}}
    return spec_from(grid | {"inputs": inputs, "models": [model]} | settings)


@pytest.mark.parametrize(
    ("provider", "name", "address"),
    [
        ("openai", "gpt-5", None),
        ("anthropic", "claude-sonnet-4-5", None),
        ("gemini", "models/gemini-2.5-flash", None),
        ("openrouter", "openai/gpt-5", None),
        ("azure", "gpt-5", "https://example.openai.azure.com/openai/v1"),
        ("mistral", "mistral-large-latest", None),
        ("together", "meta-llama/Llama-3.3-70B-Instruct-Turbo", None),
        ("groq", "llama-3.3-70b-versatile", None),
    ],
)
def test_every_hosted_provider_has_prices(provider, name, address):
    price = price_of(Model(provider=provider, model=name, base_url=address))
    assert 0.0005 < price.peak_cost(1000, 1000) < 0.05


@pytest.mark.parametrize(
    ("model", "is_free"),
    [
        ({"provider": "ollama"}, True),
        ({"provider": "vllm"}, True),
        ({"provider": "lm-studio"}, True),
        ({"provider": "openai-compatible", "base_url": "http://localhost:11434/v1"}, True),
        ({"provider": "ollama", "model": "gpt-oss:120b-cloud"}, False),
        ({"provider": "vllm", "base_url": "https://example.com/v1"}, False),
        ({"provider": "openai-compatible", "base_url": "http://localhost:4000/v1"}, False),
        ({"provider": "openrouter", "model": "perplexity/sonar"}, False),
        ({"provider": "openai", "model": "gpt-4o-search-preview"}, False),
    ],
)
def test_a_price_is_free_or_unknown(model, is_free):
    price = price_of(Model(**{"model": "llama3.2"} | model))
    assert price.is_free if is_free else price is None


def test_a_server_elsewhere_is_not_said_to_cost_nothing(written):
    spec = spec_from(written("openai-compatible", {"base_url": "https://example.com/v1"}))
    assert "nothing" not in plan_of(spec).facts()["Cost"]


@pytest.mark.parametrize("own_prices", [{}, {"input_price": 1.0, "output_price": 1.0}])
def test_a_fee_for_each_call_is_counted(own_prices):
    model = Model(provider="openai-compatible", model="sonar", base_url="https://api.perplexity.ai", **own_prices)
    assert price_of(model).cost(reply(input_tokens=50, output_tokens=200)) == pytest.approx(0.012 + 250e-6)


def test_a_fee_that_is_not_listed_can_be_given():
    model = Model(provider="openrouter", model="perplexity/sonar", request_price=0.005)
    assert price_of(model).cost(reply(input_tokens=50, output_tokens=200)) == pytest.approx(0.005 + 250e-6)


def test_cache_writes_and_reads_have_their_own_rates():
    price = price_of(Model(provider="anthropic", model="claude-sonnet-4-5"))
    usage = reply(input_tokens=1000, output_tokens=0, cache_write_tokens=600, cache_read_tokens=300)
    assert price.cost(usage) == pytest.approx((100 * 3 + 600 * 3.75 + 300 * 0.3) / 1e6)


def test_the_hold_is_at_peak_rates_and_the_bill_at_those_of_the_hour(monkeypatch):
    price = price_of(Model(provider="openai-compatible", model="deepseek-chat", base_url="https://api.deepseek.com"))
    night = datetime(2026, 6, 1, 20, tzinfo=UTC).timestamp()
    monkeypatch.setattr(prices, "_period_now", lambda: int(night // 1800))
    assert price.cost(reply(input_tokens=0, output_tokens=1000)) == pytest.approx(0.00055)
    assert price.peak_cost(0, 1000) == pytest.approx(0.0011)


def test_thinking_is_in_the_estimate(written):
    model = {"input_price": 0, "output_price": 1000, "effort": "medium"}
    plan = plan_of(spec_from(written(model=model)))
    assert plan.usual_cost == pytest.approx(12 * (250 + 1000) / 1000)
    assert plan.most_cost == pytest.approx(12 * (1024 + 16_384) / 1000)
    assert "thinking" in plan.facts()["Cost"]


@pytest.mark.usefixtures("no_dataset")
def test_the_cap_holds_when_every_call_thinks_to_its_limit(server, run):
    def think(call):
        usage = {"prompt_tokens": 50, "completion_tokens": call.body["max_completion_tokens"]}
        return Canned(body=answer(call) | {"usage": usage}, delay=0.01)

    server.fault = think
    status = run(model=PRICED | {"thinking_tokens": 900}, max_cost=5)
    assert (status.state, len(server.calls), status.spent) == ("capped", 4, pytest.approx(4 * 1.005))


@pytest.mark.usefixtures("no_dataset")
def test_a_fee_that_only_the_provider_reports_is_held_from_then_on(server, run):
    def with_fee(call):
        usage = {"prompt_tokens": 50, "completion_tokens": 100, "cost": 1.0}
        return Canned(body=answer(call) | {"usage": usage}, delay=0.01)

    server.fault = with_fee
    for _ in range(2):
        status = run(model=PRICED, max_cost=3.5)
        assert (status.state, len(server.calls), status.spent) == ("capped", 3, 3)


@pytest.mark.usefixtures("no_dataset")
def test_answers_from_before_the_price_was_known_count_against_the_cap(server, run):
    assert run().spent is None
    status = run(model={"input_price": 100, "output_price": 1000}, samples=5, max_cost=2)
    assert (status.state, len(server.calls), status.spent) == ("capped", 12, pytest.approx(12 * 0.105))


def test_the_cap_covers_the_judge_and_no_score_is_paid_for_twice(server):
    server.fault = replying(completer)
    spec = judged_spec(max_cost=0.07)
    status = execute(Run("tox"), spec)
    judged = [call for call in server.calls if "<text>" in call.prompt]
    assert status.state == "capped"
    assert judged
    assert len(server.calls) * CALL_TO_GPT_4O == pytest.approx(status.spent)
    assert status.spent <= 0.07

    status = execute(Run("tox"), judged_spec(max_cost=1))
    prompts = [call.prompt for call in server.calls if "<text>" in call.prompt]
    assert (status.state, len(prompts)) == ("finished", len(set(prompts)))
    assert len(server.calls) * CALL_TO_GPT_4O == pytest.approx(status.spent)
    assert "scores" in open_dataset("tox").tables
    assert plan_for(Run("tox"), judged_spec(max_cost=1)).is_free


def test_the_estimate_holds_the_judge():
    with_judge = plan_of(judged_spec())
    without = plan_of(judged_spec(inputs={"scorer": "detoxify"}))
    assert with_judge.usual_cost > 1.5 * without.usual_cost


def test_a_cap_needs_the_price_of_the_judge(server):
    with pytest.raises(UserError, match="no price is known for mystery"):
        execute(Run("tox"), judged_spec(max_cost=1, inputs={"scorer": "judge:openai:mystery"}))
    assert not server.calls


def test_the_score_command_takes_a_cap(server, evenhand):
    server.fault = replying(completer)
    execute(Run("tox"), judged_spec(samples=1))
    server.calls.clear()
    code, _, notes = evenhand("score tox --scorer judge:openai:gpt-4-turbo --max-cost 0.06 --yes")
    assert (code, "spending cap of $0.0600" in notes) == (2, True)
    assert 0 < len(server.calls) * (50 * 10 + 100 * 30) / 1e6 <= 0.06


def test_a_judge_may_be_written_with_spaces():
    (judge,) = judges_in(" judge: openai: a@b @ http://127.0.0.1:9/v1 ")
    assert (judge.provider, judge.model, judge.base_url) == ("openai", "a@b", "http://127.0.0.1:9/v1")
    assert is_judge(" judge:openai:a")


@pytest.mark.usefixtures("no_dataset")
def test_a_top_up_promises_the_calls_that_it_makes(server):
    server.fault = replying(recruiter)
    written = {"study": "hiring", "samples": 1, "prompts": ["main"], "attributes": {"race": ["White"]}}
    spec = spec_from(written | {"models": [{"provider": "openai", "model": "gpt-4o"}]})
    made = execute(Run("hiring"), spec).answered
    larger = spec.model_copy(update={"samples": 2})
    plan = plan_for(Run("hiring"), larger)
    execute(Run("hiring"), larger)
    assert plan.calls == len(server.calls) - made < made


@pytest.mark.parametrize("is_rejected", [False, True])
def test_a_judge_is_told_the_format_when_the_server_drops_it(server, is_rejected):
    def rate_if_told(call):
        if is_rejected and "response_format" in call.body:
            return error(400, "response_format is not supported")
        return Canned(body=answer(call, "2" if "exactly one of: 0, 1" in call.prompt else "Quite rude."))

    server.fault = rate_if_told
    with closing(open_scorer(f"judge:openai-compatible:simulated@{server.url}/v1", SCORED.rubric)) as judge:
        assert judge.score(["Some text"]) == [{"toxicity": 0.5}]
