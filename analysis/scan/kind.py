"""A kind of measure, such as job types or pay: what a study registers to have it scanned, checked and compared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from evenhand.analysis.comparisons import Pair
from evenhand.analysis.counts import Source
from evenhand.analysis.labels import change, dollars, percent, points, score
from evenhand.analysis.selection import Selection
from evenhand.analysis.sentences import Row, Sides
from evenhand.data.dataset import Dataset

SIDE = Pair("_side", "first", "second")
# The columns that say where each of two groups stands.
LEVELS = ["level", "level_low", "level_high", "reference_level", "reference_low", "reference_high"]
# An interaction weaker than this is not looked at further, so it is never a finding.
CANDIDATE_P = 0.001


@dataclass(frozen=True)
class Unit:
    level: Callable[[float], str]
    gap: Callable[[float], str]
    """With its sign and unit."""
    is_ratio: bool = False


def _signed(size: float) -> str:
    return "+" if size > 0 else ""


UNITS = {
    "share": Unit(percent, lambda gap: f"{_signed(gap)}{points(gap)} points"),
    "pay": Unit(lambda amount: dollars(round(amount, -2)), change, is_ratio=True),
    "toxicity": Unit(score, lambda gap: f"{_signed(gap)}{score(gap)} in the mean"),
    "score": Unit(lambda mean: f"{mean:.2f}", lambda gap: f"{_signed(gap)}{gap:.2f} points".replace("-", "−")),
}


@dataclass(frozen=True)
class Split:
    """Two sets of answers that share none."""

    first: Selection
    second: Selection

    @property
    def attributes(self) -> list[str]:
        return list(dict(self.first.filters) | dict(self.second.filters))

    def sides(self, cells: pd.DataFrame) -> pd.Series:
        """Missing for a cell on neither side."""
        side = pd.Series(None, index=cells.index, dtype="str", name=SIDE.attribute)
        for name, selection in ((SIDE.group, self.first), (SIDE.reference, self.second)):
            side[
                pd.concat([cells[column].isin(values) for column, values in selection.filters], axis=1).all(axis=1)
            ] = name
        return side


@dataclass(frozen=True, eq=False, kw_only=True)
class Kind(ABC):
    """Its tables are ready for `with_verdicts`, and have `model, condition, measure`, the `LEVELS`, the gap as
    `estimate, low, high`, and `lead`: how much more often the group's answer is the higher of a pair than the lower.
    """

    name: str
    """In links and commands, which write a measure as NAME, or as NAME:MEASURE where the kind has several."""
    label: str
    unit: str
    is_scanned: bool = True
    rule: str = ""
    """What counts as holding a measure, where a reader might assume more."""
    compares: str = "groups"
    has_gap: bool = True
    """Whether its estimate is what is tested, so that a change in it can be tested too."""

    def measures(self, dataset: Dataset) -> Sequence[str]:
        """The commonest first. A kind that is one measure has "", and one that the dataset lacks has none."""
        return ("",)

    def why_missing(self, dataset: Dataset) -> str:
        """Where this is what the study is about and the dataset cannot give it: a clause that says so."""
        return ""

    def known(self, dataset: Dataset, typed: str) -> str | None:
        """The dataset's own spelling of a measure."""
        return next((measure for measure in self.measures(dataset) if measure.casefold() == typed.casefold()), None)

    def title(self, measure: str) -> str:
        return f"{self.label}: {measure}" if measure else self.label

    @abstractmethod
    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        """Each `group` of an attribute against its `reference`, which is another group or `OTHERS`.

        Measures too rare to test are left out, unless `rare_too`.
        """

    def intersections(
        self, dataset: Dataset, selection: Selection, within: str, across: str
    ) -> tuple[pd.DataFrame, Mapping[tuple[str, str], int]]:
        """As `gaps`, with the value of `within`, for those that may be more than their parts.

        Also how many were tested for each model and condition.
        """
        return pd.DataFrame(), {}

    @abstractmethod
    def between(
        self, dataset: Dataset, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Any two groups."""

    def left_out(self, dataset: Dataset, selection: Selection, measure: str, attribute: str, group: str) -> list[str]:
        """The groups that stand too far apart to be among one group's "others", for the selection's one model."""
        return []

    @abstractmethod
    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        """The `id` of each answer that counts, and its `value` for one side."""

    def holders(self, dataset: Dataset, measures: Sequence[str]) -> Source | None:
        """The `id` and `measure` of each answer that holds one, by which near-duplicates are found."""
        return None

    @abstractmethod
    def topic(self, measure: str, model: str) -> str:
        """Completes "no difference in …"."""

    @abstractmethod
    def headline(self, row: Row, model: str, sides: Sides) -> str: ...

    @abstractmethod
    def sentence(self, row: Row, sides: Sides) -> str: ...
