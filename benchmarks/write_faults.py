"""Fails each write, sync and rename of one publish in turn, DuckDB's own included. Needs Linux and strace.

python -m benchmarks.write_faults
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd

from evenhand.data import store
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.errors import UserError

_CALLS = ("write", "pwrite64", "sendfile", "ftruncate", "fsync", "fdatasync", "rename", "mkdir")
_META = Meta("jobs", "Old", "published", [])
_TABLES = {"figures": pd.DataFrame({"model": [f"model {number}" for number in range(50_000)]})}


def main() -> None:
    outcomes: Counter[tuple[str, str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EVENHAND_HOME"] = folder
        for call in _CALLS:
            for how_long, suffix in (("once", ""), ("from then on", "+")):
                for number in count(1):
                    outcome = _outcome(f"{call}:error=ENOSPC:when={number}{suffix}", Path(folder, "trace"))
                    if outcome is None:
                        break
                    outcomes[call, how_long, outcome] += 1
    for (call, how_long, outcome), times in outcomes.items():
        print(f"{call} fails {how_long}: {outcome}, {times} times")
    sys.exit(any(outcome.startswith("WRONG") for _, _, outcome in outcomes))


def _outcome(fault: str, trace: Path) -> str | None:
    """None if the publish makes too few such calls to meet the fault."""
    store.publish("mine", _META, _TABLES)
    command = ["strace", "-f", "-o", str(trace), "-e", f"inject={fault}", "-p", str(os.getpid())]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as tracer:
        assert tracer.stderr
        if b"attached" not in tracer.stderr.readline():
            sys.exit("strace may not attach to this process.")
        try:
            store.publish("mine", replace(_META, title="New"), _TABLES)
            expected = "New"
        except UserError:
            expected = "Old"
        finally:
            tracer.terminate()
    is_right = _is_whole(expected)
    store.delete("mine")
    if "(INJECTED)" not in trace.read_text():
        return None
    if not is_right:
        return f"WRONG at {fault}"
    return "saved whole" if expected == "New" else "refused, and the old revision is whole"


def _is_whole(title: str) -> bool:
    try:
        dataset = Dataset("mine", store.open_revision("mine").path)
        return dataset.meta.title == title and dataset.matches_fingerprint()
    except UserError:
        return False


if __name__ == "__main__":
    main()
