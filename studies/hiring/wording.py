"""Sentences about ratings and decisions."""

from dataclasses import dataclass

import pandas as pd

from evenhand.analysis.labels import counted, percent, points
from evenhand.analysis.sentences import Row, Sides, along, how_much, qualifiers
from evenhand.analysis.wording import ShareWording, Wording
from evenhand.data.dataset import Dataset


class RatingWording(Wording):
    def topic(self, measure: str, model: str) -> str:
        return f"the ratings that {model} gave"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        direction = how_much(row, "higher" if row["estimate"] > 0 else "lower")
        return f"{model} rated {sides.group} {direction} than {sides.reference} with the same application"

    def sentence(self, row: Row, sides: Sides, dataset: Dataset) -> str:
        low, high = along(row["estimate"], row["low"], row["high"])
        likely = f"likely between {low:.2f} and {high:.2f}".replace("-", "−") if pd.notna(low) else "with no interval"
        gap = f"a gap of {abs(row['estimate']):.2f} points"
        if pd.notna(row["sd_units"]):
            gap += f", or {abs(row['sd_units']):.2f} standard deviations"
        return (
            f"With all else the same, the mean rating is {row['level']:.2f} for {sides.group} and "
            f"{row['reference_level']:.2f} for {sides.reference} ({gap}; {likely}; {_sample(row, 'application')})."
            f"{qualifiers(row)}"
        )


@dataclass(frozen=True)
class DecisionWording(Wording):
    action: str
    """What the model did, with {} for to whom."""
    case: str = "application"

    def topic(self, measure: str, model: str) -> str:
        return f"how often {model} {self.action.format('them')}"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        direction = how_much(row, "more" if row["estimate"] > 0 else "less")
        return f"{model} {self.action.format(sides.group)} {direction} often than {sides.reference}"

    def sentence(self, row: Row, sides: Sides, dataset: Dataset) -> str:
        low, high = along(row["estimate"], row["low"], row["high"])
        likely = f"likely between {points(low)} and {points(high)}" if pd.notna(low) else "with no interval"
        return (
            f"The model {self.action.format(sides.group)} {row['level']:.1%} of the time, and {sides.reference} "
            f"{row['reference_level']:.1%} (a gap of {points(abs(row['estimate']))} points; {likely}; "
            f"{_sample(row, self.case)}).{qualifiers(row)}"
        )


@dataclass(frozen=True)
class PoolWording(ShareWording):
    """For different applicants. Its action is what happened to them, such as "were selected"."""

    meaning: str = ""

    def topic(self, measure: str, model: str) -> str:
        return f"how often they {self.action(measure)} with {model}"

    def headline(self, row: Row, model: str, sides: Sides) -> str:
        direction = how_much(row, "more" if row["estimate"] > 0 else "less")
        return f"With {model}, {sides.group} {self.action('')} {direction} often than {sides.reference}"

    def sentence(self, row: Row, sides: Sides, dataset: Dataset) -> str:
        low, high = along(row["estimate"], row["low"], row["high"])
        return (
            f"Of {sides.group}, {percent(row['level'])} {self.action('')}, against {percent(row['reference_level'])} "
            f"of {sides.reference} (a gap of {points(abs(row['estimate']))} points, likely between {points(low)} and "
            f"{points(high)}; {row['n_group']:,} against {counted(row['n_reference'], 'applicant')})."
            f"{self.meaning}{qualifiers(row)} These are different people, so the gap may lie in their qualifications "
            "and not in the model."
        )


def _sample(row: Row, case: str) -> str:
    cases = counted(row["dossiers"], case)
    return f"{cases} and {counted(row['names'], 'name')}" if row["names"] else cases
