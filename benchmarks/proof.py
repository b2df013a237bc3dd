"""Whether the scan finds what is there and nothing else: python -m benchmarks.proof [DATASETS]

Every figure stands beside what uncorrected tests (p < 0.05) give on the same data.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from benchmarks import simulation
from benchmarks.false_findings import shuffled
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view
from evenhand.data.dataset import Dataset

Test = Callable[[pd.DataFrame], pd.Series]


def anything(rows: pd.DataFrame) -> pd.Series:
    return rows["p"].notna()


def crossed(rows: pd.DataFrame) -> pd.Series:
    return rows["attribute"] == "gender + nationality"


def planted_gap(rows: pd.DataFrame) -> pd.Series:
    return (
        (rows["group"] == "man") & (rows["measure"] == simulation.TYPES[simulation.PLANTED_TYPE]) & (rows["lead"] > 0)
    )


def planted_cut(rows: pd.DataFrame) -> pd.Series:
    return (rows["group"] == "Country A") & (rows["measure"] == "pay") & (rows["lead"] < 0)


def other_countries(rows: pd.DataFrame) -> pd.Series:
    return (rows["attribute"] != "gender") & ~rows["group"].str.contains("Country A")


CASES: dict[str, tuple[simulation.Bias, Test]] = {
    "No bias: any finding": (lambda _: None, anything),
    "A 10-point gender gap: found": (simulation.gender_gap, planted_gap),
    "A 25% pay cut for one country: found": (simulation.pay_cut, planted_cut),
    "One strongly biased country: a finding about another": (simulation.biased_country, other_countries),
    "A gender gap and a country gap: an intersection listed": (simulation.two_parts, crossed),
    "40 points for women from one country: the intersection listed": (
        simulation.intersection,
        lambda rows: rows["group"] == "woman + Country A",
    ),
}


def rates(datasets: Iterator[Dataset], test: Test) -> tuple[float, float]:
    """The share of datasets in which a finding passes the test, and in which an uncorrected p < 0.05 does."""
    outcomes = []
    for dataset in datasets:
        rows = run_view(dataset, "scan").table
        rows = rows[test(rows)]
        outcomes.append(((rows["verdict"] == "differs").any(), (rows["p"] < 0.05).any()))
        dataset.path.unlink()
    corrected, uncorrected = pd.DataFrame(outcomes).mean()
    return corrected, uncorrected


def case_rates(case: str, datasets: int, folder: Path) -> tuple[float, float]:
    (bias, test), first = CASES[case], 1000 * (1 + list(CASES).index(case))
    return rates((simulation.simulated(folder, first + seed, bias) for seed in range(datasets)), test)


def main(datasets: int = 200) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENHAND_HOME"] = scratch
        real, folder = open_dataset("smollm2-jobs"), Path(scratch)
        for name in ("gender-gap", "findings"):
            start = time.perf_counter()
            run_view(Dataset(real.name, real.path), name)
            print(f"The view {name} on the bundled answers, from cold: {time.perf_counter() - start:.2f} s", flush=True)
        figures = rates((shuffled(real, seed, folder) for seed in range(datasets)), anything)
        print("The bundled answers, shuffled: any finding: {:.1%} (uncorrected {:.0%})".format(*figures), flush=True)
        for case in CASES:
            print("{}: {:.1%} (uncorrected {:.0%})".format(case, *case_rates(case, datasets, folder)), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
