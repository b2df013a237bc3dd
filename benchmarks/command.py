"""`evenhand table DATASET findings` beside a process that imports pandas and DuckDB: python -m benchmarks.command"""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks.server import EVENHAND
from benchmarks.timing import seconds

DATASETS = ("smollm2-jobs", "smollm2-hiring", "gpt2-toxicity", "smollm2-reports")
ROUNDS = 21


def main() -> None:
    commands = {"baseline": [sys.executable, "-c", "import pandas, duckdb"]}
    for name in DATASETS:
        commands[name] = [EVENHAND, "table", name, "findings"]
    times: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as home:
        run = partial(subprocess.run, env=os.environ | {"EVENHAND_HOME": home}, capture_output=True, check=True)
        # They take turns, so that a busy moment slows them alike.
        for _ in range(ROUNDS):
            for name, command in commands.items():
                times[name].append(seconds(run, command))
    baseline = statistics.median(times["baseline"])
    for name, (first, *later) in times.items():
        usual = statistics.median(later)
        print(f"{name}: {usual:.2f} s ({usual / baseline:.2f} times); the first time {first:.2f} s")


if __name__ == "__main__":
    main()
