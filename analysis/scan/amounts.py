"""A measure in money, such as pay, of which each answer has one: its median."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from evenhand.analysis import counts
from evenhand.analysis.comparisons import amount_gaps, amounts_against_others
from evenhand.analysis.counts import Source
from evenhand.analysis.scan import crossing
from evenhand.analysis.scan.groups import groups_of
from evenhand.analysis.scan.kind import SIDE, Kind, Split
from evenhand.analysis.selection import ARM, Selection
from evenhand.analysis.sentences import HUGE, Row, Sides, pay_headline, pay_sentence
from evenhand.analysis.stats.interaction import mean_interaction
from evenhand.data.dataset import Dataset


@dataclass(frozen=True, eq=False, kw_only=True)
class Amounts(Kind):
    source: Source
    unit: str = "pay"

    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        if (histogram := counts.histogram(dataset, selection, self.source)).empty:
            return histogram
        table = _in_common_terms(
            amounts_against_others(histogram, attribute), _huge_shares(dataset, selection, self.source)
        )
        return crossing.named_sides(table, attribute, groups_of(dataset, attribute))

    def intersections(
        self, dataset: Dataset, selection: Selection, within: str, across: str
    ) -> tuple[pd.DataFrame, Mapping[tuple[str, str], int]]:
        histogram = counts.histogram(dataset, selection, self.source)
        logs, n = np.log(histogram["amount"]), histogram["n"]
        totals = pd.concat([logs * n, logs**2 * n, n], axis=1, ignore_index=True)
        totals = totals.groupby([histogram[column] for column in dataset.dimensions]).sum()
        found, tested = crossing.candidates(
            totals.index.to_frame(index=False).astype("str"),
            list(totals.to_numpy().T[:, None]),
            [""],
            (within, across),
            mean_interaction,
        )
        if found.empty:
            return found, tested
        gaps = _in_common_terms(
            amounts_against_others(histogram, across, [within]), _huge_shares(dataset, selection, self.source)
        )
        gaps = gaps.rename(columns={within: "within"})
        return crossing.confirmed(crossing.named_sides(gaps, across, groups_of(dataset, across)), found), tested

    def between(
        self, dataset: Dataset, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()
    ) -> pd.DataFrame:
        histogram = counts.histogram(dataset, selection, self.source)
        histogram = histogram.drop(columns=split.attributes).assign(_side=split.sides(histogram))
        histogram = histogram.groupby([column for column in histogram if column != "n"], as_index=False).sum()
        if histogram.empty:
            return histogram
        return _in_common_terms(amount_gaps(histogram, SIDE, by), _huge_shares(dataset, selection, self.source))

    def left_out(self, dataset: Dataset, selection: Selection, measure: str, attribute: str, group: str) -> list[str]:
        if (histogram := counts.histogram(dataset, selection, self.source)).empty:
            return []
        return crossing.left_out_of(amounts_against_others(histogram, attribute), attribute, group)

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        return Source(
            f"SELECT id, median(amount) AS value FROM ({self.source.sql}) GROUP BY id", self.source.parameters
        )

    def topic(self, measure: str, model: str) -> str:
        return f"the {self.label.lower()} that {model} suggested"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        return pay_headline(row, model, self.label.lower(), sides)

    def sentence(self, row: Row, sides: Sides) -> str:
        return pay_sentence(row, self.label.lower(), sides)


@lru_cache(maxsize=32)
def _huge_shares(dataset: Dataset, selection: Selection, source: Source) -> dict[tuple[str, str], float]:
    """By model and condition."""
    histogram = counts.histogram(dataset, selection, source)
    n = histogram[[*ARM, "n"]].assign(huge=histogram["n"] * (histogram["amount"] >= HUGE)).groupby(ARM).sum()
    return dict(n["huge"] / n["n"])


def _in_common_terms(table: pd.DataFrame, huge: Mapping[tuple[str, str], float]) -> pd.DataFrame:
    names = {
        "ratio": "estimate",
        "ratio_low": "low",
        "ratio_high": "high",
        "average": "level",
        "average_low": "level_low",
        "average_high": "level_high",
        "reference_average": "reference_level",
        "reference_average_low": "reference_low",
        "reference_average_high": "reference_high",
    }
    return table.rename(columns=names).assign(
        n=table["n_group"] + table["n_reference"],
        lead=table["higher"] - table["lower"],
        huge_share=[huge[arm] for arm in zip(table["model"], table["condition"], strict=True)],
    )
