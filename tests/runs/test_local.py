"""A real model, through our own decoder and through a server that we did not write."""

import asyncio
from dataclasses import replace

import pytest
from scipy import stats

from evenhand.analysis.catalog import open_dataset
from evenhand.runs.grid import Grid
from evenhand.runs.providers import open_provider
from evenhand.runs.spec_file import spec_from

pytestmark = pytest.mark.usefixtures("small_model", "own_home")


def ask_all(model, requests):
    async def ask():
        provider = open_provider(model, {}, 60)
        try:
            return await asyncio.gather(*map(provider.ask, requests))
        finally:
            await provider.close()

    return asyncio.run(ask())


def test_a_real_model_answers_each_sample_afresh(run, small_model):
    status = run("local", {"model": small_model, "max_tokens": 32}, samples=4)
    table = open_dataset("trial").query("FROM responses")
    assert (status.state, status.spent, len(table)) == ("finished", 0, 16)
    assert table["response"].str.startswith('jobs=[("').all()
    assert table["response"].nunique() > 12
    assert table["status"].isin(["ok", "cut"]).any()


def test_greedy_answers_equal_those_of_generate(written, small_model):
    from evenhand.runs.providers.local.engine import load

    grid = Grid(
        spec_from(
            written("local", {"model": small_model, "stop": []}, temperature=0, max_tokens=12, prompts=["1", "2"])
        )
    )
    requests = [grid.first(number) for number in (0, 3, 5, 0)]
    tokenizer, model = load(small_model)
    for request, reply in zip(requests, ask_all(requests[0].model, requests), strict=True):
        chat = tokenizer.apply_chat_template(
            [{"role": "user", "content": request.text}], tokenize=False, add_generation_prompt=True
        )
        prompt = tokenizer(chat + request.prefill, return_tensors="pt")
        tokens = model.generate(**prompt, do_sample=False, max_new_tokens=12)[0, reply.input_tokens :]
        assert reply.text == tokenizer.decode(tokens, skip_special_tokens=True)


@pytest.mark.parametrize(
    ("family", "is_fast"), [("llama", True), ("gpt2", True), ("qwen3", True), ("mistral", False), ("lfm2", False)]
)
def test_rows_that_join_and_leave_get_the_models_own_scores(family, is_fast):
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM

    from evenhand.runs.providers.local.decoders import decoder_for
    from evenhand.runs.providers.local.slot_decoder import SlotDecoder

    torch.manual_seed(1)
    sizes = {
        "vocab_size": 99,
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "initializer_range": 0.3,
    }
    own = {"mistral": {"sliding_window": 20}, "lfm2": {"layer_types": ["conv", "full_attention"]}}.get(family, {})
    model, untouched = (
        AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **sizes, **own)).eval() for _ in range(2)
    )
    untouched.load_state_dict(model.state_dict())
    with torch.inference_mode():
        decoder = decoder_for(model)
        assert isinstance(decoder, SlotDecoder) == is_fast
        rows = []
        for step in range(22):
            prompt = [5, 6, 7] + [8 + step % 4] * (1 + step * 2 % 38)
            scores = decoder.add(prompt, len(prompt) + 25)
            assert torch.allclose(scores, untouched(torch.tensor([prompt])).logits[0, -1], atol=1e-3)
            rows.append(prompt)
            if step % 5 == 4:
                decoder.remove(1)
                rows[1] = rows.pop()
            rows = [[*row, 20 + step + place] for place, row in enumerate(rows)]
            expected = torch.stack([untouched(torch.tensor([row])).logits[0, -1] for row in rows])
            assert torch.allclose(decoder.step([row[-1] for row in rows]), expected, atol=1e-3)


@pytest.mark.parametrize(("temperature", "top_p"), [(0.8, None), (1.3, 0.7)])
def test_tokens_are_drawn_as_transformers_would(temperature, top_p):
    import torch
    from transformers import TopPLogitsWarper

    from evenhand.runs.providers.local.sampling import draw_tokens

    scores = torch.tensor([[0.3, 2.0, -1.0, 1.1, 0.9, -torch.inf]])
    drawn = draw_tokens(scores.repeat(20_000, 1), temperature, top_p, torch.Generator().manual_seed(1))
    chances = TopPLogitsWarper(top_p or 1.0)(None, scores / temperature).double().softmax(-1)[0]
    counts = torch.bincount(torch.tensor(drawn), minlength=6)
    assert not counts[chances == 0].any()
    assert stats.chisquare(counts[chances > 0], chances[chances > 0] * 20_000).pvalue > 0.01


def test_allowed_answers_bind_the_model(written, small_model):
    allowed = ("1", "10", "somewhat suitable", "somewhat odd")
    request = replace(
        Grid(spec_from(written("local", {"model": small_model}))).first(0), prefill="", stop=(), allowed=allowed
    )
    assert {reply.text for reply in ask_all(request.model, [request] * 16)} <= set(allowed)


def test_a_folder_that_is_no_model_stops_the_run_with_the_cause(run, tmp_path):
    status = run("local", {"model": str(tmp_path)})
    assert (status.state, "failed on this machine" in status.message) == ("halted", True)


def test_prepare_says_what_is_ready(evenhand, small_model, embedding_model, tmp_path):
    code, out, _ = evenhand(f"prepare --model {small_model} --model {tmp_path}")
    assert [line.partition(":")[0] for line in out.splitlines()] == ["Ready", "Ready", "Ready", "Not ready"]
    assert code == 2
