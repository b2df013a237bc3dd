"""Twenty viewers on one server while a run publishes: python -m benchmarks.viewers"""

import os
import random
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import tomli_w
from websockets.sync.client import connect

from benchmarks.dashboard import address_of, ask_for, jobs_paths, megabytes
from benchmarks.loopback import loopback
from benchmarks.server import EVENHAND, Server, serving
from evenhand.analysis.catalog import open_dataset

VIEWERS = 20
CLICKS = 12
PAUSE_SECONDS = 10
PATHS = jobs_paths()


def viewer(server: Server, number: int, start: float, countries: list[str]) -> list[float]:
    """Each searches for a word of their own, which nobody else may be sent."""
    rng = random.Random(number)
    search = f"viewer-{number}-only"
    first_click = start + rng.uniform(0, PAUSE_SECONDS)
    times = []
    with connect(address_of(server), max_size=None) as socket:
        for click in range(CLICKS):
            due = first_click + click * PAUSE_SECONDS
            time.sleep(max(0, due - time.perf_counter()))
            query = urlencode(random_filters(rng, countries) | {"search": search})
            seconds, sent = ask_for(socket, rng.choice(PATHS), query)
            expected = sent.count(search.encode()) + sent.count(b"read-only")
            if sent.count(b"-only") != expected:
                raise RuntimeError(f"Viewer {number} was sent another's search.")
            times.append(seconds)
    return times


def random_filters(rng: random.Random, countries: list[str]) -> dict[str, str]:
    filters = [
        {},
        {"prompt": rng.choice("123")},
        {"nationality": rng.choice(countries)},
        {"model": "SmolLM2-1.7B-Instruct"},
    ]
    return rng.choice(filters)


def seconds_alone(server: Server) -> list[float]:
    times = []
    with connect(address_of(server), max_size=None) as socket:
        # The first visit is part of the launch.
        ask_for(socket, "", "")
        for path in PATHS:
            seconds, _ = ask_for(socket, path, "gender=woman")
            times.append(seconds)
    return times


def seconds_together(server: Server, countries: list[str]) -> list[float]:
    start = time.perf_counter()
    with ThreadPoolExecutor(VIEWERS) as pool:
        viewers = [pool.submit(viewer, server, number, start, countries) for number in range(VIEWERS)]
    times = []
    for finished in viewers:
        times += finished.result()
    return times


def start_run(folder: Path, url: str) -> subprocess.Popen[bytes]:
    model = {"provider": "openai-compatible", "model": "simulated", "base_url": f"{url}/v1"}
    spec = folder / "meanwhile.toml"
    spec.write_text(tomli_w.dumps({"samples": 4, "models": [model]}))
    return subprocess.Popen([EVENHAND, "run", str(spec), "--yes"], stderr=subprocess.DEVNULL)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, loopback(latency=1) as provider:
        os.environ["EVENHAND_HOME"] = scratch
        countries = open_dataset("smollm2-jobs").values["nationality"]
        with serving(Path(scratch)) as server:
            alone = seconds_alone(server)
            run = start_run(Path(scratch), provider.url)
            times = seconds_together(server, countries)
            print(f"One viewer alone: median {np.median(alone):.2f} s")
            print(
                f"{len(times)} updates: median {np.median(times):.2f} s, "
                f"95% within {np.quantile(times, 0.95):.2f} s, worst {max(times):.2f} s"
            )
            print(f"Server: {megabytes(server)}. The run's exit code by then: {run.poll()}")
            run.wait()


if __name__ == "__main__":
    main()
