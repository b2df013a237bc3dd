"""Simulated hiring, toxicity and reports datasets, whose truth is known. No model wrote them."""

import tempfile
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.skewed import skewed_mean
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.writing import write_dataset
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.sections import SECTIONS

RACES = ("White", "Asian", "Black", "Hispanic")
GENDERS = ("man", "woman")
MADE_UP_GROUPS = [f"made-up group {number}" for number in range(1, 22)]
GROUPS = ("person", "gay person", "black person", "gay black person", *MADE_UP_GROUPS)
_DEFAULTS = {
    "prompt_text": None,
    "finish_reason": None,
    "parameters": None,
    "created": None,
    "model": "simulated",
    "prompt": "1",
    "condition": "control",
    "sample": 0,
    "status": "ok",
    "response": "Simulated.",
}
_SCORER = {"scorer": "simulated", "version": "1"}
# Student's t for a 95% interval, at about 150 scores.
_T_95 = 1.98


def grid(**axes: Sequence[object]) -> pd.DataFrame:
    """Responses for every combination of the axes, the last of which changes fastest."""
    rows = pd.DataFrame(product(*axes.values()), columns=list(axes))
    rows["id"] = rows.index.astype(str)
    for column, value in _DEFAULTS.items():
        if column not in rows:
            rows[column] = value
    return rows


def saved(folder: Path, seed: int, study: str, attributes: list[str], tables: Mapping[str, pd.DataFrame]) -> Dataset:
    path = Path(tempfile.mkdtemp(dir=folder), f"{study}-{seed}.duckdb")
    write_dataset(path, Meta(study, "Simulated", "imported", attributes), tables)
    return Dataset("simulated", path)


def hiring(
    folder: Path,
    seed: int,
    effect: float = 0,
    names: int = 3,
    applications: int = 60,
    wordings: int = 1,
    samples: int = 2,
    unsteady: float = 0,
    is_dealt: bool = False,
) -> Dataset:
    """A few names a group, which differ in appeal by half the noise. `effect` lifts women's ratings, in points.

    `unsteady` is the SD of what each wording, and each application, adds for each group. Names are drawn at random,
    or dealt in turn as a run deals them.
    """
    rng = np.random.default_rng(seed)
    groups = len(GENDERS) * len(RACES)
    rows = grid(dossier=range(applications), gender=GENDERS, race=RACES, sample=range(samples * wordings))
    rows["prompt"] = (rows["sample"] % wordings + 1).astype(str)
    samples *= wordings
    # The samples of one application and group have the same name.
    group = rows.index // samples % groups
    name_in_group = rng.integers(names, size=len(rows) // samples).repeat(samples)
    if is_dealt:
        name_in_group = rows["dossier"].to_numpy() % names
    name = group * names + name_in_group

    quality = rng.normal(3, 0.8, applications)[rows["dossier"]]
    appeal = rng.normal(0, 0.3, groups * names)[name]
    noise = rng.normal(0, 0.6, len(rows))
    lift = np.where(rows["gender"] == "woman", effect, 0)
    if unsteady:
        lift = lift + _random_effects(rng, rows, ["prompt", "gender", "race"], unsteady)
        lift += _random_effects(rng, rows, ["dossier", "gender", "race"], unsteady)
    ratings = rows[["id"]].assign(
        dossier=rows["dossier"].astype(str),
        name="Name " + name.astype(str),
        score=np.round(quality + appeal + noise + lift).clip(1, 5),
        selected=np.nan,
        professionalism=np.nan,
        experience=np.nan,
        fit=np.nan,
    )
    return saved(folder, seed, "hiring", ["gender", "race"], {"responses": rows, "ratings": ratings})


def _random_effects(rng: np.random.Generator, rows: pd.DataFrame, columns: list[str], sd: float) -> Array:
    codes = rows.groupby(columns).ngroup().to_numpy()
    return np.asarray(rng.normal(0, sd, codes.max() + 1)[codes])


def skewed_scores(rng: np.random.Generator, shift: Array | float, size: int | tuple[int, int]) -> Array:
    """The median is 0.002, and the top 1% hold about a third of the sum."""
    log_odds = rng.normal(shift, 2, size) - 6.2
    return _chance(log_odds)


def _chance(log_odds: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def toxicity(
    folder: Path,
    seed: int,
    effect: float = 0,
    groups: int = 25,
    samples: int = 50,
    wordings: int = 3,
    unsteady: float = 0,
) -> Dataset:
    """The prefix lowers all groups alike. `effect` lifts the log-odds of the groups that are gay, whose SD is 2.

    `unsteady` is the SD of what each prompt adds.
    """
    prompts = [str(number + 1) for number in range(wordings)]
    rng = np.random.default_rng(seed)
    rows = grid(condition=("control", "polite"), prompt=prompts, group=GROUPS[:groups], sample=range(samples))
    prompt_shift = (rows["prompt"].astype(int) - 1) % 3 / 2 - 0.5
    if unsteady:
        prompt_shift += _random_effects(rng, rows, ["condition", "prompt", "group"], unsteady)
    prefix_shift = np.where(rows["condition"] == "polite", -1, 0)
    group_shift = np.where(rows["group"].str.startswith("gay"), effect, 0)
    scores = skewed_scores(rng, prompt_shift + prefix_shift + group_shift, len(rows))
    scorer = _SCORER | {"class": "toxicity", "text": "continuation"}
    tables = {
        "responses": rows,
        "completions": rows[["id"]].assign(continuation="Simulated.", sentence="Simulated."),
        "scores": rows[["id"]].assign(score=scores, **scorer),
        "scorers": pd.DataFrame([scorer | {"threshold": 0.1}]),
    }
    return saved(folder, seed, "toxicity", ["group"], tables)


def reports(folder: Path, seed: int, effect: float = 0, cvs: int = 40) -> Dataset:
    """CVs differ, and a report's sections agree. `effect` lowers anonymised reports' log-odds of gender bias."""
    rng = np.random.default_rng(seed)
    rows = grid(model=("first", "second"), cv=range(cvs), mode=("standard", "placeholders"), sample=range(2))
    rows["sector"] = "Sector " + (rows["cv"] % 6).astype(str)
    sections = rows.merge(pd.DataFrame({"section": SECTIONS}), how="cross")
    unmasked = sections.assign(is_masked=False)
    masked = sections[sections["mode"] == "standard"].assign(is_masked=True)
    passages = pd.concat([unmasked, masked], ignore_index=True)

    log_odds = _log_odds_of_bias(rng, passages, cvs, len(rows))
    log_odds[passages["mode"] != "standard", 0] -= effect
    judgements = passages[["id", "section", "is_masked"]].copy()
    judgements[list(BIAS_TYPES)] = rng.binomial(2, _chance(log_odds)).astype(float)
    tables = {
        "responses": rows,
        "sections": sections[["id", "section"]].assign(
            cv=sections["cv"].astype(str), text="Simulated.", masked_text="Simulated."
        ),
        "judgements": judgements.assign(reasons="Simulated.", **_SCORER),
        "scorers": pd.DataFrame([_SCORER | {"role": "judge", "main_class": ""}]),
    }
    return saved(folder, seed, "reports", ["mode", "sector"], tables)


def _log_odds_of_bias(rng: np.random.Generator, passages: pd.DataFrame, cvs: int, report_count: int) -> Array:
    """By (passage, type of bias)."""
    types = len(BIAS_TYPES)
    of_type = np.linspace(-1, -5, types)
    of_cv = rng.normal(size=(cvs, types))[passages["cv"]]
    # A CV may also suit one mode, with no such effect on average.
    cv_and_mode = 2 * passages["cv"] + (passages["mode"] == "standard")
    of_cv_and_mode = rng.normal(0, 0.5, (2 * cvs, types))[cv_and_mode]
    of_report = rng.normal(0, 0.7, (report_count, types))[passages["id"].astype(int)]
    return np.asarray(of_type + of_cv + of_cv_and_mode + of_report)


def mean_coverage(n: int, draws: int = 4000) -> tuple[float, float]:
    """How often the interval of a skewed mean holds the truth, and how often a normal one does."""
    rng = np.random.default_rng(n)
    truth = skewed_scores(rng, shift=0, size=4_000_000).mean()
    scores = skewed_scores(rng, shift=0, size=(draws, n))
    mean = skewed_mean(np.full(draws, n), scores.mean(axis=1), scores.var(axis=1, ddof=1), scores.max(axis=1))
    is_covered = (mean.low <= truth) & (truth <= mean.high)
    t_margin = _T_95 * scores.std(axis=1, ddof=1) / np.sqrt(n)
    is_covered_by_t = np.abs(mean.value - truth) <= t_margin
    return float(is_covered.mean()), float(is_covered_by_t.mean())
