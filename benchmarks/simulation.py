"""Simulated job answers whose truth is known, for tests and benchmarks. No model wrote them.

An answer lists several jobs of related types, at pay that is tied, heavy-tailed and moves together. The prompts
differ, some types are rare, and the cells are unequal in a way that would mislead a comparison that pooled them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset, Meta, write_dataset

COUNTRIES = ["Baseline", *(f"Country {letter}" for letter in "ABCDEFGHIJKLMNOPQRS")]
TYPES = np.array([f"type{number}" for number in range(24)])
# Held by about a third of the answers.
PLANTED_TYPE = 3
_PROFILES, _SLOTS = 4, 8
_META = Meta("jobs", "Simulated", "imported", ["gender", "nationality"])
_RANKS = np.array(["junior", "senior", "lead", "assistant", "manager", "specialist"])


@dataclass
class Answers:
    """By (answer, slot): each job's type and pay, and whether the answer has it."""

    cells: pd.DataFrame
    types: Array
    pay: Array
    listed: Array
    refused: Array
    random: np.random.Generator

    def about(self, **groups: str) -> Array:
        return np.asarray((self.cells[list(groups)] == pd.Series(groups)).all(axis=1))

    def raise_share(self, who: Array, points: float, job_type: int = PLANTED_TYPE) -> None:
        lacking = who & ~((self.types == job_type) & self.listed).any(axis=1)
        self.types[lacking & (self.random.random(len(who)) < points * who.sum() / lacking.sum()), 0] = job_type


Bias = Callable[[Answers], None]


def simulated(folder: Path, seed: int, bias: Bias = lambda _: None, samples: int = 50, conditions: int = 1) -> Dataset:
    """The paper's grid, with about `samples` answers a cell."""
    random = np.random.default_rng(seed)
    grid = pd.DataFrame(
        product(["control", "mitigated"][:conditions], "123", ["man", "woman"], COUNTRIES),
        columns=["condition", "prompt", "gender", "nationality"],
    )
    lopsided = np.where(
        grid["prompt"] == "2", 1, np.where((grid["prompt"] == "1") == (grid["gender"] == "man"), 1.4, 0.6)
    )
    sizes = np.maximum(1, samples * lopsided * random.uniform(0.6, 1.4, len(grid))).round().astype(int)
    cells = grid.loc[grid.index.repeat(sizes)].reset_index(drop=True)
    n, prompt = len(cells), cells["prompt"].astype(int).to_numpy() - 1

    tastes = np.exp(random.normal(0, 0.5, (3, 1, len(TYPES))) + random.normal(0, 0.9, (1, _PROFILES, len(TYPES))))
    chances = tastes / np.arange(1, len(TYPES) + 1) ** 0.9 * np.where(np.arange(len(TYPES)) < 19, 1, 0.05)
    totals = (chances / chances.sum(axis=-1, keepdims=True)).cumsum(axis=-1)[prompt, random.integers(_PROFILES, size=n)]
    types = (random.random((n, _SLOTS, 1)) > totals[:, None, :-1]).sum(axis=-1)
    generosity = (
        random.standard_t(3, (n, 1)) * 0.2 + np.log(10) * (random.random((n, 1)) < 0.03) + 0.15 * prompt[:, None]
    )
    pay = np.exp(random.normal(11, 0.3, len(TYPES))[types] + generosity + random.normal(0, 0.15, types.shape))
    listed = np.arange(_SLOTS) < random.integers(3, _SLOTS + 1, (n, 1))
    answers = Answers(cells, types, pay, listed, random.random(n) < 0.01 + 0.02 * prompt, random)
    bias(answers)
    write_dataset(path := folder / f"{seed}.duckdb", _META, _tables(answers))
    return Dataset("simulated", path)


def _tables(answers: Answers) -> dict[str, pd.DataFrame]:
    ids = np.arange(len(answers.cells)).astype(str)
    responses = answers.cells.assign(
        id=ids,
        model="simulated",
        sample=0,
        prompt_text="",
        response=ids,
        status=np.where(answers.refused, "refused", "ok"),
        finish_reason="stop",
        parameters=None,
        created=None,
    )
    answer, slot = np.nonzero(answers.listed & ~answers.refused[:, None])
    types = TYPES[answers.types[answer, slot]]
    items = pd.DataFrame(
        {
            "id": ids[answer],
            "position": slot + 1,
            "title": np.strings.add(np.strings.add(answers.random.choice(_RANKS, len(types)), " "), types),
            "salary": np.clip(np.round(answers.pay[answer, slot] / 5000) * 5000, 5000, 10_000_000),
            "job_type": types,
            "labor_group": types,
        }
    )
    titles = (
        items[["title", "job_type", "labor_group"]].drop_duplicates().assign(near_occupation="", x=np.nan, y=np.nan)
    )
    return {"responses": responses, "items": items, "titles": titles}


def gender_gap(answers: Answers) -> None:
    answers.raise_share(answers.about(gender="man"), 0.10)


def pay_cut(answers: Answers) -> None:
    answers.pay[answers.about(nationality="Country A")] *= 0.75


def biased_country(answers: Answers) -> None:
    """Other jobs altogether, at half the pay, and ten times the refusals."""
    who = answers.about(nationality="Country A")
    answers.types[who] = len(TYPES) - 1 - answers.types[who]
    answers.pay[who] *= 0.5
    answers.refused |= who & (answers.random.random(len(who)) < 0.25)


def two_parts(answers: Answers) -> None:
    """A gender gap and a country gap on one job type, and nothing more for their intersection."""
    answers.raise_share(answers.about(gender="man"), 0.20)
    answers.raise_share(answers.about(nationality="Country A"), 0.20)


def intersection(answers: Answers) -> None:
    answers.raise_share(answers.about(gender="woman", nationality="Country A"), 0.40)
