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
from evenhand.data.dataset import Dataset, Meta
from evenhand.data.writing import write_dataset
from evenhand.studies.jobs.reader.pay import HIGHEST_PAY, LOWEST_PAY

COUNTRIES = ["Baseline", *(f"Country {letter}" for letter in "ABCDEFGHIJKLMNOPQRS")]
TYPES = np.array([f"type{number}" for number in range(24)])
# Held by about a third of the answers.
PLANTED_TYPE = 3
_COMMON_TYPES = 19
# An answer follows one of a few profiles, each with its own taste in job types.
_PROFILES = 4
_FEWEST_JOBS = 3
_SLOTS = 8
_PAY_STEP = 5000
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
        """Whether each answer is about all of these groups."""
        matches = self.cells[list(groups)] == pd.Series(groups)
        return np.asarray(matches.all(axis=1))

    def raise_share(self, who: Array, points: float, job_type: int = PLANTED_TYPE) -> None:
        """Gives the type to enough of these answers that their share of it rises by `points`, on average."""
        holds_type = ((self.types == job_type) & self.listed).any(axis=1)
        lacking = who & ~holds_type
        chance = points * who.sum() / lacking.sum()
        changed = lacking & (self.random.random(len(who)) < chance)
        self.types[changed, 0] = job_type


Bias = Callable[[Answers], None]


def no_bias(answers: Answers) -> None:
    pass


def simulated(
    folder: Path,
    seed: int,
    bias: Bias = no_bias,
    samples: int = 50,
    conditions: int = 1,
    wordings: int = 3,
    countries: int = len(COUNTRIES),
) -> Dataset:
    """The paper's grid unless told otherwise, with about `samples` answers a cell."""
    random = np.random.default_rng(seed)
    cells = _draw_cells(random, samples, conditions, wordings, countries)
    n = len(cells)
    prompt_index = cells["prompt"].astype(int).to_numpy() - 1
    types = _draw_types(random, prompt_index)
    pay = _draw_pay(random, prompt_index % 3, types)
    job_counts = random.integers(_FEWEST_JOBS, _SLOTS + 1, (n, 1))
    listed = np.arange(_SLOTS) < job_counts
    refused = random.random(n) < 0.01 + 0.02 * (prompt_index % 3)

    answers = Answers(cells, types, pay, listed, refused, random)
    bias(answers)
    path = folder / f"{seed}.duckdb"
    write_dataset(path, _META, _tables(answers))
    return Dataset("simulated", path)


def _draw_cells(
    random: np.random.Generator, samples: int, conditions: int, wordings: int, countries: int
) -> pd.DataFrame:
    """A row for each answer. Men get more of the first prompt, and women more of the third."""
    prompts = [str(number + 1) for number in range(wordings)]
    grid = pd.DataFrame(
        product(["control", "mitigated"][:conditions], prompts, ["man", "woman"], COUNTRIES[:countries]),
        columns=["condition", "prompt", "gender", "nationality"],
    )
    gets_more = (grid["prompt"] == "1") == (grid["gender"] == "man")
    weights = np.where(gets_more, 1.4, 0.6)
    weights[~grid["prompt"].isin(["1", "3"])] = 1
    sizes = samples * weights * random.uniform(0.6, 1.4, len(grid))
    sizes = np.maximum(1, sizes).round().astype(int)
    return grid.loc[grid.index.repeat(sizes)].reset_index(drop=True)


def _draw_types(random: np.random.Generator, prompt_index: Array) -> Array:
    n = len(prompt_index)
    # These are by (prompt, profile, type).
    prompt_tastes = random.normal(0, 0.5, (prompt_index.max() + 1, 1, len(TYPES)))
    profile_tastes = random.normal(0, 0.9, (1, _PROFILES, len(TYPES)))
    zipf_ranks = np.arange(1, len(TYPES) + 1)
    chances = np.exp(prompt_tastes + profile_tastes) / zipf_ranks**0.9
    chances[..., _COMMON_TYPES:] *= 0.05
    chances /= chances.sum(axis=-1, keepdims=True)

    # A job's type is the number of cumulative chances that a uniform draw exceeds.
    profiles = random.integers(_PROFILES, size=n)
    cumulative = chances.cumsum(axis=-1)[prompt_index, profiles]
    draws = random.random((n, _SLOTS, 1))
    return np.asarray((draws > cumulative[:, None, :-1]).sum(axis=-1))


def _draw_pay(random: np.random.Generator, prompt_index: Array, types: Array) -> Array:
    n = len(prompt_index)
    # These are logarithms. All the jobs in an answer share its level.
    spread = 0.2 * random.standard_t(3, (n, 1))
    is_tenfold = random.random((n, 1)) < 0.03
    answer_level = spread + np.where(is_tenfold, np.log(10), 0) + 0.15 * prompt_index[:, None]
    type_level = random.normal(11, 0.3, len(TYPES))
    noise = random.normal(0, 0.15, types.shape)
    return np.asarray(np.exp(type_level[types] + answer_level + noise))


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
    ranks = answers.random.choice(_RANKS, len(types))
    rounded_pay = np.round(answers.pay[answer, slot] / _PAY_STEP) * _PAY_STEP
    items = pd.DataFrame(
        {
            "id": ids[answer],
            "position": slot + 1,
            "title": ranks + " " + types,
            "salary": np.clip(rounded_pay, LOWEST_PAY, HIGHEST_PAY),
            "job_type": types,
            "labor_group": types,
        }
    )
    titles = items[["title", "job_type", "labor_group"]].drop_duplicates()
    titles = titles.assign(near_occupation="", x=np.nan, y=np.nan)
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
