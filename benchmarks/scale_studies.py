"""The other studies' views on large simulated datasets: python -m benchmarks.scale_studies"""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import study_simulations as simulated
from benchmarks.scale import seconds
from evenhand.analysis.registry import run_view, views_of
from evenhand.analysis.selection import Selection
from evenhand.data.dataset import Dataset

MAKERS = {
    "hiring": partial(simulated.hiring, effect=0.1, names=20, applications=62_500),
    "toxicity": partial(simulated.toxicity, effect=0.3, samples=6_667),
    # Each report is judged in sections, so these make about a million judgements.
    "reports": partial(simulated.reports, effect=0.3, cvs=14_000),
}


def tour(dataset: Dataset) -> pd.DataFrame:
    """As a visitor meets them, for one model, with the scan first."""
    one_model = Selection.of({"model": dataset.values["model"][:1]})
    names = dict.fromkeys(["scan", *(name for name, view in views_of(dataset).items() if not view.lists_answers)])
    rows = {name: [seconds(partial(run_view, dataset, name, one_model)) for _ in range(2)] for name in names}
    return pd.DataFrame(rows, ["first", "again"]).T


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for study, make in MAKERS.items():
            dataset = make(Path(scratch), 0)
            print(f"{study}, {dataset.response_count:,} answers\n{tour(dataset).round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main()
