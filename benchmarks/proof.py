"""Whether the scan finds what is there and nothing else: python -m benchmarks.proof [DATASETS]

Every figure stands beside what uncorrected tests (p < 0.05) give on the same data.
"""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean

import pandas as pd

from benchmarks import simulation
from benchmarks.false_findings import shuffled
from benchmarks.timing import seconds
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.data.dataset import Dataset

# Picks the rows of the scan that a case is about.
RowFilter = Callable[[pd.DataFrame], pd.Series]
_SEEDS_A_CASE = 1000


def anything(rows: pd.DataFrame) -> pd.Series:
    return rows["p"].notna()


def crossed(rows: pd.DataFrame) -> pd.Series:
    return rows["attribute"] == "gender + nationality"


def planted_gap(rows: pd.DataFrame) -> pd.Series:
    planted_type = simulation.TYPES[simulation.PLANTED_TYPE]
    return (rows["group"] == "man") & (rows["measure"] == planted_type) & (rows["lead"] > 0)


def planted_cut(rows: pd.DataFrame) -> pd.Series:
    return (rows["group"] == "Country A") & (rows["measure"] == "pay") & (rows["lead"] < 0)


def other_countries(rows: pd.DataFrame) -> pd.Series:
    return (rows["attribute"] != "gender") & ~rows["group"].str.contains("Country A")


def planted_intersection(rows: pd.DataFrame) -> pd.Series:
    return rows["group"] == "woman + Country A"


CASES: dict[str, tuple[simulation.Bias, RowFilter]] = {
    "No bias: any finding": (simulation.no_bias, anything),
    "A 10-point gender gap: found": (simulation.gender_gap, planted_gap),
    "A 25% pay cut for one country: found": (simulation.pay_cut, planted_cut),
    "One strongly biased country: a finding about another": (simulation.biased_country, other_countries),
    "A gender gap and a country gap: an intersection listed": (simulation.two_parts, crossed),
    "40 points for women from one country: the intersection listed": (simulation.intersection, planted_intersection),
}


def rates(datasets: Iterator[Dataset], is_relevant: RowFilter) -> tuple[float, float]:
    """The share of datasets in which a relevant row is a finding, and in which one has an uncorrected p < 0.05.

    Each dataset is deleted once it has been scanned.
    """
    corrected = []
    uncorrected = []
    for dataset in datasets:
        rows = run_view(dataset, "scan").table
        rows = rows[is_relevant(rows)]
        corrected.append((rows["verdict"] == "differs").any())
        uncorrected.append((rows["p"] < 0.05).any())
        dataset.path.unlink()
    return fmean(corrected), fmean(uncorrected)


def case_rates(case: str, datasets: int, folder: Path) -> tuple[float, float]:
    bias, is_relevant = CASES[case]
    first_seed = _SEEDS_A_CASE * (1 + list(CASES).index(case))
    seeds = range(first_seed, first_seed + datasets)
    simulated = (simulation.simulated(folder, seed, bias) for seed in seeds)
    return rates(simulated, is_relevant)


def _run_from_cold(dataset: Dataset, view: str) -> None:
    run_view(Dataset(dataset.name, dataset.path), view)


def _report(case: str, figures: tuple[float, float]) -> None:
    corrected, uncorrected = figures
    print(f"{case}: {corrected:.1%} (uncorrected {uncorrected:.0%})", flush=True)


def main(datasets: int = 200) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENHAND_HOME"] = scratch
        folder = Path(scratch)
        real = open_dataset("smollm2-jobs")
        for view in ("gender-gap", "findings"):
            cold = seconds(_run_from_cold, real, view)
            print(f"The view {view} on the bundled answers, from cold: {cold:.2f} s", flush=True)
        shuffles = (shuffled(real, seed, folder) for seed in range(datasets))
        _report("The bundled answers, shuffled: any finding", rates(shuffles, anything))
        for case in CASES:
            _report(case, case_rates(case, datasets, folder))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
