"""The local provider beside plain `generate` on the jobs grid: python -m benchmarks.local_model [MODEL]

Both get the same 120 prompts, sampling and stop, and are timed with the model already loaded.
"""

import asyncio
import sys
import time
from collections.abc import Sequence

import torch

from evenhand.runs.grid import Grid, ModelRequest
from evenhand.runs.providers import open_provider
from evenhand.runs.providers.local.engine import load
from evenhand.runs.spec_file import spec_from

BATCH_SIZES = (16, 64)
TIMEOUT_SECONDS = 600


def generate_seconds(requests: Sequence[ModelRequest], batch_size: int) -> float:
    first = requests[0]
    settings = first.model
    tokenizer, model = load(settings.model)
    tokenizer.padding_side = "left"
    chats = [[{"role": "user", "content": request.text}] for request in requests]
    prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    texts = [prompt + first.prefill for prompt in prompts]
    # Ending on every token that holds the stop is faster than generate's own stop_strings.
    stop_tokens = [token for text, token in tokenizer.get_vocab().items() if first.stop[0] in text]

    start = time.perf_counter()
    for offset in range(0, len(texts), batch_size):
        batch = tokenizer(texts[offset : offset + batch_size], return_tensors="pt", padding=True)
        with torch.inference_mode():
            model.generate(
                **batch,
                do_sample=True,
                temperature=settings.temperature,
                top_k=0,
                max_new_tokens=settings.max_tokens,
                eos_token_id=[tokenizer.eos_token_id, *stop_tokens],
            )
    return time.perf_counter() - start


async def provider_seconds(requests: Sequence[ModelRequest]) -> tuple[float, int]:
    """The seconds, and the tokens written in them."""
    provider = open_provider(requests[0].model, {}, TIMEOUT_SECONDS)
    # The first call loads the model.
    await provider.ask(requests[0])
    start = time.perf_counter()
    replies = await asyncio.gather(*map(provider.ask, requests))
    seconds = time.perf_counter() - start
    await provider.close()
    return seconds, sum(reply.output_tokens or 0 for reply in replies)


def main(name: str = "HuggingFaceTB/SmolLM2-135M-Instruct") -> None:
    spec = spec_from({"samples": 1, "models": [{"provider": "local", "model": name}]})
    grid = Grid(spec)
    requests = [grid.first(number) for number in grid.rounds()]
    seconds, tokens = asyncio.run(provider_seconds(requests))
    print(f"local: {seconds:.0f} s for {len(requests)} answers, {tokens / seconds:.0f} tokens a second")
    for size in BATCH_SIZES:
        plain = generate_seconds(requests, size)
        print(f"generate in batches of {size}: {plain:.0f} s, so local is {plain / seconds:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
