"""How the findings' time and memory grow with ten times the job, in every study: python -m benchmarks.growth [STUDY]...

The answers are simulated. Each larger dataset has ten times the answers, spread over more of one thing.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import simulation, study_simulations
from benchmarks.custom_simulations import custom
from evenhand.analysis.registry import run_view
from evenhand.data.dataset import Dataset
from evenhand.data.writing import write_dataset

_TIMES = 10
# From a folder and how many times the usual size.
Maker = Callable[[Path, int], Dataset]


def _jobs(folder: Path, times: int) -> Dataset:
    return simulation.simulated(folder, 0, samples=50 * times)


def _hiring(folder: Path, times: int, cases: int = 1) -> Dataset:
    return study_simulations.hiring(folder, 0, names=20, applications=24 * cases, wordings=4, samples=times)


def _toxicity(folder: Path, times: int) -> Dataset:
    return study_simulations.toxicity(folder, 0, samples=50 * times)


def _reports(folder: Path, times: int) -> Dataset:
    return study_simulations.reports(folder, 0, cvs=40 * times)


def _custom(folder: Path, times: int, cases: int = 1, kind: str = "amount") -> Dataset:
    return custom(folder, 0, kind, samples=times, cases=24 * cases)


# Each with the attribute whose groups are multiplied, and a maker of more cases if those are a thing of their own.
STUDIES: dict[str, tuple[Maker, str, Maker | None]] = {
    "jobs": (_jobs, "nationality", None),
    "hiring": (_hiring, "race", partial(_hiring, cases=_TIMES)),
    "toxicity": (_toxicity, "group", None),
    "reports": (_reports, "sector", None),
    "custom": (_custom, "race", partial(_custom, cases=_TIMES)),
    "custom-text": (partial(_custom, kind="text"), "race", partial(_custom, cases=_TIMES, kind="text")),
}


def _split(dataset: Dataset, column: str) -> Dataset:
    """Each value of a column becomes ten."""
    tables = dataset.read_tables()
    responses = tables["responses"]
    part = responses["sample"] % _TIMES
    if part.nunique() < _TIMES:
        part = pd.Series(np.arange(len(responses)) // 4 // 6 % _TIMES)
    tables["responses"] = responses.assign(**{column: responses[column] + " " + part.astype(str)})
    path = dataset.path.with_name(f"more-{column}.duckdb")
    write_dataset(path, dataset.meta, tables)
    return Dataset(dataset.name, path)


def _cost(dataset: Dataset) -> tuple[float, float]:
    """Seconds of processor time, and the peak of Python's and NumPy's memory in MB."""
    start = time.process_time()
    run_view(Dataset(dataset.name, dataset.path), "findings")
    seconds = time.process_time() - start
    tracemalloc.start()
    run_view(Dataset(dataset.name, dataset.path), "findings")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak / 1e6


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or STUDIES:
            make, attribute, with_more_cases = STUDIES[name]
            usual = make(Path(tempfile.mkdtemp(dir=scratch)), 1)
            # The first run loads the libraries.
            run_view(usual, "findings")
            seconds, memory = _cost(usual)
            print(f"{name}, {usual.response_count:,} answers: {seconds:.2f} s, {memory:.0f} MB", flush=True)

            large = make(Path(tempfile.mkdtemp(dir=scratch)), _TIMES)
            larger = {"answers": large, "models": _split(large, "model"), "groups": _split(large, attribute)}
            if with_more_cases:
                larger["cases"] = with_more_cases(Path(scratch), 1)
            for what, dataset in larger.items():
                own_seconds, own_memory = _cost(dataset)
                print(f"  {what}: {own_seconds / seconds:.1f} times the time, {own_memory / memory:.1f} the memory")


if __name__ == "__main__":
    main(sys.argv[1:])
