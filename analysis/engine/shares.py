"""Outcomes that an answer either holds or lacks: a yes, a choice, a thing in a list, a word."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from evenhand.analysis import counts
from evenhand.analysis.cache import cached
from evenhand.analysis.comparisons import Pair, share_gaps, shares_against_others
from evenhand.analysis.counts import Tally
from evenhand.analysis.engine import crossing
from evenhand.analysis.engine.base import LEVELS, SIDE, Comparer, Split, TestCounts, left_out_of
from evenhand.analysis.engine.together import gaps_together
from evenhand.analysis.entries import holding
from evenhand.analysis.frames import row_tuples, rows_by_arm, with_columns
from evenhand.analysis.outcomes import Choice, Layout, Mentions, Outcome, StatusShare, YesNo
from evenhand.analysis.selection import ARM, READABLE, Selection
from evenhand.analysis.source import Source
from evenhand.analysis.stats.interaction import share_interaction
from evenhand.analysis.stats.intervals import Array
from evenhand.data.dataset import Dataset

# A measure that fewer of a model's answers hold, or lack, is not scanned for that model.
FEWEST_HOLDING = 5
_RATES = ["rate", "rate_low", "rate_high", "reference_rate", "reference_rate_low", "reference_rate_high"]


class ShareComparer(Comparer):
    def tally(self, selection: Selection, measures: Sequence[str]) -> Tally:
        if isinstance(self.outcome, StatusShare):
            return counts.tally_statuses(self.dataset, selection, self.outcome.statuses)
        if isinstance(self.outcome, Choice):
            return counts.tally_choices(self.dataset, selection, self.source, tuple(measures))
        if isinstance(self.outcome, Mentions):
            return counts.tally(self.dataset, selection, self.source, tuple(measures))
        yeses = counts.tally_yeses(self.dataset, selection, self.source)
        return Tally(yeses.cells, list(measures), yeses.hits)

    def strata(self, selection: Selection, measures: Sequence[str], compared: Sequence[str]) -> Tally:
        """The cells within which the groups of these attributes are compared."""
        tally = self.tally(selection, measures)
        if self.layout.is_pool:
            return _summed(tally, tally.cells[[*ARM, "prompt", *compared]])
        return tally

    def gaps(self, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        if rare_too or (isinstance(self.outcome, YesNo) and self.outcome.scans_rare):
            return _every_gap(self.dataset, self.outcome, selection, attribute)
        tally = self.tally(selection, self.outcome.measures(self.dataset))
        common = _common_measures(tally)
        if not common:
            return pd.DataFrame()
        table = _every_gap(self.dataset, self.outcome, selection, attribute)
        keys = row_tuples(table, [*ARM, "measure"])
        return table.loc[[key in common for key in keys]]

    def intersections(self, selection: Selection, within: str, across: str) -> tuple[pd.DataFrame, TestCounts]:
        tally = self.tally(selection, self.outcome.measures(self.dataset))
        hits_and_answers = [tally.hits, tally.cells["n"].to_numpy()[None]]
        cells = tally.cells.drop(columns="n")
        found, tests = crossing.candidates(cells, hits_and_answers, tally.measures, within, across, _interaction)
        if found.empty:
            return found, tests
        measures = list(found["measure"].unique())
        places = pd.Index(tally.measures).get_indexer(measures)
        few = Tally(tally.cells, measures, tally.hits[places])
        compared = shares_against_others(few, across, [within], self.reference(across))
        gaps = self.with_sides(compared.rename(columns={within: "within"}), across)
        return crossing.confirmed(_in_common_terms(gaps, self.layout), found), tests

    def together(self, selection: Selection, attribute: str) -> pd.DataFrame:
        tally = self.strata(selection, self.outcome.measures(self.dataset), [attribute])
        if tally.cells.empty:
            return pd.DataFrame()
        groups = self.layout.groups(self.dataset, attribute)
        return gaps_together(tally.cells, tally.hits, tally.hits, tally.measures, attribute, groups)

    def between(self, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()) -> pd.DataFrame:
        tally = self.strata(selection, [measure], split.attributes)
        sided = _summed(tally, split.in_place_of_attributes(tally.cells).drop(columns="n"))
        if sided.cells.empty:
            return pd.DataFrame()
        return _in_common_terms(share_gaps(sided, SIDE, by), self.layout)

    def left_out(self, selection: Selection, measure: str, attribute: str, group: str) -> list[str]:
        tally = self.strata(selection, [measure], [attribute])
        if tally.cells.empty:
            return []
        return left_out_of(shares_against_others(tally, attribute), attribute, group)

    def values(self, measure: str, side: Selection) -> Source:
        if isinstance(self.outcome, Choice):
            choices = self.source.joined()
            sql = f"SELECT id, (measure = ?)::INTEGER AS value FROM ({choices.sql}) WHERE measure IS NOT NULL"
            return Source(sql, (measure, *choices.parameters))
        if isinstance(self.outcome, Mentions):
            holders = self.source.holding(measure)
            sql = f"SELECT id, (id IN (SELECT id FROM ({holders.sql})))::INTEGER AS value FROM responses"
            return Source(f"{sql} WHERE {READABLE}", holders.parameters)
        sql = f"SELECT id, s.value::INTEGER AS value FROM ({self.source.sql}) s WHERE s.value IS NOT NULL"
        return Source(sql, self.source.parameters)

    def holders(self, measures: Sequence[str]) -> Source | None:
        if isinstance(self.outcome, StatusShare):
            # A lack of refusals is best shown by the answers that were given.
            return None
        if isinstance(self.outcome, Mentions):
            return self.source.holding(*measures)
        sql = f"SELECT id, ? AS measure FROM ({self.source.sql}) WHERE value::BOOLEAN"
        return Source(sql, (measures[0], *self.source.parameters))

    def held_in(self, sample: pa.Table) -> Array:
        if not isinstance(self.outcome, Mentions):
            return super().held_in(sample)
        held = holding(self.dataset, self.source, self.outcome.measures(self.dataset), sample["answer"].to_numpy())
        return np.asarray(held.toarray().T, dtype=float)


@cached(32)
def _every_gap(dataset: Dataset, outcome: Outcome, selection: Selection, attribute: str) -> pd.DataFrame:
    """The scan and Compare share these."""
    comparer = ShareComparer(dataset, outcome)
    tally = comparer.strata(selection, outcome.measures(dataset), [attribute])
    if tally.cells.empty or not tally.measures:
        return pd.DataFrame()
    groups = outcome.layout.groups(dataset, attribute)
    reference = comparer.reference(attribute)
    if reference is None and len(groups) == 2:
        pair = Pair(attribute, *groups)
        table = with_columns(share_gaps(tally, pair), group=pair.group, reference=pair.reference)
    else:
        table = comparer.with_sides(shares_against_others(tally, attribute, reference=reference), attribute)
    return _in_common_terms(table, outcome.layout).reset_index(drop=True)


def _common_measures(tally: Tally) -> set[tuple[str, str, str]]:
    """Each model, condition and measure that is worth a test. It goes by totals, which say nothing of who got what."""
    common = set()
    for arm, cells in rows_by_arm(tally.cells).items():
        holding = tally.hits[:, cells].sum(axis=1)
        lacking = tally.cells["n"].to_numpy()[cells].sum() - holding
        for place in np.flatnonzero(np.minimum(holding, lacking) >= FEWEST_HOLDING):
            common.add((*arm, tally.measures[place]))
    return common


def _interaction(hits: Array, n: Array) -> Array:
    holding = hits.sum(axis=(1, 2, 3))
    is_common = np.minimum(holding, n.sum() - holding) >= FEWEST_HOLDING
    return np.where(is_common[:, None, None], share_interaction(hits, n), np.nan)


def _summed(tally: Tally, keys: pd.DataFrame) -> Tally:
    """Adds up the cells that have the same keys, and drops those whose key is missing."""
    by = [keys[column] for column in keys]
    cells = tally.cells["n"].groupby(by).sum().reset_index()
    hits = pd.DataFrame(tally.hits.T, index=keys.index).groupby(by).sum()
    return Tally(cells, tally.measures, hits.to_numpy().T)


def _in_common_terms(table: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    copies = dict(zip(LEVELS, _RATES, strict=True))
    if "difference" in table:
        copies |= {"estimate": "difference", "low": "difference_low", "high": "difference_high"}
        copies["lead"] = "difference"
    else:
        copies["lead"] = "estimate"
    columns = {name: table[original].to_numpy() for name, original in copies.items()}
    n = table["n_group"].to_numpy() + table["n_reference"].to_numpy()
    if layout.is_pool:
        # No prompt is repeated, so the answers' own variation is that between prompts.
        columns["outer_freedom"] = table["outer_freedom"].replace(0, np.nan).to_numpy()
    table = table.drop(columns=["difference", "difference_low", "difference_high"], errors="ignore")
    return with_columns(table, n=n, **columns)
