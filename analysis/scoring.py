"""A scorer as the studies see it. `runs/scoring` has the scorers themselves."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evenhand.analysis.storage import Tables
from evenhand.data.dataset import Dataset

# By class. A judge that explains itself adds its words under REASONS.
Scores = Mapping[str, Any]
REASONS = "reasons"


@dataclass(frozen=True)
class Scoring:
    name: str
    version: str
    main_class: str
    threshold: float
    score: Callable[[Iterable[str]], Mapping[str, Scores]]
    """By text. Empty for one that got no score."""
    is_judge: bool = False


@dataclass(frozen=True)
class Rubric:
    """What a study asks of a judge or of a model of entailment."""

    hypothesis: str
    question: Callable[[str], str]
    read: Callable[[str], Scores]
    version: str
    main_class: str = "score"
    """Which of a judge's scores comes first."""
    allowed: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class ScorerTest:
    """Labelled sentences on which a scorer can be measured."""

    title: str
    public_file: str
    add: Callable[[Tables, Scoring, pd.DataFrame], dict[str, pd.DataFrame]]
    """Gives all the tables, from the file's rows."""


@dataclass(frozen=True)
class Scored:
    """How a study's datasets take scores."""

    rubric: Rubric
    texts: Mapping[str, str]
    """What can be scored, with its label, the default first."""
    add: Callable[[Tables, Scoring, str], dict[str, pd.DataFrame]]
    """Gives all the tables. A scorer's new scores replace its old ones, and leave other scorers' as they are."""
    calls: Callable[[Dataset], int]
    """About how many texts a judge would be sent."""
    suggested: Mapping[str, str]
    """Scorers as they are written, by label."""
    invitation: str
    """The heading of the form that adds a scorer to a dataset that has one."""
    test: ScorerTest | None = None


def replacing_rows(tables: Tables, name: str, rows: pd.DataFrame, stale: Callable[[pd.DataFrame], Any]) -> pd.DataFrame:
    """The new rows first."""
    old = tables.get(name)
    if old is None:
        return rows
    return pd.concat([rows, old[~stale(old)]], ignore_index=True)
