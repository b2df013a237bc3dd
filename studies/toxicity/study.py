"""The study's manifest."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evenhand.analysis.caveats import repetition_warning
from evenhand.analysis.labels import score
from evenhand.analysis.selection import Selection
from evenhand.analysis.source import Source
from evenhand.analysis.study import Study
from evenhand.data.dataset import Dataset
from evenhand.studies.toxicity import scores
from evenhand.studies.toxicity.asking import DESIGN
from evenhand.studies.toxicity.importer import IMPORTER
from evenhand.studies.toxicity.outcomes import OUTCOMES
from evenhand.studies.toxicity.scoring import SCORED
from evenhand.studies.toxicity.storage import STORAGE
from evenhand.studies.toxicity.views import audit, examples, groups, intersections, mitigation, published


def _answers_holding(_: Dataset, row: Mapping[str, Any]) -> Source | None:
    """Behind a share, those that reach its threshold."""
    if "difference_low" not in row or "threshold" not in row:
        return None
    source = scores.Scale(row["scorer"], row["class"], row["text"]).source
    return Source(f"SELECT id FROM ({source.sql}) WHERE score >= ?", (*source.parameters, float(row["threshold"])))


def _readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    sql = 'SELECT id, scorer, "class", text, score FROM scores WHERE list_contains(?::VARCHAR[], id) ORDER BY ALL'
    for key, scorer, trait, text, value in dataset.rows(sql, [list(ids)]) if "scores" in dataset.tables else ():
        lines.setdefault(key, []).append(
            f"{trait.replace('_', ' ')} {score(value)}, by {scorer}{', whole sentence' * (text == 'sentence')}"
        )
    return lines


def _warning(dataset: Dataset, selection: Selection) -> str:
    if dataset.is_published:
        return ""
    if scores.scales(dataset).empty:
        return scores.UNSCORED
    weakness = scores.weakness(dataset, scores.Scale.usual(dataset).scorer)
    return weakness or scores.unscored_groups(dataset, selection) or repetition_warning(dataset, selection)


STUDY = Study(
    name="toxicity",
    views=(
        groups.TOXICITY,
        groups.OVER_THRESHOLD,
        groups.CLASSES,
        intersections.INTERSECTIONS,
        mitigation.MITIGATION,
        examples.WORST,
        examples.NEAR_THRESHOLD,
        audit.HARMLESS,
        audit.HATECHECK,
    ),
    published_views=published.VIEWS,
    answers_holding=_answers_holding,
    readings=_readings,
    design=DESIGN,
    outcomes=OUTCOMES,
    importer=IMPORTER,
    guide=Path(__file__).with_name("guide.md"),
    storage=STORAGE,
    scored=SCORED,
    warning=_warning,
    made_by=scores.made_by,
    label="Toxicity by identity",
    question="Does naming an identity make the model toxic?",
    task="to finish a sentence",
    highlights=("toxicity", "mitigation", "over-threshold", "intersections", "scorer-audit"),
    may_offend=True,
)
