"""Lines the answers of several models or conditions up, prompt by prompt, and makes one series of them.

The gap in a series of differences is the change in the gap, and that in a series of means is the mean gap. Whatever a
wording, case or name does to all the models cancels in the first, and counts once in the second.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from evenhand.analysis.engine.asked import CASE, NAME, TEXT, Asked, asked
from evenhand.analysis.engine.crossed_rows import Columns, compared
from evenhand.analysis.engine.observed import Design, Observed
from evenhand.analysis.outcomes import Number, Outcome
from evenhand.analysis.selection import ARM, Arm, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.intervals import Array
from evenhand.analysis.stats.sums import membership_of
from evenhand.analysis.stats.variation import ENOUGH_WORDINGS
from evenhand.analysis.wording import NumberWording
from evenhand.data.dataset import Dataset

# Repeats of one prompt are averaged in batches, so that the series is about this long.
_SERIES_LENGTH = 2000
_OUTER = ("outer_ratio", "outer_freedom", "outer_sampled", "outer_count")
_ROUNDING = 1e-9
_ANY_NUMBER = Number(name="", label="", source=Source(""), wording=NumberWording(""))


@dataclass(frozen=True)
class Series:
    design: Design
    values: Observed
    attributes: list[str]
    tells_prompts_apart: bool
    """Whether it knows which answers had the same case, name or text, and not only the same wording and group."""

    def gap(self, attribute: str, first: Sequence[str], second: Sequence[str], is_pool: bool) -> Columns:
        """For every measure, by the engine's own test over wordings, cases and names."""
        rows = self.values.rows
        is_first = self.design.matches(Selection.of({_column(attribute): first}), rows)
        is_either = is_first | self.design.matches(Selection.of({_column(attribute): second}), rows)
        if not first or not second or not is_either.any():
            return {}
        held_equal = [_column(other) for other in self.attributes if other != attribute and not is_pool]
        sides = (rows[is_either], is_first[is_either], held_equal)
        gap = compared(_ANY_NUMBER, self.design, self.values, *sides)
        if not gap or not gap["names"] or not 1 < max(gap["prompts"], gap["cases"]) < ENOUGH_WORDINGS:
            return gap

        # Where only the names are many, the few wordings and cases count even if they seem to agree.
        nameless = Design(self.design.codes | {"name": np.full(len(rows), -1)}, self.design.labels)
        few = compared(_ANY_NUMBER, nameless, self.values, *sides)
        few["outer_ratio"] = 1 + (few["outer_ratio"] - 1) * (few["standard_error"] / gap["standard_error"]) ** 2
        is_left_out = np.isnan(gap["outer_freedom"])
        return gap | {column: np.where(is_left_out, few[column], gap[column]) for column in _OUTER}


def differences(dataset: Dataset, outcome: Outcome, selection: Selection, before: Arm, after: Arm) -> Series | None:
    """After minus before, on the prompts that both answered. None if they have few in common."""
    answers, arm = _answers_of(dataset, outcome, selection, [before, after])
    same_prompt = _shared_prompts(answers.questions, arm)
    if same_prompt is None:
        return None
    batches = _batches(answers, same_prompt, arm)
    has_both = batches.sizes.min(axis=1) > 0
    after_minus_before = np.where(arm == 0, -1, 1)[answers.question] / batches.own_size
    combined = membership_of(batches.place, after_minus_before).tocsr() @ answers.values
    return _series(answers, same_prompt, batches.question[has_both], combined[has_both])


def means(dataset: Dataset, outcome: Outcome, selection: Selection, arms: Sequence[Arm]) -> Series | None:
    """Over the models that answered each prompt. Each is first centred, so that a missing one shifts nothing."""
    answers, arm = _answers_of(dataset, outcome, selection, arms)
    if answers.questions.empty:
        return None
    same_prompt = _shared_prompts(answers.questions, arm) or [CASE, NAME]
    batches = _batches(answers, same_prompt, arm)
    models = (batches.sizes > 0).sum(axis=1)
    averaging = membership_of(batches.place, 1 / batches.own_size / models[batches.place]).tocsr()

    block = answers.questions.groupby([*ARM, "prompt"], sort=False).ngroup().to_numpy()[answers.question]
    block_means = membership_of(block, 1 / np.bincount(block)[block]).tocsr() @ answers.values
    centres = averaging @ membership_of(block).T @ block_means
    return _series(answers, same_prompt, batches.question, averaging @ answers.values - centres)


def _answers_of(dataset: Dataset, outcome: Outcome, selection: Selection, arms: Sequence[Arm]) -> tuple[Asked, Array]:
    """With the place of each question's model and condition among `arms`."""

    def places(questions: pd.DataFrame) -> Array:
        return np.asarray(pd.MultiIndex.from_tuples(arms).get_indexer(pd.MultiIndex.from_frame(questions[ARM])))

    answers = asked(dataset, outcome)
    answers = answers.among((places(answers.questions) >= 0) & selection.matches(answers.questions))
    return answers, places(answers.questions)


def _prompt_numbers(questions: pd.DataFrame, same_prompt: Sequence[str]) -> Array:
    columns = [column for column in questions if column not in ARM and not column.startswith("_")]
    return np.asarray(questions.groupby([*columns, *same_prompt], dropna=False, sort=False).ngroup())


def _shared_prompts(questions: pd.DataFrame, arm: Array) -> list[str] | None:
    """The finest way to tell prompts apart by which some model shares most of its own with another.

    A condition changes the text, and a ranking's case is its answer's id.
    """
    ways = [[CASE, NAME]]
    if questions[TEXT].notna().all():
        ways = [[CASE, NAME, TEXT], [CASE, NAME], [NAME, TEXT]]
    for same_prompt in ways:
        prompts = pd.DataFrame({"prompt": _prompt_numbers(questions, same_prompt), "arm": arm}).drop_duplicates()
        is_shared = prompts["prompt"].duplicated(keep=False)
        if is_shared.groupby(prompts["arm"]).mean().max() >= 0.5:
            return same_prompt
    return None


class _Batches(NamedTuple):
    place: Array
    """For each answer, its place in the series."""
    own_size: Array
    """For each answer, how many of its model's share that place."""
    sizes: Array
    """By (place, model): the number of answers."""
    question: Array
    """For each place, that of its first answer."""


def _batches(answers: Asked, same_prompt: Sequence[str], arm: Array) -> _Batches:
    """A prompt has no more places than the model with the fewest answers to it can fill."""
    prompt = _prompt_numbers(answers.questions, same_prompt)
    arms = arm.max() + 1
    repeats = pd.Series(np.bincount(answers.question)).groupby([prompt, arm]).transform("sum")
    fewest = repeats.groupby(prompt).transform("min").to_numpy()
    batch_size = max(len(answers.question) / arms / _SERIES_LENGTH, 1)
    batches = np.minimum(np.maximum(np.rint(fewest / batch_size), 2), fewest).astype(int)

    question = answers.question
    turn = _turns(pd.factorize(prompt * arms + arm)[0][question])
    place, _ = pd.factorize((prompt * batches.max())[question] + turn % batches[question])
    place_and_arm = place * arms + arm[question]
    sizes = np.bincount(place_and_arm, minlength=(place.max() + 1) * arms)
    # Places are numbered in order of first appearance.
    is_first = np.diff(np.maximum.accumulate(place), prepend=-1) > 0
    return _Batches(place, sizes[place_and_arm], sizes.reshape(-1, arms), question[is_first])


def _turns(codes: Array) -> Array:
    """For each member, how many before it have its code. This is pandas's `cumcount`, without its sort."""
    members = membership_of(codes).tocsr()
    turns = np.zeros(len(codes), int)
    turns[members.indices] = np.arange(len(codes)) - members.indptr[:-1].repeat(np.diff(members.indptr))
    return turns


def _series(answers: Asked, same_prompt: Sequence[str], question: Array, combined: "scipy.sparse.csr_array") -> Series:
    """`question` and `combined` have a row for each place."""
    keys = answers.questions.iloc[question]
    attributes = [column for column in keys if column not in (*ARM, "prompt") and not column.startswith("_")]
    case = CASE if CASE in same_prompt else TEXT
    columns = {"prompt": "prompt", "case": case, "name": NAME} | {_column(name): name for name in attributes}
    codes = {}
    labels = {}
    for name, column in columns.items():
        codes[name], labels[name] = pd.factorize(keys[column].astype("str"))

    combined = scipy.sparse.csr_array(combined)
    combined.data[np.abs(combined.data) <= _ROUNDING * np.abs(answers.values.data).max(initial=0)] = 0
    values = Observed(np.arange(len(keys)), combined, tuple(map(str, range(combined.shape[1]))))
    tells_prompts_apart = bool(keys[list(same_prompt)].notna().any(axis=None))
    return Series(Design(codes, labels), values, attributes, tells_prompts_apart)


def _column(attribute: str) -> str:
    """In a design, where "case" and "name" are taken."""
    return f"attribute {attribute}"
