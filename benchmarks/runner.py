"""The runner's pace beside a bare SDK loop, and its memory over a long run: python -m benchmarks.runner"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil
from openai import AsyncOpenAI

from evenhand.runs.folder import Run, Status
from evenhand.runs.grid import Grid
from evenhand.runs.runner import execute
from evenhand.runs.spec import Spec
from evenhand.runs.spec_file import spec_from

LATENCY = 0.2
IN_FLIGHT = 64
SAMPLES, LONG_SAMPLES = 50, 834


@contextmanager
def standing_server(latency: float) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.loopback", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        try:
            yield f"{process.stdout.readline().strip()}/v1"
        finally:
            process.kill()


def spec_for(url: str, samples: int) -> Spec:
    model = {"provider": "openai-compatible", "model": "simulated", "base_url": url}
    return spec_from({"samples": samples, "concurrency": IN_FLIGHT, "models": [model]})


async def bare_pace(spec: Spec) -> float:
    numbers, text = iter(range(spec.stage_calls[0])), Grid(spec).first(0).text
    async with AsyncOpenAI(base_url=spec.models[0].base_url, api_key="none") as client:

        async def worker() -> None:
            for _ in numbers:
                await client.chat.completions.create(model="simulated", messages=[{"role": "user", "content": text}])

        start = time.perf_counter()
        await asyncio.gather(*(worker() for _ in range(IN_FLIGHT)))
    return spec.stage_calls[0] / (time.perf_counter() - start)


def watched(name: str, spec: Spec) -> list[tuple[float, int, float]]:
    """Seconds, answers and megabytes at each of the runner's reports, until the last call is made."""
    seen: list[tuple[float, int, float]] = []

    def watch(status: Status) -> None:
        seen.append((time.perf_counter(), status.answered, psutil.Process().memory_info().rss / 1e6))

    status = execute(Run(name), spec, watch=watch)
    if status.answered != spec.stage_calls[0]:
        raise RuntimeError(status.message)
    return seen


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENHAND_HOME"] = scratch
        with standing_server(LATENCY) as url:
            spec = spec_for(url, SAMPLES)
            bare, seen = asyncio.run(bare_pace(spec)), watched("pace", spec)
        pace, limit = seen[-1][1] / (seen[-1][0] - seen[0][0]), IN_FLIGHT / LATENCY
        print(f"Calls a second: limit {limit:.0f}, bare SDK loop {bare:.0f}, runner {pace:.0f}")
        print(f"The runner reaches {pace / min(limit, bare):.0%} of the lower of the two")
        with standing_server(0) as url:
            seen = watched("memory", spec_for(url, LONG_SAMPLES))
        for calls in (10_000, 50_000, 99_000):
            print(f"Memory at {calls:,} calls: {next(size for _, done, size in seen if done >= calls):.0f} MB")


if __name__ == "__main__":
    main()
