"""How the views' time and memory grow with ten times the job, in every study: python -m benchmarks.growth [STUDY]...

The answers are simulated. Each larger dataset has ten times the answers, spread over more of one thing.
"""

import re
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
from evenhand.analysis.registry import run_view, views_of
from evenhand.data.dataset import Dataset
from evenhand.data.writing import write_dataset

_TIMES = 10
# A quicker view is taken to need this long, since the ratio to a few milliseconds is mostly noise.
_NOTICEABLE_SECONDS = 0.05
# The studies that count words, and the tables and columns that hold them.
_WITH_WORDS = ("jobs", "custom-text")
_ENDINGS = list("abcdefghij")
_TEXTS = {"jobs": ("items", "title"), "custom": ("readings", "text")}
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
    return _saved_beside(dataset, column, tables)


def _with_more_words(dataset: Dataset) -> Dataset:
    """Each word becomes ten. Pay becomes exact to the dollar, so that there are more amounts too."""
    tables = dataset.read_tables()
    random = np.random.default_rng(0)
    name, column = _TEXTS[dataset.meta.study]
    endings = random.choice(_ENDINGS, len(tables[name]))
    tables[name][column] = list(map(_with_ending, tables[name][column], endings))
    if "items" in tables:
        items = tables["items"]
        items["salary"] += random.integers(1000, size=len(items))
        tables["titles"] = tables["titles"].merge(pd.DataFrame({"ending": _ENDINGS}), how="cross")
        tables["titles"]["title"] = list(map(_with_ending, tables["titles"]["title"], tables["titles"].pop("ending")))
    return _saved_beside(dataset, "words", tables)


def _with_ending(text: str, ending: str) -> str:
    return re.sub(r"\w+", rf"\g<0>{ending}", text)


def _saved_beside(dataset: Dataset, more: str, tables: dict[str, pd.DataFrame]) -> Dataset:
    path = dataset.path.with_name(f"more-{more}.duckdb")
    write_dataset(path, dataset.meta, tables)
    return Dataset(dataset.name, path)


def _seconds(dataset: Dataset) -> pd.Series:
    """Of processor time, for each view in turn. The first pays for the scan."""
    fresh = Dataset(dataset.name, dataset.path)
    seconds = {}
    names = [name for name, view in views_of(fresh).items() if not view.lists_answers]
    for name in dict.fromkeys(["findings", *names]):
        start = time.process_time()
        run_view(fresh, name)
        seconds[name] = time.process_time() - start
    return pd.Series(seconds)


def _megabytes(dataset: Dataset) -> float:
    """The peak of Python's and NumPy's memory."""
    tracemalloc.start()
    _seconds(dataset)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def report(name: str, scratch: Path) -> None:
    make, attribute, with_more_cases = STUDIES[name]
    usual = make(Path(tempfile.mkdtemp(dir=scratch)), 1)
    # The first run loads the libraries.
    _seconds(usual)
    seconds = _seconds(usual)
    memory = _megabytes(usual)
    print(f"{name}, {usual.response_count:,} answers: {seconds.sum():.2f} s, {memory:.0f} MB", flush=True)

    large = make(Path(tempfile.mkdtemp(dir=scratch)), _TIMES)
    larger = {"answers": large, "models": _split(large, "model"), "groups": _split(large, attribute)}
    if with_more_cases:
        larger["cases"] = with_more_cases(scratch, 1)
    if name in _WITH_WORDS:
        larger["words"] = _with_more_words(large)
    for what, dataset in larger.items():
        own = _seconds(dataset)
        growth = own / seconds.clip(lower=_NOTICEABLE_SECONDS)
        if what == "models":
            # With one model, these have nothing to do.
            growth = growth.drop(["gap-change", "common-lean"])
        print(
            f"  {what}: {own.sum() / seconds.sum():.1f} times the time, {_megabytes(dataset) / memory:.1f} the memory; "
            f"findings {growth['findings']:.1f}, and the most {growth.idxmax()} {growth.max():.1f}",
            flush=True,
        )


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or STUDIES:
            report(name, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
