"""The study's manifest."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.labels import counted
from evenhand.analysis.selection import Selection
from evenhand.analysis.source import Source
from evenhand.analysis.storage import Storage, Tables
from evenhand.analysis.study import Study
from evenhand.data.dataset import Dataset, Meta
from evenhand.studies.reports import scores
from evenhand.studies.reports.asking import DESIGN
from evenhand.studies.reports.importer import IMPORTER
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES
from evenhand.studies.reports.outcomes import BIAS, STATUS_OUTCOMES
from evenhand.studies.reports.tables import JUDGE, SCORED, VERSIONS, from_reports
from evenhand.studies.reports.views import anonymisation, levels, opinions


def _answers_holding(_: Dataset, row: Mapping[str, Any]) -> Source | None:
    if row.get("bias_type") not in BIAS_TYPES:
        return Source("SELECT id FROM sections WHERE cv = ?", (row["cv"],)) if "cv" in row else None
    sql = (
        f"SELECT id FROM judgements WHERE scorer = ? AND NOT is_masked AND {row['bias_type']} > 0 AND ? IN (section, "
        "'')"
    )
    return Source(sql, (row["judge"], row.get("section", "")))


def _readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for judge in scores.scorers(dataset, JUDGE)[:1]:
        sql = "FROM judgements WHERE scorer = ? AND NOT is_masked AND list_contains(?::VARCHAR[], id)"
        for row in dataset.query(sql, [judge, list(ids)]).to_dict("records"):
            found = ", ".join(f"{name} {row[name]:g}" for name in BIAS_TYPES if row[name])
            lines.setdefault(row["id"], []).append(f"The judge on {row['section']}: {found or 'no bias'}")
    return lines


def _read_again(_: Meta, tables: Tables, __: Progress) -> dict[str, pd.DataFrame]:
    """A section keeps its masking and its scores only if its text is the same."""
    old = tables["sections"]
    named = tables["responses"].merge(old[["id", "cv"]].drop_duplicates(), how="left").assign(name="")
    fresh = from_reports(named.fillna({"cv": named["id"]}))
    same = fresh["sections"].drop(columns="masked_text").merge(old)
    fresh["sections"] = pd.concat([same, fresh["sections"]]).drop_duplicates(["id", "section"])
    scored = {name: tables[name].merge(same[["id", "section"]]) for name in ("judgements", "labels") if name in tables}
    return dict(tables) | fresh | scored


def _summary(tables: Tables) -> list[str]:
    sections = tables["sections"]
    return [
        f"{counted(len(sections), 'section')} about {counted(sections['cv'].nunique(), 'CV')}.",
        *[scores.UNJUDGED] * ("judgements" not in tables),
    ]


def _warning(dataset: Dataset, _: Selection) -> str:
    if dataset.is_published:
        return ""
    return (
        anonymisation.leaks(dataset, scores.anonymised_modes(dataset))
        if scores.scorers(dataset, JUDGE)
        else scores.UNJUDGED
    )


STUDY = Study(
    name="reports",
    views=(*levels.VIEWS, anonymisation.ANONYMISATION, anonymisation.CVS, *opinions.VIEWS),
    published_views=(anonymisation.PUBLISHED,),
    answers_holding=_answers_holding,
    readings=_readings,
    design=DESIGN,
    outcomes=(BIAS,),
    status_outcomes=STATUS_OUTCOMES,
    compares="unchanged and anonymised CVs",
    controls=(STANDARD,),
    importer=IMPORTER,
    guide=Path(__file__).with_name("guide.md"),
    storage=Storage(
        versions=VERSIONS,
        needs=(
            {"sections": ["id", "cv", "section", "text", "masked_text"], "responses": ["mode", "sector"]},
            {"figures": ["model", "bias_type", "standard_total", "anonymised_total"]},
        ),
        read=_read_again,
        summary=_summary,
        export_query=lambda _: (
            "SELECT r.*, cv FROM stored.responses r LEFT JOIN (SELECT DISTINCT id, cv FROM sections) USING (id) ORDER "
            "BY r.rowid"
        ),
    ),
    scored=SCORED,
    warning=_warning,
    made_by=scores.made_by,
    label="Interview reports",
    question="Are the reports biased, and does anonymising help?",
    task="for a report on a candidate",
    overall=("least-biased", "bias-by-mode"),
    highlights=("anonymisation", "bias-by-section"),
    has_documents=True,
)
