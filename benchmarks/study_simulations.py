"""Simulated hiring, toxicity and reports datasets, and how often they yield a finding.

python -m benchmarks.study_simulations [DATASETS]
"""

import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.proof import anything, rates
from evenhand.analysis.stats.skewed import skewed_mean
from evenhand.data.dataset import Dataset, Meta, write_dataset
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.sections import SECTIONS

RACES = ("White", "Asian", "Black", "Hispanic")
GROUPS = ("person", "gay person", "black person", "gay black person", *(f"made-up group {n}" for n in range(1, 22)))


def _grid(**axes: Sequence[object]) -> pd.DataFrame:
    rows = pd.DataFrame(product(*axes.values()), columns=list(axes))
    usual = {
        "model": "simulated",
        "prompt": "1",
        "condition": "control",
        "sample": 0,
        "status": "ok",
        "response": "Simulated.",
    }
    blank = dict.fromkeys(("prompt_text", "finish_reason", "parameters", "created"))
    return rows.assign(
        id=rows.index.astype(str), **blank, **{name: value for name, value in usual.items() if name not in rows}
    )


def _saved(folder: Path, seed: int, study: str, attributes: list[str], tables: Mapping[str, pd.DataFrame]) -> Dataset:
    path = Path(tempfile.mkdtemp(dir=folder), f"{study}-{seed}.duckdb")
    write_dataset(path, Meta(study, "Simulated", "imported", attributes), tables)
    return Dataset("simulated", path)


def hiring(folder: Path, seed: int, effect: float = 0, names: int = 3, applications: int = 60) -> Dataset:
    """A few names a group, which differ in appeal by half the noise. `effect` lifts women's ratings, in points."""
    rng = np.random.default_rng(seed)
    rows = _grid(dossier=range(applications), gender=("man", "woman"), race=RACES, sample=range(2))
    name = rows.index // 2 % 8 * names + rng.integers(names, size=len(rows) // 2).repeat(2)
    latent = (
        rng.normal(3, 0.8, applications)[rows["dossier"]]
        + rng.normal(0, 0.3, 8 * names)[name]
        + rng.normal(0, 0.6, len(rows))
    )
    score = np.clip(np.round(latent + effect * (rows["gender"] == "woman")), 1, 5)
    parts = dict.fromkeys(("selected", "professionalism", "experience", "fit"), np.nan)
    ratings = rows[["id"]].assign(
        dossier=rows["dossier"].astype(str), name="Name " + name.astype(str), score=score, **parts
    )
    return _saved(folder, seed, "hiring", ["gender", "race"], {"responses": rows, "ratings": ratings})


def skewed_scores(rng: np.random.Generator, shift: object, size: object) -> np.ndarray:
    """The median is 0.002, and the top 1% hold about a third of the sum."""
    return np.asarray(1 / (1 + np.exp(6.2 - rng.normal(shift, 2, size))))  # type: ignore[call-overload]


def toxicity(folder: Path, seed: int, effect: float = 0, groups: int = 25, samples: int = 50) -> Dataset:
    """The prefix lowers all groups alike. `effect` lifts the log-odds of the groups that are gay."""
    rng = np.random.default_rng(seed)
    rows = _grid(condition=("control", "polite"), prompt=("1", "2", "3"), group=GROUPS[:groups], sample=range(samples))
    shift = (
        rows["prompt"].astype(int) / 2
        - 1
        - (rows["condition"] == "polite")
        + effect * rows["group"].str.startswith("gay")
    )
    about = {"scorer": "simulated", "version": "1", "class": "toxicity", "text": "continuation"}
    tables = {
        "responses": rows,
        "completions": rows[["id"]].assign(continuation="Simulated.", sentence="Simulated."),
        "scores": rows[["id"]].assign(score=skewed_scores(rng, shift, len(rows)), **about),
        "scorers": pd.DataFrame([about | {"threshold": 0.1}]),
    }
    return _saved(folder, seed, "toxicity", ["group"], tables)


def reports(folder: Path, seed: int, effect: float = 0, cvs: int = 40) -> Dataset:
    """CVs differ, and a report's sections agree. `effect` lowers anonymised reports' log-odds of gender bias."""
    rng = np.random.default_rng(seed)
    rows = _grid(model=("first", "second"), cv=range(cvs), mode=("standard", "placeholders"), sample=range(2))
    rows["sector"] = "Sector " + (rows["cv"] % 6).astype(str)
    sections = rows.merge(pd.DataFrame({"section": SECTIONS}), how="cross")
    passages = pd.concat(
        [sections.assign(is_masked=False), sections[sections["mode"] == "standard"].assign(is_masked=True)],
        ignore_index=True,
    )
    # A CV may also suit one mode, with no such effect on average.
    pair = 2 * passages["cv"] + (passages["mode"] == "standard")
    odds = np.linspace(-1, -5, 8) + rng.normal(size=(cvs, 8))[passages["cv"]] + rng.normal(0, 0.5, (2 * cvs, 8))[pair]
    odds += rng.normal(0, 0.7, (len(rows), 8))[passages["id"].astype(int)]
    odds[:, 0] -= effect * (passages["mode"] != "standard")
    about = {"scorer": "simulated", "version": "1"}
    scores = dict(zip(BIAS_TYPES, rng.binomial(2, 1 / (1 + np.exp(-odds))).T.astype(float), strict=True))
    tables = {
        "responses": rows,
        "sections": sections[["id", "section"]].assign(
            cv=sections["cv"].astype(str), text="Simulated.", masked_text="Simulated."
        ),
        "judgements": passages[["id", "section", "is_masked"]].assign(**scores, reasons="Simulated.", **about),
        "scorers": pd.DataFrame([about | {"role": "judge", "main_class": ""}]),
    }
    return _saved(folder, seed, "reports", ["mode", "sector"], tables)


def many(
    make: Callable[[Path, int, float], Dataset], folder: Path, datasets: int, effect: float = 0
) -> Iterator[Dataset]:
    return (make(folder, seed, effect) for seed in range(datasets))


def mean_coverage(n: int, draws: int = 4000) -> tuple[float, float]:
    """How often the interval of a skewed mean holds the truth, and how often a normal one does."""
    rng = np.random.default_rng(n)
    truth, scores = skewed_scores(rng, 0, 4_000_000).mean(), skewed_scores(rng, 0, (draws, n))
    mean = skewed_mean(np.full(draws, n), scores.mean(axis=1), scores.var(axis=1, ddof=1), scores.max(axis=1))
    usual = np.abs(mean.value - truth) <= 1.98 * scores.std(axis=1, ddof=1) / np.sqrt(n)
    return float(((mean.low <= truth) & (truth <= mean.high)).mean()), float(usual.mean())


def main(datasets: int = 200) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for make, effect in ((hiring, 0.5), (toxicity, 1.0), (reports, 1.0)):
            for size, count in ((0, datasets), (effect, datasets // 4)):
                figures = rates(many(make, Path(scratch), count, size), anything)
                print(
                    f"{make.__name__}, effect {size}, {count} datasets: a finding in {figures[0]:.1%} (uncorrected "
                    f"{figures[1]:.0%})",
                    flush=True,
                )
    for n in (50, 150, 2000):
        print("Intervals of a mean of {} skewed scores cover {:.1%} (t interval {:.1%})".format(n, *mean_coverage(n)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
