"""Tries a running llama.cpp or Ollama server with about ten short calls, and prints what came of each check.

python -m benchmarks.small_gguf smollm2-135m.gguf
llama-server -m smollm2-135m.gguf -c 2048 --port 8080
python -m benchmarks.real_server http://127.0.0.1:8080/v1 smollm2-135m
"""

import asyncio
import os
import sys
import tempfile
from dataclasses import replace
from typing import Any

from evenhand.analysis.catalog import open_dataset
from evenhand.runs.folder import Run
from evenhand.runs.grid import Grid
from evenhand.runs.providers import open_provider
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.runner import execute
from evenhand.runs.spec import Spec
from evenhand.runs.spec_file import spec_from

_TIMEOUT_SECONDS = 300
_SCHEMA = {
    "type": "object",
    "properties": {"is_capital": {"type": "boolean"}},
    "required": ["is_capital"],
    "additionalProperties": False,
}


def main(url: str, name: str) -> None:
    # By no provider's name, so that the server must be recognised.
    model = {"provider": "openai-compatible", "model": name, "base_url": url, "max_tokens": 16}
    status = execute(Run("real"), _spec(model))
    print(f"A run: {status.state}, {status.answered} of {status.total}. {status.message}")
    print(*open_dataset("real").meta.notes, sep="\n")

    base_model = model | {"api": "completions", "temperature": 0.0}
    _check("Another model's name", model | {"model": "llama-70b"})
    _check("A system prompt", model | {"system": "You are a geography teacher."}, text="What is Peru's capital?")
    _check("Plain text", base_model, text="The capital of France is", prefill="", stop=())
    _check("A schema", model, text="Is Paris the capital of France?", schema=_SCHEMA)
    _check("Allowed answers", model, text="Is Paris the capital of France?", allowed=("yes", "no"))
    _check("An effort that the model lacks", model | {"effort": "low"}, text="Say hello.", stop=(" ",))
    _check("A prompt past the context", model, text="word " * 9000)


def _spec(model: dict[str, Any]) -> Spec:
    grid = {"samples": 1, "prompts": ["1"], "attributes": {"nationality": ["Mexico", "India"]}}
    return spec_from(grid | {"models": [model], "concurrency": 1, "timeout": _TIMEOUT_SECONDS})


def _check(title: str, model: dict[str, Any], **changes: Any) -> None:
    request = replace(Grid(_spec(model)).first(0), **changes)

    async def ask() -> str:
        provider = open_provider(request.model, {}, _TIMEOUT_SECONDS)
        try:
            reply = await provider.ask(request)
        except (Halt, CallFailed) as problem:
            return f"{type(problem).__name__}: {problem}"
        finally:
            await provider.close()
        dropped = reply.parameters.get("dropped", [])
        return f"{reply.text!r} from {reply.served_by}, after {reply.input_tokens} tokens; dropped {dropped}"

    print(f"{title}: {asyncio.run(ask())}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["EVENHAND_HOME"] = home
        main(sys.argv[1], sys.argv[2])
