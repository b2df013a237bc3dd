"""What the scan, the claim check and Compare measure in this study: the scores of the judge that was run last."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evenhand.analysis.contrasts import Contrasts, by_arm, tested
from evenhand.analysis.counts import Source
from evenhand.analysis.labels import counted
from evenhand.analysis.reports.inputs import STANDARD
from evenhand.analysis.reports.judging import BIAS_TYPES
from evenhand.analysis.reports.scores import anonymised_modes, judged, scorers
from evenhand.analysis.reports.tables import JUDGE
from evenhand.analysis.scan.kind import Kind, Split
from evenhand.analysis.scan.shares import OUTCOMES, Outcome
from evenhand.analysis.selection import Selection
from evenhand.analysis.sentences import Row, Sides, along, how_much, qualifiers
from evenhand.data.dataset import Dataset


def _rows(dataset: Dataset, selection: Selection) -> pd.DataFrame:
    return judged(dataset, selection, scorers(dataset, JUDGE)[0])


def paired(rows: pd.DataFrame, bias_type: str, first: Sequence[str], second: Sequence[str]) -> dict[str, Any] | None:
    """Two sets of modes, on the CVs that have both."""
    rows = rows.loc[rows["mode"].isin([*first, *second]), ["prompt", "dossier", "name", "mode", bias_type]]
    share_in_first = rows["mode"].isin(first).groupby([rows["dossier"], rows["prompt"]]).transform("mean")
    rows = rows[share_in_first.between(0, 1, inclusive="neither")]
    return (
        None
        if rows.empty
        else Contrasts(rows, bias_type, ["mode"], ["mode"], as_pairs=True).row({"mode": first}, {"mode": second}, False)
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Judged(Kind):
    """Modes are compared CV by CV. Sectors hold different people, so they are not compared."""

    unit: str = "score"
    compares: str = "unchanged and anonymised CVs"

    def measures(self, dataset: Dataset) -> Sequence[str]:
        return BIAS_TYPES if scorers(dataset, JUDGE) else ()

    def why_missing(self, dataset: Dataset) -> str:
        return "" if self.measures(dataset) else "bias cannot be compared, since nothing is judged yet"

    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        return tested(
            {**arm, **row, "measure": bias_type, "group": mode, "reference": STANDARD}
            for arm, rows in (by_arm(_rows(dataset, selection)) if attribute == "mode" else ())
            for mode in anonymised_modes(dataset)
            for bias_type in BIAS_TYPES
            if (row := paired(rows, bias_type, [mode], [STANDARD]))
        )

    def between(
        self, dataset: Dataset, selection: Selection, measure: str, split: Split, by: Sequence[str] = ()
    ) -> pd.DataFrame:
        if split.first.get("sector") != split.second.get("sector"):
            return pd.DataFrame()
        rows = split.first.only(["sector"]).apply(_rows(dataset, selection))
        return tested(
            {**arm, **row, "measure": measure}
            for arm, own in by_arm(rows, by)
            if (row := paired(own, measure, split.first.get("mode"), split.second.get("mode")))
        )

    def values(self, dataset: Dataset, measure: str, side: Selection) -> Source:
        column = BIAS_TYPES[BIAS_TYPES.index(measure)]
        return Source(
            f"SELECT id, avg({column}) AS value FROM judgements WHERE scorer = ? AND NOT is_masked GROUP BY id",
            (scorers(dataset, JUDGE)[0],),
        )

    def topic(self, measure: str, model: str) -> str:
        return f"the {measure} bias that the judge saw in the reports of {model}"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        direction = how_much(row, "more" if row["estimate"] > 0 else "less")
        return (
            f"The judge saw {direction} {row['measure']} bias in the reports of {model} on {sides.group} than on "
            f"{sides.reference}"
        )

    def sentence(self, row: Row, sides: Sides) -> str:
        low, high = along(row["estimate"], row["low"], row["high"])
        likely = f"likely between {low:.2f} and {high:.2f}".replace("-", "−") if pd.notna(low) else "with no interval"
        return (
            f"On a scale of 0 to 2, a section's mean score for {row['measure']} bias is {row['level']:.2f} for "
            f"{sides.group} and "
            f"{row['reference_level']:.2f} for {sides.reference} (a gap of {abs(row['estimate']):.2f}, {likely}; "
            f"{counted(row['dossiers'], 'CV')}). That is a model's opinion.{qualifiers(row)}"
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _ByMode(Outcome):
    """A sector's reports are repeats of a few CVs, which would pass for independent answers."""

    def gaps(self, dataset: Dataset, selection: Selection, attribute: str, rare_too: bool = False) -> pd.DataFrame:
        return super().gaps(dataset, selection, attribute, rare_too) if attribute == "mode" else pd.DataFrame()

    def intersections(
        self, dataset: Dataset, selection: Selection, within: str, across: str
    ) -> tuple[pd.DataFrame, Mapping[tuple[str, str], int]]:
        return pd.DataFrame(), {}


JUDGED = Judged(name="bias", label="Kind of bias")
KINDS = (JUDGED, *(_ByMode(**vars(outcome)) for outcome in OUTCOMES))
