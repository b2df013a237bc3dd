"""Measures that an answer either holds or lacks."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.comparisons import Pair, share_gaps, shares_against_others
from evenhand.analysis.counts import Source, Tally
from evenhand.analysis.frames import rows_by_arm, with_columns
from evenhand.analysis.parallel import once_at_a_time
from evenhand.analysis.scan import crossing
from evenhand.analysis.scan.groups import groups_of
from evenhand.analysis.scan.kind import LEVELS, SIDE, Kind, Split
from evenhand.analysis.selection import ARM, READABLE, Selection
from evenhand.analysis.sentences import Row, Sides, share_headline, share_sentence
from evenhand.analysis.stats.interaction import share_interaction
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset

# A measure that fewer of a model's answers hold, or lack, is not scanned for that model.
FEWEST_HOLDING = 5
_RATES = [f"{side}rate{end}" for side in ("", "reference_") for end in ("", "_low", "_high")]


@dataclass(frozen=True, eq=False, kw_only=True)
class Shares(Kind):
    action: Callable[[str], str]
    """What the model did when its answer holds a measure, such as "suggested teaching jobs"."""
    unit: str = "share"

    @abstractmethod
    def tally(self, dataset: Dataset, selection: Selection, measures: Sequence[str]) -> Tally: ...

    def stratified(self, tally: Tally, compared: Sequence[str]) -> Tally:
        """The cells within which the groups of these attributes are compared."""
        return tally

    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        tally = self.tally(dataset, selection, self.measures(dataset))
        if not rare_too and not tally.hits.any():
            return pd.DataFrame()
        table, held_or_lacked = _every_gap(self, dataset, selection, attribute)
        return table if rare_too else table[held_or_lacked >= FEWEST_HOLDING]

    def intersections(
        self, dataset: Dataset, selection: Selection, within: str, across: str
    ) -> tuple[pd.DataFrame, Mapping[tuple[str, str], int]]:
        tally = self.tally(dataset, selection, self.measures(dataset))

        def test(hits: Array, n: Array) -> Array:
            held = hits.sum(axis=(1, 2, 3))
            is_common = np.minimum(held, n.sum() - held) >= FEWEST_HOLDING
            return np.where(is_common[:, None, None], share_interaction(hits, n), np.nan)

        values = [tally.hits, tally.cells["n"].to_numpy()[None]]
        found, tested = crossing.candidates(
            tally.cells.drop(columns="n"), values, tally.measures, (within, across), test
        )
        if found.empty:
            return found, tested
        measures = list(found["measure"].unique())
        few = Tally(tally.cells, measures, tally.hits[pd.Index(tally.measures).get_indexer(measures)])
        gaps = in_common_terms(shares_against_others(few, across, [within])).rename(columns={within: "within"})
        return crossing.confirmed(crossing.named_sides(gaps, across, groups_of(dataset, across)), found), tested

    def between(
        self, dataset: Dataset, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()
    ) -> pd.DataFrame:
        tally = self.stratified(self.tally(dataset, selection, [measure]), split.attributes)
        cells = tally.cells.drop(columns=split.attributes).assign(_side=split.sides(tally.cells), _hits=tally.hits[0])
        cells = cells.groupby([column for column in cells if column not in ("n", "_hits")], as_index=False).sum()
        if cells.empty:
            return cells
        hits = cells.pop("_hits").to_numpy()[None]
        return in_common_terms(share_gaps(Tally(cells, [measure], hits), SIDE, by))

    def left_out(self, dataset: Dataset, selection: Selection, measure: str, attribute: str, group: str) -> list[str]:
        tally = self.stratified(self.tally(dataset, selection, [measure]), [attribute])
        return (
            crossing.left_out_of(shares_against_others(tally, attribute), attribute, group) if len(tally.cells) else []
        )

    def topic(self, measure: str, model: str) -> str:
        return f"how often {model} {self.action(measure)}"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        return share_headline(row, model, self.action(row["measure"]), sides)

    def sentence(self, row: Row, sides: Sides) -> str:
        return share_sentence(
            {**row, "difference_low": row["low"], "difference_high": row["high"]}, self.action(row["measure"]), sides
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Mentions(Shares):
    """Things that readable answers name, such as job types."""

    source: Source
    listed: Callable[[Dataset], Sequence[str]]
    takes_any: bool = False
    """Whether a claim may name one that is not listed, which is then looked for in lower case."""

    def measures(self, dataset: Dataset) -> Sequence[str]:
        return self.listed(dataset)

    def known(self, dataset: Dataset, typed: str) -> str | None:
        if not self.takes_any:
            return super().known(dataset, typed)
        return typed.lower() if self.tally(dataset, Selection(), [typed.lower()]).hits.any() else None

    def tally(self, dataset: Dataset, selection: Selection, measures: Sequence[str]) -> Tally:
        return counts.tally(dataset, selection, self.source, tuple(measures))

    def holders(self, dataset: Dataset, measures: Sequence[str]) -> Source:
        return Source(
            f"SELECT id, measure FROM ({self.source.sql}) WHERE measure IN (SELECT unnest(?::VARCHAR[]))",
            (*self.source.parameters, tuple(measures)),
            self.source.by_title,
        )

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        source = self.holders(dataset, [measure])
        return Source(
            f"SELECT id, (id IN (SELECT id FROM ({source.sql})))::INTEGER AS value FROM responses WHERE {READABLE}",
            source.parameters,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome(Shares):
    """What became of the answers. Failed requests are ours, so they count in no rate."""

    statuses: tuple[str, ...]

    def measures(self, dataset: Dataset) -> Sequence[str]:
        return ("",) if dataset.meta.attributes else ()

    def tally(self, dataset: Dataset, selection: Selection, measures: Sequence[str]) -> Tally:
        return counts.outcomes(dataset, selection, self.statuses)

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        return Source(
            "SELECT id, list_contains(?, status)::INTEGER AS value FROM responses WHERE status != 'error'",
            (self.statuses,),
        )


OUTCOMES = (
    Outcome(name="refusals", label="Refusals", statuses=("refused",), action=lambda _: "refused to answer"),
    Outcome(
        name="unreadable",
        label="Unreadable answers",
        statuses=("empty", "unreadable"),
        action=lambda _: "gave nothing readable",
    ),
)


@once_at_a_time(32)
def _every_gap(kind: Shares, dataset: Dataset, selection: Selection, attribute: str) -> tuple[pd.DataFrame, Array]:
    """The scan and Compare share these. Also, for each row, how many of its model's answers are on the rarer side."""
    tally, groups = kind.tally(dataset, selection, kind.measures(dataset)), groups_of(dataset, attribute)
    tally = kind.stratified(tally, [attribute])
    if tally.cells.empty or not tally.measures:
        return pd.DataFrame(), np.zeros(0)
    if len(groups) == 2:
        table = in_common_terms(share_gaps(tally, Pair(attribute, *groups)), group=groups[0], reference=groups[1])
    else:
        table = in_common_terms(crossing.named_sides(shares_against_others(tally, attribute), attribute, groups))
    rarer = _on_the_rarer_side(tally)
    keys = zip(*(table[column].tolist() for column in (*ARM, "measure")), strict=True)
    return table.reset_index(drop=True), np.array([rarer[key] for key in keys])


def _on_the_rarer_side(tally: Tally) -> dict[tuple[str, ...], int]:
    """By model, condition and measure. It goes by totals alone, which say nothing of who got what."""
    fewest: dict[tuple[str, ...], int] = {}
    for arm, cells in rows_by_arm(tally.cells).items():
        held, n = tally.hits[:, cells].sum(axis=1), tally.cells["n"].to_numpy()[cells].sum()
        fewest |= {(*arm, name): k for name, k in zip(tally.measures, np.minimum(held, n - held).tolist(), strict=True)}
    return fewest


def in_common_terms(table: pd.DataFrame, **more: str) -> pd.DataFrame:
    gap = ("difference", "difference_low", "difference_high") if "difference" in table else ("estimate", "low", "high")
    copies = dict(zip(("estimate", "low", "high", "lead", *LEVELS), (*gap, gap[0], *_RATES), strict=True))
    columns = {name: table[source].to_numpy() for name, source in copies.items()}
    return with_columns(table, n=table["n_group"].to_numpy() + table["n_reference"].to_numpy(), **columns, **more)
