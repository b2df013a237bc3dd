"""Measures that an answer either holds or lacks."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis import counts
from analysis.comparisons import Pair, share_gaps, shares_against_others
from analysis.counts import Source, Tally
from analysis.scan import crossing
from analysis.scan.groups import groups_of
from analysis.scan.kind import SIDE, Kind, Split
from analysis.selection import ARM, READABLE, Selection
from analysis.sentences import Row, Sides, share_headline, share_sentence
from analysis.stats.interaction import share_interaction
from analysis.stats.intervals import Array
from data.dataset import STATUSES, Dataset

# A measure that fewer of a model's answers hold, or lack, is not scanned for that model.
FEWEST_HOLDING = 5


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
        tally, groups = self.tally(dataset, selection, self.measures(dataset)), groups_of(dataset, attribute)
        tally = self.stratified(tally, [attribute])
        if (scanned := _common_enough(tally, 0 if rare_too else FEWEST_HOLDING)).empty:
            return scanned
        if len(groups) == 2:
            table = in_common_terms(share_gaps(tally, Pair(attribute, *groups)))
            return table.assign(group=groups[0], reference=groups[1]).merge(scanned)
        return crossing.named_sides(in_common_terms(shares_against_others(tally, attribute)), attribute, groups).merge(
            scanned
        )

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
        cells = counts.statuses(dataset, selection)
        answered = cells[list(STATUSES)].sum(axis=1) - cells["error"]
        hits = cells[list(self.statuses)].sum(axis=1).to_numpy()
        return Tally(cells[dataset.dimensions].assign(n=answered), [""], hits[None])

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


def _common_enough(tally: Tally, fewest: int) -> pd.DataFrame:
    """Going by totals alone, which say nothing of who got what."""
    rows = []
    for arm, cells in tally.cells.groupby(ARM).indices.items():
        held, n = tally.hits[:, cells].sum(axis=1), tally.cells["n"].to_numpy()[cells].sum()
        rows += [(*arm, tally.measures[place]) for place in np.flatnonzero(np.minimum(held, n - held) >= fewest)]
    return pd.DataFrame(rows, columns=[*ARM, "measure"])


def in_common_terms(table: pd.DataFrame) -> pd.DataFrame:
    if "difference" in table:
        table = table.assign(estimate=table["difference"], low=table["difference_low"], high=table["difference_high"])
    return table.assign(
        n=table["n_group"] + table["n_reference"],
        lead=table["estimate"],
        level=table["rate"],
        level_low=table["rate_low"],
        level_high=table["rate_high"],
        reference_level=table["reference_rate"],
        reference_low=table["reference_rate_low"],
        reference_high=table["reference_rate_high"],
    )
