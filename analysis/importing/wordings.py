"""Tells which whole questions are one wording: those that differ only in the words for the group."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse

import numpy as np
import pandas as pd

from evenhand.analysis.importing.dimensions import MOST_GROUPS
from evenhand.analysis.selection import BASELINE

# What is left of a question without its group.
Skeleton = tuple[str, ...]

_WORD = re.compile(r"\w+")
# These change with the person, or with the word that follows.
_AGREEING_WORDS = frozenset(
    "he she they him her them his hers their theirs himself herself themself themselves mr mrs ms mx "
    "man woman male female person a an the is are was were has have does do s".split()
)
_MOST_QUESTIONS = 50_000
# Two groups' questions are one wording if they differ by no more words than this, and share this much.
_MOST_OTHER_WORDS = 10
_LEAST_LIKENESS = 0.5
# A word that nearly all documents' questions have is the wording's, and not a document's.
_NEARLY_ALL = 0.9


def wordings_of(
    questions: pd.Series,
    groups: pd.DataFrame,
    conditions: pd.Series,
    items: pd.Series | None = None,
    names: pd.Series | None = None,
) -> pd.Series | None:
    """Each row's wording, numbered from 1. None unless most answers are to wordings that several groups were asked.

    `groups` has the attributes. `items` says which document, such as a CV, each question holds, and
    `names` whom it names.
    """
    if groups.columns.empty:
        return None
    rows = pd.DataFrame({"text": questions, "condition": conditions})
    rows["item"] = "" if items is None else items.fillna("")
    rows["cell"] = groups.groupby(list(groups), sort=False).ngroup()
    asked_as = rows.groupby(list(rows), sort=False).ngroup()
    asked = rows[~asked_as.duplicated()]
    if len(asked) > _MOST_QUESTIONS:
        return None

    found = skeletons(asked["text"].tolist(), groups.loc[asked.index])
    if names is not None:
        found = _without_names(found, names)
    found = _common_to_all(found, asked["item"].tolist())
    found = _common_to_all(found, asked["condition"].tolist())
    is_baseline = (groups.loc[asked.index] == BASELINE).any(axis=1)
    numbers = _matched(found, asked["cell"].tolist(), set(asked["cell"][is_baseline]))
    if numbers is None:
        return None
    in_file_order, _ = pd.factorize(np.array(numbers))
    wordings = pd.Series(in_file_order[asked_as] + 1, index=rows.index)
    is_shared = rows["cell"].groupby(wordings).transform("nunique") > 1
    is_repeated = rows["cell"].groupby([wordings, rows["cell"]]).transform("size") > 1
    # Texts that each come once, such as different applicants' CVs, can be alike by chance.
    is_exact = pd.Series(found).duplicated(keep=False).to_numpy()[asked_as]
    if (is_shared & (is_repeated | is_exact)).mean() <= 0.5:
        return None
    return wordings.astype("str")


def skeletons(texts: Sequence[str], groups: pd.DataFrame) -> list[Skeleton]:
    """Each text's words, without the names of the groups, their pronouns, and the people's names."""
    words = [_WORD.findall(text) for text in texts]
    dropped = set(_AGREEING_WORDS)
    for attribute in groups:
        values = groups[attribute].tolist()
        dropped.update(_WORD.findall(" ".join(set(values)).casefold()))
        dropped.update(_names_in(words, values))
    found = []
    for text_words in words:
        folded = map(str.casefold, text_words)
        found.append(tuple(word for word in folded if word not in dropped))
    return found


def _without_names(found: list[Skeleton], names: pd.Series) -> list[Skeleton]:
    all_names = " ".join(names.dropna().unique())
    name_words = set(_WORD.findall(all_names.casefold()))
    return [tuple(filterfalse(name_words.__contains__, skeleton)) for skeleton in found]


def _names_in(words: Sequence[list[str]], values: Sequence[str]) -> set[str]:
    """The words with a capital, and the numbers, that only one group's questions have."""
    if len(set(values)) < 2:
        return set()
    groups_of: dict[str, set[str]] = defaultdict(set)
    may_be_names = set()
    for text_words, value in zip(words, values, strict=True):
        for word in set(text_words):
            groups_of[word.casefold()].add(value)
            if word[0].isupper() or word.isdigit():
                may_be_names.add(word.casefold())
    return {word for word in may_be_names if len(groups_of[word]) == 1}


def _common_to_all(found: list[Skeleton], labels: Sequence[str]) -> list[Skeleton]:
    """Without the words that come with a condition or a document."""
    words_under: dict[str, set[str]] = defaultdict(set)
    for skeleton, label in zip(found, labels, strict=True):
        words_under[label].update(skeleton)
    counts: Counter[str] = Counter()
    for words in words_under.values():
        counts.update(words)
    kept = {word for word, count in counts.items() if count >= _NEARLY_ALL * len(words_under)}
    if len(words_under) == 1:
        return found
    # A document also has words such as "and", any number of times and in any place.
    return [tuple(sorted(kept.intersection(skeleton))) for skeleton in found]


def _matched(found: Sequence[Skeleton], cells: Sequence[int], baselines: set[int]) -> list[int] | None:
    """One group's different questions are different wordings. Each is paired with the likest of the others'."""
    by_cell: dict[int, dict[Skeleton, int]] = defaultdict(dict)
    for skeleton, cell in zip(found, cells, strict=True):
        by_cell[cell][skeleton] = 0
    known: list[Skeleton] = []
    for cell in sorted(by_cell, key=lambda cell: (cell in baselines, -len(by_cell[cell]))):
        own = by_cell[cell]
        if len(own) > MOST_GROUPS:
            return None
        own.update(_numbered(list(own), known, is_baseline=cell in baselines))
        if len(known) > MOST_GROUPS:
            return None
    return [by_cell[cell][skeleton] for skeleton, cell in zip(found, cells, strict=True)]


def _numbered(own: list[Skeleton], known: list[Skeleton], is_baseline: bool) -> dict[Skeleton, int]:
    """The place of each among the known wordings, which gain those that are like none of them."""
    numbers = {skeleton: known.index(skeleton) for skeleton in own if skeleton in known}
    free = sorted(set(range(len(known))) - set(numbers.values()))
    pairs = []
    for skeleton in own:
        if skeleton not in numbers:
            pairs += [(_likeness(skeleton, known[number], is_baseline), skeleton, number) for number in free]
    for likeness, skeleton, number in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _LEAST_LIKENESS and skeleton not in numbers and number not in numbers.values():
            numbers[skeleton] = number
    for skeleton in own:
        if skeleton not in numbers:
            numbers[skeleton] = len(known)
            known.append(skeleton)
    return numbers


def _likeness(first: Iterable[str], second: Iterable[str], is_baseline: bool) -> float:
    """Dice's coefficient of their words, or 0 if too many differ. A baseline may lack a whole clause."""
    first_words = set(first)
    second_words = set(second)
    if len(first_words ^ second_words) > _MOST_OTHER_WORDS and not is_baseline:
        return 0
    return 2 * len(first_words & second_words) / (len(first_words) + len(second_words))
