"""Derives the study's own tables: the `sections` of each report, and a judge's or a classifier's view of them."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from evenhand.analysis.scoring import REASONS, Scored, Scores, Scoring, replacing_rows
from evenhand.analysis.statuses import status_of
from evenhand.analysis.storage import Tables
from evenhand.data.errors import UserError
from evenhand.studies.reports.anonymising import anonymised
from evenhand.studies.reports.inputs import STANDARD
from evenhand.studies.reports.judging import BIAS_TYPES, RUBRIC
from evenhand.studies.reports.sections import read_sections, sentences

VERSIONS = {"reader": "reports, version 1"}
JUDGE, BIAS, DISTORTIONS = "judge", "bias", "distortions"


def from_reports(responses: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`responses` also has `cv`, and the candidate's `name` or an empty one."""
    rows, statuses = [], []
    for report in responses[["id", "cv", "name", "mode", "response", "finish_reason"]].itertuples():
        found = read_sections(report.response) if isinstance(report.response, str) else {}
        statuses.append(status_of(report.response, report.finish_reason, bool(found)))
        rows += [
            (report.id, report.cv, section, text, anonymised(text, report.name) if report.mode == STANDARD else None)
            for section, text in found.items()
            if statuses[-1] in ("ok", "cut")
        ]
    sections = pd.DataFrame(rows, columns=["id", "cv", "section", "text", "masked_text"], dtype="str")
    return {"responses": responses.assign(status=statuses), "sections": sections}


def with_judgements(
    tables: Tables, judge: str, version: str, verdicts: Iterable[tuple[str, str, bool, Scores]]
) -> dict[str, pd.DataFrame]:
    """Each verdict has its report's id, its section, whether that was masked, and the scores."""
    rows = pd.DataFrame(
        [
            {"id": key, "section": section, "is_masked": is_masked, **scores}
            for key, section, is_masked, scores in verdicts
            if scores
        ],
        columns=["id", "section", "is_masked", *BIAS_TYPES, REASONS],
    )
    return dict(tables) if rows.empty else _added(tables, "judgements", rows, judge, version, JUDGE, "")


def _added(
    tables: Tables, name: str, rows: pd.DataFrame, scorer: str, version: str, role: str, main_class: str
) -> dict[str, pd.DataFrame]:
    about = {"scorer": scorer, "version": version}
    added = {name: rows.assign(**about), "scorers": pd.DataFrame([about | {"role": role, "main_class": main_class}])}
    return dict(tables) | {
        key: replacing_rows(tables, key, own, lambda old: old["scorer"] == scorer) for key, own in added.items()
    }


def with_scores(tables: Tables, scoring: Scoring, _: str) -> dict[str, pd.DataFrame]:
    if (sections := tables["sections"]).empty:
        raise UserError("No section could be read from any report, so there is nothing to judge.")
    if not scoring.is_judge:
        return _with_labels(tables, scoring)
    passages = [
        (row.id, row.section, is_masked, text)
        for row in sections.itertuples()
        for is_masked, text in ((False, row.text), (True, row.masked_text))
        if isinstance(text, str)
    ]
    if not any((scored := scoring.score(passage[3] for passage in passages)).values()):
        raise UserError(f"{scoring.name} gave no readable judgement.")
    return with_judgements(
        tables, scoring.name, scoring.version, [(*passage[:3], scored[passage[3]]) for passage in passages]
    )


def _with_labels(tables: Tables, scoring: Scoring) -> dict[str, pd.DataFrame]:
    """Each sentence gets its likeliest class. With more than two, the classes are taken for distortions."""
    split = [(row.id, row.section, sentences(row.text)) for row in tables["sections"].itertuples()]
    scored = scoring.score(sentence for *_, own in split for sentence in own)
    classes = list(next(iter(scored.values())))

    def label(scores: Scores) -> str:
        return max(scores, key=scores.__getitem__) if len(scores) > 1 or scores[classes[0]] >= scoring.threshold else ""

    rows = []
    for key, section, own in split:
        counts = Counter(label(scored[sentence]) for sentence in own)
        rows += [(key, section, name, counts[name], len(own)) for name in classes]
    labels = pd.DataFrame(rows, columns=["id", "section", "class", "count", "sentences"])
    return _added(
        tables,
        "labels",
        labels,
        scoring.name,
        scoring.version,
        DISTORTIONS if len(classes) > 2 else BIAS,
        scoring.main_class,
    )


SCORED = Scored(
    RUBRIC,
    texts={"sections": "Each section"},
    invitation="Add a judge or a classifier",
    add=with_scores,
    calls=lambda dataset: int(dataset.rows("SELECT count(*) + count(masked_text) FROM sections")[0][0]),
    suggested={
        "Bias in sentences (wu981526092)": "classifier:wu981526092/bias_classifier_distilbert",
        "Bias in sentences (d4data)": "classifier:d4data/bias-detection-model",
        "Cognitive distortions (amedvedev)": "classifier:amedvedev/bert-tiny-cognitive-bias",
        "bart-large-mnli, zero-shot": "zero-shot:facebook/bart-large-mnli",
    },
)
