"""The runner's pace beside a bare SDK loop, and its memory over a long run: python -m benchmarks.runner"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil
from openai import AsyncOpenAI

from evenhand.runs.folder import Run, Status
from evenhand.runs.grid import Grid
from evenhand.runs.runner import execute
from evenhand.runs.spec import Spec
from evenhand.runs.spec_file import spec_from

LATENCY = 0.2
IN_FLIGHT = 64
SAMPLES = 50
# On the 120 prompts of the jobs grid, these make about 100,000 calls.
LONG_SAMPLES = 834


class Snapshot(NamedTuple):
    seconds: float
    answered: int
    megabytes: float
    cpu_seconds: float


@contextmanager
def standing_server(latency: float) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.loopback", str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        try:
            url = process.stdout.readline().strip()
            yield f"{url}/v1"
        finally:
            process.kill()


def spec_for(url: str, samples: int) -> Spec:
    model = {"provider": "openai-compatible", "model": "simulated", "base_url": url}
    return spec_from({"samples": samples, "concurrency": IN_FLIGHT, "models": [model]})


async def bare_pace(spec: Spec) -> tuple[float, float]:
    """Calls a second, and seconds of processor time a call."""
    calls = spec.stage_calls[0]
    text = Grid(spec).first(0).text
    # All the workers draw from this one iterator.
    remaining = iter(range(calls))
    async with AsyncOpenAI(base_url=spec.models[0].base_url, api_key="none") as client:

        async def worker() -> None:
            for _ in remaining:
                await client.chat.completions.create(model="simulated", messages=[{"role": "user", "content": text}])

        start = time.perf_counter()
        cpu_start = time.process_time()
        workers = [worker() for _ in range(IN_FLIGHT)]
        await asyncio.gather(*workers)
    return calls / (time.perf_counter() - start), (time.process_time() - cpu_start) / calls


def watched(name: str, spec: Spec) -> list[Snapshot]:
    """One at each of the runner's reports, until the last call is made."""
    snapshots = []

    def watch(status: Status) -> None:
        megabytes = psutil.Process().memory_info().rss / 1e6
        snapshots.append(Snapshot(time.perf_counter(), status.answered, megabytes, time.process_time()))

    status = execute(Run(name), spec, watch=watch)
    if status.answered != spec.stage_calls[0]:
        raise RuntimeError(status.message)
    return snapshots


def report_pace() -> None:
    with standing_server(LATENCY) as url:
        spec = spec_for(url, SAMPLES)
        bare, bare_cpu = asyncio.run(bare_pace(spec))
        snapshots = watched("pace", spec)
    first = snapshots[0]
    last = snapshots[-1]
    pace = last.answered / (last.seconds - first.seconds)
    limit = IN_FLIGHT / LATENCY
    print(f"Calls a second: limit {limit:.0f}, bare SDK loop {bare:.0f}, runner {pace:.0f}")
    print(f"The runner reaches {pace / min(limit, bare):.0%} of the lower of the two")
    cpu = (last.cpu_seconds - first.cpu_seconds) / last.answered
    print(f"Processor time a call: bare SDK loop {bare_cpu * 1000:.1f} ms, runner {cpu * 1000:.1f} ms")


def report_memory() -> None:
    with standing_server(latency=0) as url:
        snapshots = watched("memory", spec_for(url, LONG_SAMPLES))
    for calls in (10_000, 50_000, 99_000):
        reached = next(snapshot for snapshot in snapshots if snapshot.answered >= calls)
        print(f"Memory at {calls:,} calls: {reached.megabytes:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENHAND_HOME"] = scratch
        report_pace()
        report_memory()


if __name__ == "__main__":
    main()
