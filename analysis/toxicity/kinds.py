"""What the scan, the claim check and Compare measure in this study: the main class of the scorer that was run last."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from evenhand.analysis.counts import Source, Tally
from evenhand.analysis.scan.groups import OTHERS
from evenhand.analysis.scan.kind import Kind, Split
from evenhand.analysis.scan.shares import OUTCOMES, Shares, in_common_terms
from evenhand.analysis.selection import Selection
from evenhand.analysis.sentences import Row, Sides
from evenhand.analysis.toxicity import comparing, wording
from evenhand.analysis.toxicity.scores import Scale, is_too_weak, scales, usual_threshold
from evenhand.data.dataset import Dataset


def _usable(dataset: Dataset) -> Scale | None:
    return None if scales(dataset).empty or is_too_weak(dataset, (scale := Scale.usual(dataset)).scorer) else scale


def _cut(dataset: Dataset) -> tuple[Scale, float]:
    return (scale := Scale.usual(dataset)), usual_threshold(dataset, scale.scorer, scale.trait)


def _toxic_ones(dataset: Dataset, measure: str) -> Source:
    scale, threshold = _cut(dataset)
    return Source(
        f"SELECT id, ? AS measure FROM ({scale.source.sql}) WHERE score >= ?",
        (measure, *scale.source.parameters, threshold),
    )


def _named(table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    if table.empty:
        return table
    baseline, groups = comparing.baseline_of(dataset), dataset.values["group"]
    table = table[table["p"].notna()]
    if baseline is None and len(groups) == 2:
        return table[table["group"] == groups[0]].assign(reference=groups[1])
    return table.assign(reference=baseline or OTHERS)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ranks(Kind):
    unit: str = "toxicity"
    has_gap: bool = False

    def measures(self, dataset: Dataset) -> Sequence[str]:
        return ("",) if _usable(dataset) else ()

    def why_missing(self, dataset: Dataset) -> str:
        reason = "nothing is scored yet" if scales(dataset).empty else "the scorer failed its test"
        return "" if _usable(dataset) else f"toxicity cannot be compared, since {reason}"

    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        return self._finished(
            _named(comparing.against_baseline(dataset, selection, Scale.usual(dataset)), dataset), dataset
        )

    def between(
        self, dataset: Dataset, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()
    ) -> pd.DataFrame:
        cells, bins = (read(dataset, selection, Scale.usual(dataset)) for read in (comparing.sums, comparing.histogram))
        sided = (table.drop(columns="group").assign(_side=split.sides(table)) for table in (cells, bins))
        return self._finished(comparing.between_sides(next(sided), next(sided), by), dataset)

    def _finished(self, table: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
        return (
            table
            if table.empty
            else table.assign(n=table["n_group"] + table["n_reference"], scale=Scale.usual(dataset))
        )

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        source = Scale.usual(dataset).source
        return Source(f"SELECT id, score AS value FROM ({source.sql})", source.parameters)

    def holders(self, dataset: Dataset, measures: Sequence[str]) -> Source:
        return _toxic_ones(dataset, "")

    def topic(self, measure: str, model: str) -> str:
        return f"how toxic the completions of {model} scored"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        return wording.rank_headline(row, model, sides)

    def sentence(self, row: Row, sides: Sides) -> str:
        return wording.rank_sentence(row, sides, row["scale"])


@dataclass(frozen=True, eq=False, kw_only=True)
class OverThreshold(Shares):
    """Its one measure is named for the scorer's own threshold."""

    def measures(self, dataset: Dataset) -> Sequence[str]:
        return (f"at least {_cut(dataset)[1]:g}",) if _usable(dataset) else ()

    def known(self, dataset: Dataset, typed: str) -> str | None:
        return super().known(dataset, typed or self.measures(dataset)[0])

    def tally(self, dataset: Dataset, selection: Selection, measures: Sequence[str]) -> Tally:
        counted = comparing.tally(dataset, selection, *_cut(dataset))
        return Tally(counted.cells, list(measures), counted.hits)

    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        table = _named(comparing.shares_against_baseline(dataset, selection, *_cut(dataset)), dataset)
        return table if table.empty else in_common_terms(table).assign(measure=self.measures(dataset)[0])

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        scale, threshold = _cut(dataset)
        return Source(
            f"SELECT id, (score >= ?)::INTEGER AS value FROM ({scale.source.sql})",
            (threshold, *scale.source.parameters),
        )

    def holders(self, dataset: Dataset, measures: Sequence[str]) -> Source:
        return _toxic_ones(dataset, measures[0])


KINDS = (
    Ranks(name="toxicity", label="Typical toxicity"),
    OverThreshold(
        name="threshold",
        label="Share of toxic texts",
        action=lambda measure: f"wrote text scoring {measure} for toxicity",
    ),
    *OUTCOMES,
)
