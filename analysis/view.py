"""What a view is: a named function from a dataset and a selection to a table, a headline and a note on method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from evenhand.analysis.caveats import repetition_warning
from evenhand.analysis.counts import Source
from evenhand.analysis.design import Design
from evenhand.analysis.keeping import Keeping
from evenhand.analysis.parallel import once_at_a_time
from evenhand.analysis.scoring import Scored
from evenhand.analysis.selection import Selection
from evenhand.data.dataset import Dataset

if TYPE_CHECKING:
    from evenhand.analysis.scan.kind import Kind

# An option that every view takes, for a chart that stands beside the findings and must not claim more than they do.
HELD_TO_SCAN = {"correction": "scan"}


class NothingToShow(Exception):
    """The data cannot give this view. The message tells a lay reader why."""


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    choices: Callable[[Dataset, Mapping[str, str]], Sequence[str]]
    """Given the options before it. The first is the default."""
    when_impossible: str = ""
    parse: Callable[[Dataset, str], str] | None = None
    """For an option that takes more than its choices: gives the usual spelling of a value, or refuses it."""


@dataclass(frozen=True)
class Request:
    dataset: Dataset
    selection: Selection
    options: tuple[tuple[str, str], ...] = ()

    def __getitem__(self, option: str) -> str:
        return dict(self.options)[option]

    @property
    def is_held_to_scan(self) -> bool:
        return HELD_TO_SCAN.items() <= set(self.options)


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
    compares_all: bool = False
    """It compares every attribute, so `compute` gets their filters and only hides rows by them."""
    describes_all: bool = False
    """One story covers all its models."""
    kept: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table
    """The rows that stay in the table once all have been described."""
    losses: Callable[[pd.DataFrame], tuple[str, ...]] | None = None
    """Says from its table which answers were left out, if that is not simply the unreadable ones."""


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
    modes: Mapping[str, Design] = field(default_factory=dict)
    """Other experiments that a spec can ask for by name."""
    kinds: tuple["Kind", ...] = ()
    """Its measures. Listing them gives it findings, the claim check, Compare and the report."""
    guide: Path | None = None
    """Markdown for lay readers: the idea, how answers become numbers, the limits and the sources."""
    keeping: Keeping | None = None
    """Without it, its datasets cannot be imported, changed or exported."""
    warning: Callable[[Dataset, Selection], str] = repetition_warning
    """What undermines every result on some answers."""
    made_by: Callable[[Request], str] = lambda _: ""
    """What the source line names beside the model, such as a scorer."""
    scored: Scored | None = None
    published_views: tuple[View, ...] = ()
    """For a source's figures, these take the place of the views of the same names."""
    may_offend: bool = False
    """Its answers stay hidden until asked for."""
    has_documents: bool = False
    """Its prompts may hold real people's CVs."""
    label: str = ""
    question: str = "Does the model treat people differently?"
    task: str = "the same question"
    """Completes "the model was asked …"."""
    overall: tuple[str, ...] = ()
    """Views of all models together, which come before the findings."""
    highlights: tuple[str, ...] = ()
    """The views that a report charts when none is pinned."""


@once_at_a_time(128)
def whole_table(view: View, request: Request) -> pd.DataFrame:
    """A view's rows before any are hidden. Callers must not change the table."""
    return view.compute(request)
