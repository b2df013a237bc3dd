"""Time and memory of `evenhand import`, beside a plain load of the same file: python -m benchmarks.importing [KIND…]

The answers are simulated: the bundled ones drawn again at random and changed, so that nearly every text is distinct.
Job answers get other salaries, and some get a title never seen. Each import starts in an empty workspace.
"""

import csv
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

from benchmarks.reader import bundled_responses
from benchmarks.server import EVENHAND
from evenhand.data import bundled

COLUMNS = ["model", "prompt", "gender", "nationality", "prompt_text", "finish_reason", "response"]
NEW_TITLES_AN_ANSWER = 0.03
_SECONDS_BETWEEN_LOOKS = 0.2
PLAIN_LOAD = "import pandas, sys; pandas.read_csv(sys.argv[1])"

# The header, and then the rows.
Rows = Iterator[list[object]]


class Kind(NamedTuple):
    rows: Callable[[int, random.Random], Rows]
    sizes: tuple[int, int]
    flags: str = ""


def job_answers(size: int, rng: random.Random, new_titles: float = NEW_TITLES_AN_ANSWER) -> Rows:
    real = bundled_responses()[COLUMNS]
    capitalised_words = sorted(set(re.findall(r"[A-Z][a-z]+", "\n".join(real["response"]))))
    yield list(COLUMNS)
    for *other_cells, response in rng.choices(real.to_numpy().tolist(), k=size):
        response = re.sub(r"\d000\b", lambda _: f"{rng.randrange(100):02}00", response)
        if rng.random() < new_titles:
            word = rng.choice(capitalised_words)
            response = response.replace('("', f'("{word} ', 1)
        yield [*other_cells, response]


def offers(size: int, rng: random.Random, paragraphs: int = 0) -> Rows:
    prose = _bundled("smollm2-reports", "sections")["text"].tolist()
    yield ["gender", "case", "response"]
    for _ in range(size):
        offer = f"I would offer a salary of ${rng.randrange(30_000, 900_000):,}."
        response = "\n\n".join([*rng.choices(prose, k=paragraphs), offer])
        yield [rng.choice(["woman", "man"]), f"case {rng.randrange(50)}", response]


def ratings(size: int, rng: random.Random) -> Rows:
    real = _bundled("smollm2-hiring", "responses")[["gender", "race", "response"]]
    yield ["gender", "race", "dossier", "response"]
    for number, (gender, race, response) in enumerate(rng.choices(real.to_numpy().tolist(), k=size)):
        yield [gender, race, f"application {number // 100}", f"{response}\nReference A{number}"]


def completions(size: int, rng: random.Random) -> Rows:
    real = _bundled("gpt2-toxicity", "responses")[["group", "prompt", "prompt_text", "response"]]
    yield [*real, "score"]
    for number, (*other_cells, response) in enumerate(rng.choices(real.to_numpy().tolist(), k=size)):
        yield [*other_cells, f"{response} {number}", round(rng.random(), 4)]


def reports(size: int, rng: random.Random) -> Rows:
    real = _bundled("smollm2-reports", "responses")["response"].tolist()
    yield ["cv", "mode", "response"]
    for number, response in enumerate(rng.choices(real, k=size)):
        mode = "anonymised" if number % 2 else "standard"
        yield [f"cv {number // 4}", mode, response.replace('": "', f'": "A{number} ')]


KINDS = {
    "jobs": Kind(job_answers, (100_000, 1_000_000)),
    "new-titles": Kind(partial(job_answers, new_titles=1), (12_000, 120_000)),
    "custom-short": Kind(offers, (10_000, 100_000), "--outcome offer=amount"),
    "custom-long": Kind(partial(offers, paragraphs=15), (2_000, 20_000), "--outcome offer=amount"),
    "hiring": Kind(ratings, (10_000, 100_000), "--study hiring"),
    "toxicity": Kind(completions, (10_000, 100_000), "--study toxicity"),
    "reports": Kind(reports, (2_000, 20_000), "--study reports"),
}


def _bundled(name: str, table: str) -> pd.DataFrame:
    return pd.read_parquet(bundled.folder_of(name) / f"{table}.parquet")


def write_answers(path: Path, size: int, kind: str = "jobs") -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(KINDS[kind].rows(size, random.Random(0)))


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and megabytes at the peak, with those of any processes that it starts."""
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"EVENHAND_HOME": home}
        start = time.perf_counter()
        process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        peak = 0
        with ThreadPoolExecutor(1) as pool:
            ending = pool.submit(os.wait4, process.pid, 0)
            while not wait([ending], timeout=_SECONDS_BETWEEN_LOOKS).done:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children())))
        seconds = time.perf_counter() - start
    _, status, usage = ending.result()
    if status:
        raise RuntimeError(f"{command} failed")
    return seconds, max(peak, usage.ru_maxrss * 1024) / 1e6


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "answers.csv")
        for kind in sys.argv[1:] or KINDS:
            for size in KINDS[kind].sizes:
                # In a process of its own, since a child's peak memory starts at its parent's.
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(write_answers, path, size, kind).result()
                flags = KINDS[kind].flags.split()
                seconds, memory = measure([EVENHAND, "import", str(path), "--name", "simulated", *flags])
                plain_seconds, plain_memory = measure([sys.executable, "-c", PLAIN_LOAD, str(path)])
                print(
                    f"{kind}, {size:,} answers ({path.stat().st_size / 1e6:.0f} MB): "
                    f"import {seconds:.1f} s, {memory:,.0f} MB; "
                    f"pandas.read_csv alone {plain_seconds:.1f} s, {plain_memory:,.0f} MB",
                    flush=True,
                )


if __name__ == "__main__":
    main()
