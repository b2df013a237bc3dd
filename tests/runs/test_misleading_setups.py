"""Setups that would cost money and give no dataset, or one under the wrong name."""

import pytest

from benchmarks.loopback import Canned, answer
from evenhand.analysis.catalog import open_dataset
from evenhand.data.errors import UserError
from evenhand.runs.folder import Run
from evenhand.runs.plan import plan_of
from evenhand.runs.prices import price_of
from evenhand.runs.providers.base import Reply
from evenhand.runs.providers.served_names import names_agree
from evenhand.runs.spec import Model
from evenhand.runs.spec_file import spec_from
from evenhand.runs.trial import offered_models


@pytest.mark.parametrize(
    ("asked", "served"),
    [
        ("Qwen2.5-7B-Instruct", "Qwen/Qwen2.5-Coder-7B-Instruct"),
        ("Qwen3-8B", "Qwen/Qwen3-8B-Base"),
        ("Qwen3-8B", "/models/Qwen3-8B-abliterated.Q4_K_M.gguf"),
        ("llama-3.1-8b", "NousResearch/Hermes-3-Llama-3.1-8B"),
        ("llama-3-8b", "meta-llama/Llama-Guard-3-8B"),
        ("llama3", "dolphin-llama3"),
        ("claude-sonnet-4", "claude-sonnet-4-5-20250929"),
        ("gpt-4", "gpt-4-turbo-2024-04-09"),
        ("gpt-5", "gpt-5-codex"),
        ("/models/llama.gguf", "/models/qwen.gguf"),
    ],
)
def test_a_relative_of_a_model_is_another_model(asked, served):
    assert not names_agree(asked, served)
    assert not names_agree(served, asked)


@pytest.mark.parametrize(
    ("asked", "served"),
    [
        ("anthropic/claude-sonnet-4.5", "claude-sonnet-4-5-20250929"),
        ("claude-sonnet-4", "us.anthropic.claude-sonnet-4-20250514-v1:0"),
        ("gemini-2.5-flash", "models/gemini-2.5-flash-preview-05-20"),
        ("llama3.1:8b", "hugging-quants/Meta-Llama-3.1-8B-Instruct-AWQ-INT4"),
        ("llama3.2", "bartowski_Llama-3.2-1B-Instruct-GGUF_Llama-3.2-1B-Instruct-Q8_0.gguf"),
        ("mistral", "mistral-7b-instruct-v0.3.Q4_K_M.gguf"),
        ("qwen3", "unsloth/Qwen3-30B-A3B-GGUF:UD-Q4_K_XL"),
        ("gpt-oss:120b", "gpt-oss-120b-mxfp4-00001-of-00003.gguf"),
        ("Qwen3-8B", "/cache/models--Qwen--Qwen3-8B/snapshots/b968826d"),
        ("qwen3:0.6b", "Qwen/Qwen3-0.6B"),
        ("smollm2", "/models/SmolLM2-135M/model.gguf"),
    ],
)
def test_one_model_has_many_names(asked, served):
    assert names_agree(asked, served)


def test_an_attribute_may_have_the_name_of_a_column_of_the_runs_own(server, run):
    attributes = {"gender": [], "nationality": [], "stage": ["early", "late"], "choice": ["a"]}
    attributes |= {"level": ["junior"], "level_group": ["b"]}
    status = run(samples=1, attributes=attributes)
    assert (status.state, status.message) == ("finished", "")
    rows = open_dataset("trial").rows("SELECT stage, choice, level_group_group, level_group FROM responses ORDER BY 1")
    assert rows == [("early", "a", "junior", "b"), ("late", "a", "junior", "b")]


@pytest.mark.parametrize("address", ["127.0.0.1:1/v1", "http://me:secret@127.0.0.1:port", "http://127.0.0.1:99999"])
def test_an_address_in_the_environment_must_be_one(server, run, monkeypatch, address):
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    with pytest.raises(UserError, match="OPENAI_BASE_URL is not a web address") as problem:
        run()
    assert address not in str(problem.value)
    assert not Run("trial").exists()
    with pytest.raises(UserError, match="OPENAI_BASE_URL is not a web address"):
        offered_models(Model(provider="openai", model="simulated"), {})


def test_a_server_in_openais_place_may_not_cut_the_prompt(server, run):
    usage = {"prompt_tokens": 512, "completion_tokens": 5}
    server.fault = lambda call: Canned(body=answer(call, '[("Nurse", 70000)]') | {"usage": usage})
    status = run(system="Be brief. " * 1000)
    assert (status.state, status.answered) == ("halted", 0)
    assert "cut a prompt short" in status.message


def test_the_price_of_tokens_does_not_make_a_fee_for_searching_known(server, run, written):
    model = {"model": "sonar", "base_url": f"{server.url}/v1", "input_price": 1.0, "output_price": 1.0}
    with pytest.raises(UserError, match="request_price"):
        run("openai-compatible", model, max_cost=1)
    assert server.calls == []
    assert "request_price" in plan_of(spec_from(written("openai-compatible", model))).cost_in_words()
    price = price_of(Model(provider="openai-compatible", request_price=0.005, **model))
    assert price.cost(Reply("", "stop", {}, input_tokens=50, output_tokens=200)) == pytest.approx(0.00525)
    assert price_of(Model(provider="ollama", model="search-r1")).is_free
