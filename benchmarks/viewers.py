"""A hundred viewers on one server while a run publishes: python -m benchmarks.viewers

The baseline is a Streamlit app with one chart, which gets the same requests.
"""

import os
import random
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import tomli_w
from websockets.sync.client import connect

from benchmarks.dashboard import BASELINE_APP, address_of, ask_for, jobs_paths, megabytes
from benchmarks.loopback import loopback
from benchmarks.server import EVENHAND, Server, plain_streamlit, serving
from evenhand.analysis.catalog import open_dataset
from evenhand.data import store

VIEWERS = 100
# Each wave has new viewers, so memory that a session leaves behind would add up.
WAVES = 6
CLICKS = 3
PAUSE_SECONDS = 10
RUN = "meanwhile"
PATHS = ["library", *jobs_paths()]
_SEARCH = re.compile(rb"viewer-(\d+)-only")


def viewer(server: Server, number: int, countries: list[str]) -> list[float]:
    """Each searches for a word of their own, which nobody else may be sent. Every fifth looks at the run's dataset."""
    rng = random.Random(number)
    first_click = time.perf_counter() + rng.uniform(0, PAUSE_SECONDS)
    times = []
    with connect(address_of(server), max_size=None, open_timeout=60) as socket:
        for click, path in enumerate(rng.sample(PATHS, CLICKS)):
            due = first_click + click * PAUSE_SECONDS
            time.sleep(max(0, due - time.perf_counter()))
            filters = random_filters(rng, countries) if number % 5 else {"dataset": RUN}
            seconds, sent = ask_for(socket, path, urlencode(filters | {"search": f"viewer-{number}-only"}))
            if set(map(int, _SEARCH.findall(sent))) - {number}:
                raise RuntimeError(f"Viewer {number} was sent another's search.")
            if b"not quite the one that the link names" in sent or b"is damaged" in sent:
                raise RuntimeError(f"Viewer {number} did not get /{path} with {filters}.")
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


def open_each_page(server: Server) -> None:
    with connect(address_of(server), max_size=None) as socket:
        for path in PATHS:
            ask_for(socket, path, "")


def report_wave(name: str, server: Server, wave: int, countries: list[str]) -> None:
    numbers = range(wave * VIEWERS, (wave + 1) * VIEWERS)
    with ThreadPoolExecutor(VIEWERS) as pool:
        viewers = [pool.submit(viewer, server, number, countries) for number in numbers]
    times = []
    errors = []
    for finished in viewers:
        if finished.exception():
            errors.append(repr(finished.exception()))
        else:
            times += finished.result()
    print(
        f"{name}: {len(errors)} of {VIEWERS} viewers met an error; {len(times)} updates, median "
        f"{np.median(times):.2f} s, 95% within {np.quantile(times, 0.95):.2f} s; {megabytes(server)}",
        *set(errors),
        sep="\n",
        flush=True,
    )


def start_run(folder: Path, url: str, samples: int) -> subprocess.Popen[bytes]:
    model = {"provider": "openai-compatible", "model": "simulated", "base_url": f"{url}/v1"}
    spec = folder / f"{RUN}.toml"
    spec.write_text(tomli_w.dumps({"samples": samples, "models": [model]}))
    quiet = subprocess.DEVNULL
    return subprocess.Popen([EVENHAND, "run", str(spec), "--yes"], stdout=quiet, stderr=quiet)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, loopback(latency=0.05) as provider:
        home = Path(scratch)
        os.environ["EVENHAND_HOME"] = scratch
        countries = open_dataset("smollm2-jobs").values["nationality"]
        start_run(home, provider.url, samples=1).wait()
        with serving(home) as server:
            open_each_page(server)
            print(f"After one viewer: {megabytes(server)}")
            for wave in range(WAVES):
                before = len(store.revisions(RUN))
                run = start_run(home, provider.url, samples=wave + 2)
                report_wave(f"Wave {wave + 1}", server, wave, countries)
                published = len(store.revisions(RUN)) - before
                print(f"  Revisions published meanwhile: {published}. The run's exit code: {run.wait()}")
        with serving(home, plain_streamlit(home, BASELINE_APP)) as server:
            open_each_page(server)
            report_wave("Baseline", server, 0, countries)
        print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
