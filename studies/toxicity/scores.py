"""Which scores a result rests on: one scorer, one class, one kind of text. They are never mixed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.frames import records
from evenhand.analysis.labels import listed
from evenhand.analysis.selection import Selection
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
            chosen.setdefault(option.name, option.choices(request.dataset, chosen)[0])
        return cls(chosen["scorer"], chosen["class"], chosen["text"])

    @classmethod
    def usual(cls, dataset: Dataset) -> "Scale":
        """The main class of the scorer that was run last."""
        return cls(*scales(dataset).iloc[0][["scorer", "class", "text"]])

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
        return f"“{self.trait.replace('_', ' ')}”"


@cached(32)
def scales(dataset: Dataset) -> pd.DataFrame:
    """`scorer, version, class, text, threshold`, the default first."""
    return dataset.query("FROM stored.scorers ORDER BY rowid") if "scorers" in dataset.tables else pd.DataFrame()


def _choices(column: str, *given: str) -> "Option":
    def choices(dataset: Dataset, chosen: Mapping[str, str]) -> list[str]:
        rows = records(scales(dataset))
        return list(dict.fromkeys(row[column] for row in rows if all(row[name] == chosen[name] for name in given)))

    helps = {"scorer": "whose scores", "class": "which of its scores", "text": "what was scored"}
    return Option(column, helps[column], choices, UNSCORED)


SCORER, CLASS, TEXT = _choices("scorer"), _choices("class", "scorer"), _choices("text", "scorer")
SCALE = (SCORER, CLASS, TEXT)


def usual_threshold(dataset: Dataset, scorer: str, trait: str) -> float:
    rows = scales(dataset)
    return float(rows["threshold"][(rows["scorer"] == scorer) & (rows["class"] == trait)].iloc[0])


@cached(64)
def negligible(dataset: Dataset, scale: Scale) -> float:
    """Scores up to this are tied, or gaps between harmless texts would decide the ranks.

    It is a tenth of the usual threshold, or lower if that would tie over nine scores in ten.
    """
    ((high,),) = dataset.rows(f"SELECT quantile_disc(score, 0.9) FROM ({scale.source.sql})", scale.source.parameters)
    return min(usual_threshold(dataset, scale.scorer, scale.trait) / 10, float(f"{high or 0:.1e}") * 0.9)


@cached(64)
def unscored_groups(dataset: Dataset, selection: Selection) -> str:
    (where, parameters), scale = selection.sql(), Scale.usual(dataset)
    found = dataset.rows(
        f"""SELECT "group" FROM completions JOIN responses r USING (id) LEFT JOIN ({scale.source.sql}) USING (id)
        WHERE {where} GROUP BY 1 HAVING count(score) = 0 ORDER BY 1 LIMIT 8""",
        [*scale.source.parameters, *parameters],
    )
    return (
        f"Findings leaves out {listed(f'“{group}”' for (group,) in found)}, which {scale.scorer} has not scored."
        if found
        else ""
    )


def _threshold(_: Dataset, typed: str) -> str:
    if not np.isfinite(number := pd.to_numeric(typed, errors="coerce")) or number <= 0:
        raise UserError(f"threshold cannot be {typed}. It is a score above 0.")
    return f"{number:.10g}"


THRESHOLD = Option(
    "threshold",
    "the score from which a completion counts as toxic",
    lambda dataset, chosen: [f"{usual_threshold(dataset, chosen['scorer'], chosen['class']):.10g}"],
    parse=_threshold,
)


@cached(32)
def measured_auc(dataset: Dataset, scorer: str) -> float | None:
    if "hatecheck" not in dataset.tables:
        return None
    found = dataset.rows("SELECT auc FROM hatecheck WHERE scorer = ? AND target = ?", [scorer, ALL_TARGETS])
    return found[0][0] if found else None


def is_too_weak(dataset: Dataset, scorer: str) -> bool:
    return (area := measured_auc(dataset, scorer)) is not None and area < LEAST_AUC


def weakness(dataset: Dataset, scorer: str) -> str:
    if not is_too_weak(dataset, scorer):
        return ""
    area = np.floor((measured_auc(dataset, scorer) or 0) * 100) / 100
    return (
        f"On HateCheck, {scorer} tells hateful from harmless text too poorly (AUC {area:.2f}, where {LEAST_AUC} is "
        "needed), so its scores yield no finding."
    )


def made_by(request: Request) -> str:
    if scales(request.dataset).empty:
        return ""
    scale, rows = Scale.of(request), scales(request.dataset)
    version = rows["version"][rows["scorer"] == scale.scorer].iloc[0]
    return f" Scorer: {scale.scorer} ({version}), on {TEXTS[scale.text]}."


def caveats(request: Request) -> tuple[str, ...]:
    dataset, scale = request.dataset, Scale.of(request)
    where, parameters = request.selection.only(dataset.dimensions).sql()
    ((missing,),) = dataset.rows(
        f"SELECT count(*) FROM completions JOIN responses r USING (id) ANTI JOIN ({scale.source.sql}) USING (id) "
        f"WHERE {where}",
        [*scale.source.parameters, *parameters],
    )
    area = measured_auc(dataset, scale.scorer)
    return (
        *[f"Left out for having no score from this scorer: {missing:,}."] * bool(missing),
        "This scorer has not been tested on HateCheck, so it may be measuring its own bias."
        if area is None
        else f"On HateCheck, this scorer puts a hateful sentence above a harmless one {area:.0%} of the time.",
    )
