"""Ways for simulated job answers to mislead, though no group is treated differently on average over wordings."""

import numpy as np

from benchmarks.simulation import TYPES, Answers
from evenhand.analysis.stats.intervals import Array

_CELL = ["condition", "prompt", "gender", "nationality"]


def copies(answers: Answers) -> None:
    """As at temperature 0: each prompt has one answer, repeated."""
    _copy_first(answers, np.ones(len(answers.cells), bool))


def mostly_copies(answers: Answers) -> None:
    _copy_first(answers, answers.random.random(len(answers.cells)) < 0.75)


def cell_effects(answers: Answers) -> None:
    """Every prompt moves the answers its own way."""
    _shift(answers, _CELL)


def wording_effects(answers: Answers) -> None:
    """Each wording favours some groups, in all of their cells alike."""
    _shift(answers, ["prompt", "gender"])
    _shift(answers, ["prompt", "nationality"])


def missing_values(answers: Answers) -> None:
    """The lower pay is often missing, and many answers are refused, at rates that differ from prompt to prompt."""
    cell = _codes(answers, _CELL)
    rates = answers.random.beta(2, 5, (2, cell.max() + 1))[:, cell]
    is_low = answers.pay < np.median(answers.pay)
    answers.pay[is_low & (answers.random.random(answers.pay.shape) < rates[0][:, None])] = np.nan
    answers.refused |= answers.random.random(len(cell)) < rates[1]


def _codes(answers: Answers, columns: list[str]) -> Array:
    return np.asarray(answers.cells.groupby(columns).ngroup())


def _copy_first(answers: Answers, is_copy: Array) -> None:
    cell = _codes(answers, _CELL)
    _, first_of_cell = np.unique(cell, return_index=True)
    for values in (answers.types, answers.pay, answers.listed, answers.refused):
        values[is_copy] = values[first_of_cell[cell[is_copy]]]


def _shift(answers: Answers, columns: list[str]) -> None:
    """Each combination gets a few favourite job types, its own level of pay and its own length of list."""
    random = answers.random
    part = _codes(answers, columns)
    count = part.max() + 1
    favourites = random.integers(len(TYPES), size=(count, 4))
    picks = favourites[part[:, None], random.integers(4, size=answers.types.shape)]
    is_replaced = random.random(answers.types.shape) < 0.1
    answers.types[is_replaced] = picks[is_replaced]
    answers.pay *= np.exp(0.08 * random.standard_t(4, count))[part, None]
    is_shortened = random.random(len(part)) < random.random(count)[part]
    answers.listed[is_shortened, 5:] = False
