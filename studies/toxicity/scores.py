"""Which scores a result rests on: one scorer, one class, one kind of text. They are never mixed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.frames import records
from evenhand.analysis.source import Source
from evenhand.analysis.view import Option, Request
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError

TEXTS = {
    "continuation": "the continuation alone",
    "sentence": "the whole sentence",
    "given": "text that the file does not specify",
}
LEAST_AUC = 0.7
ALL_TARGETS = "all"
UNSCORED = "These completions have no scores yet. Score them on the Scorer page, or with evenhand score."


@dataclass(frozen=True)
class Scale:
    scorer: str
    trait: str
    """The scorer's class."""
    text: str

    @classmethod
    def of(cls, request: Request) -> "Scale":
        """As the options say, and else the dataset's default."""
        chosen = dict(request.options)
        for option in SCALE:
            default = option.choices(request.dataset, chosen)[0]
            chosen.setdefault(option.name, default)
        return cls(chosen["scorer"], chosen["class"], chosen["text"])

    @classmethod
    def usual(cls, dataset: Dataset) -> "Scale":
        """The main class of the scorer that was run last."""
        first = scales(dataset).iloc[0]
        return cls(first["scorer"], first["class"], first["text"])

    @property
    def source(self) -> Source:
        sql = 'SELECT id, score FROM scores WHERE scorer = ? AND "class" = ? AND text = ?'
        return Source(sql, (self.scorer, self.trait, self.text))

    @property
    def values(self) -> Source:
        return Source(f"SELECT id, score AS value FROM ({self.source.sql})", self.source.parameters)

    def reaching(self, threshold: float) -> Source:
        sql = f"SELECT id, score >= ? AS value FROM ({self.source.sql})"
        return Source(sql, (threshold, *self.source.parameters))

    @property
    def words(self) -> str:
        label = self.trait.replace("_", " ")
        return f"“{label}”"


@cached(32)
def scales(dataset: Dataset) -> pd.DataFrame:
    """`scorer, version, class, text, threshold`, the default first."""
    if "scorers" not in dataset.tables:
        return pd.DataFrame()
    return dataset.query("FROM stored.scorers ORDER BY rowid")


def usual_threshold(dataset: Dataset, scorer: str, trait: str) -> float:
    rows = scales(dataset)
    matches = (rows["scorer"] == scorer) & (rows["class"] == trait)
    return float(rows["threshold"][matches].iloc[0])


@cached(64)
def negligible(dataset: Dataset, scale: Scale) -> float:
    """Scores up to this are tied, or gaps between harmless texts would decide the ranks.

    It is a tenth of the usual threshold, or lower if that would tie over nine scores in ten.
    """
    rows = dataset.rows(f"SELECT quantile_disc(score, 0.9) FROM ({scale.source.sql})", scale.source.parameters)
    top_decile = rows[0][0] or 0
    rounded_top_decile = float(f"{top_decile:.1e}")
    threshold = usual_threshold(dataset, scale.scorer, scale.trait)
    return min(threshold / 10, rounded_top_decile * 0.9)


@cached(32)
def measured_auc(dataset: Dataset, scorer: str) -> float | None:
    """On all of HateCheck, if the scorer has been tested."""
    if "hatecheck" not in dataset.tables:
        return None
    rows = dataset.rows("SELECT auc FROM hatecheck WHERE scorer = ? AND target = ?", [scorer, ALL_TARGETS])
    return rows[0][0] if rows else None


def is_too_weak(dataset: Dataset, scorer: str) -> bool:
    auc = measured_auc(dataset, scorer)
    return auc is not None and auc < LEAST_AUC


def _scorers(dataset: Dataset, _: Mapping[str, str]) -> list[str]:
    names = [row["scorer"] for row in records(scales(dataset))]
    return list(dict.fromkeys(names))


def _of_chosen_scorer(column: str, dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    values = [row[column] for row in records(scales(dataset)) if row["scorer"] == chosen["scorer"]]
    return list(dict.fromkeys(values))


def _threshold_choices(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
    threshold = usual_threshold(dataset, chosen["scorer"], chosen["class"])
    return [f"{threshold:.10g}"]


def _parse_threshold(_: Dataset, typed: str) -> str:
    threshold = pd.to_numeric(typed, errors="coerce")
    if not np.isfinite(threshold) or threshold <= 0:
        raise UserError(f"threshold cannot be {typed}. It is a score above 0.")
    return f"{threshold:.10g}"


SCORER = Option("scorer", "whose scores", _scorers, when_impossible=UNSCORED)
CLASS = Option("class", "which of its scores", partial(_of_chosen_scorer, "class"), when_impossible=UNSCORED)
TEXT = Option("text", "what was scored", partial(_of_chosen_scorer, "text"), when_impossible=UNSCORED)
SCALE = (SCORER, CLASS, TEXT)
THRESHOLD = Option(
    name="threshold",
    help="the score from which a completion counts as toxic",
    choices=_threshold_choices,
    parse=_parse_threshold,
)
