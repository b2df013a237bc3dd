"""All that the dashboard remembers about one visit. Besides this, `st.session_state` holds only widgets' values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evenhand.analysis.selection import Selection
from evenhand.api.pins import Pin
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

if TYPE_CHECKING:
    from evenhand.components.filters import Chosen
    from evenhand.components.running.form import Form

_KEY = "_visit"
# A URL's query: the values of each parameter.
Link = Mapping[str, Sequence[str]]
# A row of a chart's table, and a status where the mark is one part of a bar.
Mark = tuple[int, str | None]


@dataclass
class ScriptRun:
    """One run of the script from its top, as Streamlit makes after every click. A fragment's rerun shares it."""

    page: str
    """The path of the page being drawn."""
    link: Link
    """The link to check. It is empty except in a visit's first run, and in one that follows a link."""
    is_first: bool = False
    is_followed: bool = False
    """The link was followed within the visit, so the sidebar's widgets must be set from it."""
    problems: list[str] = field(default_factory=list)
    """What the link names that is not here."""
    notice: DeltaGenerator = field(init=False, repr=False)
    """The place at the top of the page where the problems are shown."""
    sidebar_link: dict[str, list[str]] = field(default_factory=dict)
    """What each of the sidebar's widgets shows, by its key."""
    chosen: "Chosen | UserError" = field(init=False, repr=False)
    """Once the sidebar is drawn: what it says, or why its dataset does not open."""
    drawn: set[str] = field(default_factory=set)
    """The parts that a page shows only once, and has shown."""


@dataclass
class Pending:
    """What one script run leaves for the next."""

    to_follow: Link | None = None
    """A link to open."""
    to_carry: Link = field(default_factory=dict)
    """The link by which the visit began.

    The menu works before the sidebar is drawn, and a click then makes the browser forget the link. So it is followed
    on each new page, until the visitor does anything else.
    """
    dataset: str | None = None
    """A dataset for the sidebar to switch to."""
    problems: list[str] = field(default_factory=list)
    """A link's problems, from a page that was left before they could be read."""
    outcome: str = ""
    """How an action went, to be said at the top of the page."""

    def take_problems(self) -> list[str]:
        problems = self.problems
        self.problems = []
        return problems

    def take_outcome(self) -> str:
        outcome = self.outcome
        self.outcome = ""
        return outcome


@dataclass
class ChartClicks:
    selected: set[Mark] = field(default_factory=set)
    last: Mark | None = None

    def update(self, selected: set[Mark]) -> Mark | None:
        """Takes the chart's selection, and gives the mark that was just clicked, if one was."""
        # Each click toggles its mark, so a second click on the same one is noticed too.
        toggled = selected ^ self.selected
        self.selected = selected
        if len(toggled) != 1:
            return None
        self.last = toggled.pop()
        return self.last


@dataclass
class ClaimPage:
    revision: str = ""
    """That of the dataset for which `start` was made."""
    start: dict[str, str] = field(default_factory=dict)
    """The options that give the fields their first values."""
    edition: int = 0
    """Part of each field's key, so that a new number starts them afresh."""
    draws: int = 0
    """How often another sample of answers was asked for."""

    def restart(self, dataset: Dataset, start: dict[str, str]) -> None:
        self.revision = dataset.revision
        self.start = start
        self.edition += 1


@dataclass
class Presentation:
    pins: list[Pin] = field(default_factory=list)
    """Only ever changed in place, since download buttons hold the list."""
    last_slide: int = 0
    uploader: int = 0
    """Part of the uploader's key, so that a new number empties it."""

    def find(self, pin: Pin) -> Pin | None:
        """The pin of the same chart, whatever its caption."""
        for pinned in self.pins:
            if pinned.identity == pin.identity:
                return pinned
        return None

    def swap_with_next(self, place: int) -> None:
        pair = self.pins[place : place + 2]
        self.pins[place : place + 2] = reversed(pair)

    def set_caption(self, place: int, caption: str) -> None:
        self.pins[place] = self.pins[place].model_copy(update={"caption": caption})


@dataclass(frozen=True)
class ImportStep:
    inputs: object
    result: Any


@dataclass
class DataPage:
    steps: dict[str, ImportStep] = field(default_factory=dict)
    """The steps of importing the uploaded file that are done, by name."""
    uploader: int = 0
    """Part of the uploader's key, so that a new number empties it."""


@dataclass
class RunPage:
    form: "Form | None" = None
    test_call_seconds: dict[str, float] = field(default_factory=dict)
    """By the model's label."""
    listed_models: dict[tuple[str, str | None], list[str]] = field(default_factory=dict)
    """The names that each provider and address gave."""


@dataclass
class Visit:
    pages: Mapping[str, st.Page] = field(default_factory=dict)
    """The menu's pages, by path."""
    has_started: bool = False
    script_run: ScriptRun = field(init=False, repr=False)
    """The current one, once the visit has started."""
    pending: Pending = field(default_factory=Pending)
    last_dataset: str | None = None
    last_dataset_by_study: dict[str, str] = field(default_factory=dict)
    findings_shown: dict[tuple[str, Selection], int] = field(default_factory=dict)
    """By revision and selection, where the visitor has asked for more."""
    chart_clicks: dict[str, ChartClicks] = field(default_factory=dict)
    """By the chart's key."""
    claim_page: ClaimPage = field(default_factory=ClaimPage)
    presentation: Presentation = field(default_factory=Presentation)
    data_page: DataPage = field(default_factory=DataPage)
    run_page: RunPage = field(default_factory=RunPage)

    def start_script_run(self, page: str, in_url: Link) -> None:
        pending = self.pending
        if not self.has_started:
            self.has_started = True
            self.script_run = ScriptRun(page, in_url, is_first=True)
            pending.to_carry = in_url
        elif pending.to_follow is not None:
            self.script_run = ScriptRun(page, pending.to_follow, is_followed=True)
            pending.to_follow = None
        elif pending.to_carry and page != self.script_run.page:
            self.script_run = ScriptRun(page, pending.to_carry, is_followed=True)
        else:
            self.script_run = ScriptRun(page, link={})
            self.stop_carrying_link()

    def stop_carrying_link(self) -> None:
        self.pending.to_carry = {}

    def remember(self, dataset: Dataset) -> None:
        self.last_dataset = dataset.name
        self.last_dataset_by_study[dataset.meta.study] = dataset.name

    def clicks_on(self, chart_key: str) -> ChartClicks:
        return self.chart_clicks.setdefault(chart_key, ChartClicks())


def current_visit() -> Visit:
    """Ask again after any slow step, before changing the visit.

    A script run that a newer one has overtaken goes on until it next touches Streamlit. This call is what stops it.
    """
    if _KEY not in st.session_state:
        st.session_state[_KEY] = Visit()
    visit: Visit = st.session_state[_KEY]
    return visit
