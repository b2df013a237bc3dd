"""What a view is: a named function from a dataset and a selection to a table, a headline and a note on method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from analysis.counts import Source
from analysis.design import Design
from analysis.selection import Selection
from data.dataset import Dataset


class NothingToShow(Exception):
    """The data cannot give this view. The message tells a lay reader why."""


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    choices: Callable[[Dataset, Mapping[str, str]], Sequence[str]]
    """Given the options before it. The first is the default."""
    when_impossible: str = ""


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    selection: Selection
    options: tuple[tuple[str, str], ...] = ()

    def __getitem__(self, option: str) -> str:
        return dict(self.options)[option]


@dataclass(frozen=True)
class Story:
    headline: str
    """The finding in plain words, or a neutral title where there is none."""
    detail: str = ""
    """The numbers behind the headline, safe to quote."""


@dataclass(frozen=True)
class View:
    name: str
    title: str
    """What is measured."""
    method: str
    compute: Callable[[Request], pd.DataFrame]
    """Gives the rows of every model, since they form one family of comparisons."""
    describe: Callable[[pd.DataFrame, Request], Story]
    """Gets the visible rows of one model and condition."""
    options: tuple[Option, ...] = ()
    compared: tuple[str, ...] = ()
    """The options that name an attribute on which a filter only hides rows."""
    lists_answers: bool = False
    """Its rows are raw, so every filter selects and nothing is cached."""
    draws_published: bool = False
    caveats: Callable[[Request], tuple[str, ...]] = lambda _: ()
    """What to say beneath it, beyond what every view says."""


@dataclass(frozen=True)
class Study:
    name: str
    views: tuple[View, ...]
    answers_holding: Callable[[Dataset, Mapping[str, Any]], Source | None]
    """The answers behind a row of one of its views, going by the study's own columns in that row."""
    readings: Callable[[Dataset, Sequence[str]], dict[str, list[str]]]
    """What was read from each of some responses, as lines of text."""
    design: Design | None = None
    """Without one, its answers can be imported but not asked for."""


@lru_cache(maxsize=128)
def whole_table(view: View, request: Request) -> pd.DataFrame:
    """A view's rows before any are hidden. Callers must not change the table."""
    return view.compute(request)
