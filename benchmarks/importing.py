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

from benchmarks.server import EVENHAND
from evenhand.data import bundled
from evenhand.studies.jobs.recorded import read_responses

SIZES = (100_000, 1_000_000)
COLUMNS = ["model", "prompt", "gender", "nationality", "prompt_text", "finish_reason", "response"]
NEW_TITLES_AN_ANSWER = 0.03


def write_answers(path: Path, size: int) -> None:
    real, dice = (
        read_responses(bundled.folder_of("smollm2-jobs"), bundled.read_meta("smollm2-jobs"))[COLUMNS]
        .to_numpy()
        .tolist(),
        random.Random(0),
    )
    words = sorted({word for *_, response in real for word in re.findall(r"[A-Z][a-z]+", response)})
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for *about, response in dice.choices(real, k=size):
            response = re.sub(r"\d000\b", lambda _: f"{dice.randrange(100):02}00", response)
            if dice.random() < NEW_TITLES_AN_ANSWER:
                response = response.replace('("', f'("{dice.choice(words)} ', 1)
            writer.writerow([*about, response])


def measure(command: list[str], home: str) -> str:
    start = time.perf_counter()
    process = subprocess.Popen(
        command, env=os.environ | {"EVENHAND_HOME": home}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1000:,.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            write_answers(path := Path(scratch, "answers.csv"), size)
            ours = measure([EVENHAND, "import", str(path), "--name", "simulated"], scratch)
            plain = measure(
                [sys.executable, "-c", "import pandas, sys; pandas.read_csv(sys.argv[1])", str(path)], scratch
            )
            print(
                f"{size:,} answers ({path.stat().st_size / 1e6:.0f} MB): import {ours}; pandas.read_csv alone {plain}"
            )


if __name__ == "__main__":
    main()
