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

from benchmarks.dashboard import address_of, ask_for, megabytes
from benchmarks.loopback import loopback
from benchmarks.server import EVENHAND, Server, serving
from evenhand.analysis.catalog import open_dataset
from evenhand.components.dashboards import dashboard_of

VIEWERS, CLICKS, PAUSE = 20, 12, 10
PATHS = ["", "claim", *dashboard_of("jobs").pages, "answers", "compare"]


def viewer(server: Server, number: int, start: float, countries: list[str]) -> list[float]:
    """Each searches for a word of their own, which nobody else may be sent."""
    choose, times = random.Random(number), []
    offset = choose.uniform(0, PAUSE)
    with connect(address_of(server), max_size=None) as socket:
        for click in range(CLICKS):
            time.sleep(max(0, start + offset + click * PAUSE - time.perf_counter()))
            filters = choose.choice(
                [
                    {},
                    {"prompt": choose.choice("123")},
                    {"nationality": choose.choice(countries)},
                    {"model": "SmolLM2-1.7B-Instruct"},
                ]
            )
            seconds, sent = ask_for(
                socket, choose.choice(PATHS), urlencode(filters | {"search": f"viewer-{number}-only"})
            )
            if sent.count(b"-only") != sent.count(f"viewer-{number}-only".encode()) + sent.count(b"read-only"):
                raise RuntimeError(f"Viewer {number} was sent another's search.")
            times.append(seconds)
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, loopback(1) as models:
        os.environ["EVENHAND_HOME"] = scratch
        countries = open_dataset("smollm2-jobs").values["nationality"]
        model = {"provider": "openai-compatible", "model": "simulated", "base_url": f"{models.url}/v1"}
        (spec := Path(scratch, "meanwhile.toml")).write_text(tomli_w.dumps({"samples": 4, "models": [model]}))
        with serving(Path(scratch)) as server, ThreadPoolExecutor(VIEWERS) as pool:
            with connect(address_of(server), max_size=None) as socket:
                ask_for(socket, "", "")
                alone = [ask_for(socket, path, "gender=woman")[0] for path in PATHS]
            running, start = (
                subprocess.Popen([EVENHAND, "run", str(spec), "--yes"], stderr=subprocess.DEVNULL),
                time.perf_counter(),
            )
            times = np.concatenate(
                list(pool.map(lambda number: viewer(server, number, start, countries), range(VIEWERS)))
            )
            print(f"One viewer alone: median {np.median(alone):.2f} s")
            print(
                f"{len(times)} updates: median {np.median(times):.2f} s, 95% within {np.quantile(times, 0.95):.2f} s, "
                f"worst {times.max():.2f} s"
            )
            print(f"Server: {megabytes(server)}. The run's exit code by then: {running.poll()}")
            running.wait()


if __name__ == "__main__":
    main()
