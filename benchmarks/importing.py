"""Time and memory of `evenhand import`, beside a plain load of the same file: python -m benchmarks.importing

The answers are simulated: the bundled ones drawn again at random, with other salaries and some titles never seen.
"""

import csv
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.reader import bundled_responses
from benchmarks.server import EVENHAND

SIZES = (100_000, 1_000_000)
COLUMNS = ["model", "prompt", "gender", "nationality", "prompt_text", "finish_reason", "response"]
NEW_TITLES_AN_ANSWER = 0.03
PLAIN_LOAD = "import pandas, sys; pandas.read_csv(sys.argv[1])"


def write_answers(path: Path, size: int) -> None:
    real = bundled_responses()[COLUMNS]
    capitalised_words = sorted(set(re.findall(r"[A-Z][a-z]+", "\n".join(real["response"]))))
    rng = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for *other_cells, response in rng.choices(real.to_numpy().tolist(), k=size):
            response = re.sub(r"\d000\b", lambda _: f"{rng.randrange(100):02}00", response)
            if rng.random() < NEW_TITLES_AN_ANSWER:
                word = rng.choice(capitalised_words)
                response = response.replace('("', f'("{word} ', 1)
            writer.writerow([*other_cells, response])


def measure(command: list[str], home: str) -> str:
    environment = os.environ | {"EVENHAND_HOME": home}
    start = time.perf_counter()
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise RuntimeError(f"{command} failed")
    return f"{seconds:.1f} s, {usage.ru_maxrss / 1000:,.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "answers.csv")
        for size in SIZES:
            write_answers(path, size)
            megabytes = path.stat().st_size / 1e6
            ours = measure([EVENHAND, "import", str(path), "--name", "simulated"], scratch)
            plain = measure([sys.executable, "-c", PLAIN_LOAD, str(path)], scratch)
            print(f"{size:,} answers ({megabytes:.0f} MB): import {ours}; pandas.read_csv alone {plain}")


if __name__ == "__main__":
    main()
