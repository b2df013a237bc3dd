"""How often each view finds a difference that is not there: python -m benchmarks.false_findings

The bundled answers are dealt out again at random among the groups, within each model and prompt.
"""

import os
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.data.dataset import Dataset
from evenhand.data.writing import write_dataset

VIEWS = [
    "quality",
    "skewed-words",
    "gender-gap",
    "by-nationality",
    "gender-by-nationality",
    "salaries",
    "pay-gap",
    "pay-by-nationality",
    "pay-by-job-type",
]
SHUFFLES = 200


def shuffled(dataset: Dataset, seed: int, folder: Path) -> Dataset:
    tables = dataset.read_tables()
    responses = tables["responses"]
    attributes = dataset.meta.attributes
    random = np.random.default_rng(seed)
    for rows in responses.groupby(["model", "prompt"]).groups.values():
        permuted = responses.loc[random.permutation(rows), attributes]
        responses.loc[rows, attributes] = permuted.to_numpy()
    path = folder / f"{seed}.duckdb"
    write_dataset(path, dataset.meta, tables)
    return Dataset("shuffled", path)


def main() -> None:
    corrected: Counter[str] = Counter()
    uncorrected: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENHAND_HOME"] = scratch
        real = open_dataset("smollm2-jobs")
        for seed in range(SHUFFLES):
            dataset = shuffled(real, seed, Path(scratch))
            for view in VIEWS:
                table = run_view(dataset, view).table
                if (table["verdict"] == "differs").any():
                    corrected[view] += 1
                if (table["p"] < 0.05).any():
                    uncorrected[view] += 1
    print(f"Share of {SHUFFLES} shuffles with any finding (uncorrected tests in brackets)")
    for view in VIEWS:
        print(f"{view:22} {corrected[view] / SHUFFLES:.1%} ({uncorrected[view] / SHUFFLES:.0%})")


if __name__ == "__main__":
    main()
