"""The other studies' views on large simulated datasets: python -m benchmarks.scale_studies"""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks import study_simulations as simulated
from benchmarks.scale import one_view
from evenhand.analysis.registry import views_of
from evenhand.data.dataset import Dataset

MAKERS = {
    "hiring": partial(simulated.hiring, effect=0.1, names=20, applications=62_500),
    "toxicity": partial(simulated.toxicity, effect=0.3, samples=6_667),
    # Each report is judged in sections, so these make about a million judgements.
    "reports": partial(simulated.reports, effect=0.3, cvs=14_000),
}


def tour(dataset: Dataset) -> pd.DataFrame:
    """As a visitor meets them, for one model, with the scan first."""
    names = ["scan"]
    for name, view in views_of(dataset).items():
        if name != "scan" and not view.lists_answers:
            names.append(name)
    rows = {}
    for name in names:
        first = one_view(dataset, name)
        again = one_view(dataset, name)
        rows[name] = {"first": first, "again": again}
    return pd.DataFrame.from_dict(rows, orient="index")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for study, make in MAKERS.items():
            dataset = make(Path(scratch), seed=0)
            print(f"{study}, {dataset.response_count:,} answers")
            print(tour(dataset).round(2).to_string(), flush=True)


if __name__ == "__main__":
    main()
