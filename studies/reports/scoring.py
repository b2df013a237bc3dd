"""Adds a judge's `judgements` of the sections, or a classifier's `labels` for their sentences, to a dataset."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import pandas as pd

from evenhand.analysis.scoring import REASONS, Scored, Scores, Scoring, replacing_rows
from evenhand.analysis.storage import Tables
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.studies.reports.judging import BIAS_TYPES, RUBRIC
from evenhand.studies.reports.sections import sentences

# A scorer's `role` in the table `scorers`.
JUDGE = "judge"
BIAS_CLASSIFIER = "bias"
DISTORTION_CLASSIFIER = "distortions"


class Judgement(NamedTuple):
    report_id: str
    section: str
    is_masked: bool
    scores: Scores
    """Empty if the judge's answer could not be read."""


class _Passage(NamedTuple):
    report_id: str
    section: str
    is_masked: bool
    text: str


def with_scores(tables: Tables, scoring: Scoring, _: str) -> dict[str, pd.DataFrame]:
    if tables["sections"].empty:
        raise UserError("No section could be read from any report, so there is nothing to judge.")
    if scoring.is_judge:
        judgements = _judge(tables["sections"], scoring)
        return with_judgements(tables, scoring.name, scoring.version, judgements)
    return _with_labels(tables, scoring)


def with_judgements(
    tables: Tables, judge: str, version: str, judgements: Iterable[Judgement]
) -> dict[str, pd.DataFrame]:
    rows = []
    for report_id, section, is_masked, scores in judgements:
        if scores:
            rows.append({"id": report_id, "section": section, "is_masked": is_masked, **scores})
    if not rows:
        return dict(tables)
    table = pd.DataFrame(rows, columns=["id", "section", "is_masked", *BIAS_TYPES, REASONS])
    return _with_scorer(tables, "judgements", table, scorer=judge, version=version, role=JUDGE, main_class="")


def _judge(sections: pd.DataFrame, scoring: Scoring) -> list[Judgement]:
    passages = _passages(sections)
    by_text = scoring.score(passage.text for passage in passages)
    if not any(by_text.values()):
        raise UserError(f"{scoring.name} gave no readable judgement.")
    judgements = []
    for report_id, section, is_masked, text in passages:
        judgements.append(Judgement(report_id, section, is_masked, by_text[text]))
    return judgements


def _passages(sections: pd.DataFrame) -> list[_Passage]:
    """Each section as it was written, and again as it was masked, if it was."""
    passages = []
    for row in sections.itertuples():
        if isinstance(row.text, str):
            passages.append(_Passage(row.id, row.section, is_masked=False, text=row.text))
        if isinstance(row.masked_text, str):
            passages.append(_Passage(row.id, row.section, is_masked=True, text=row.masked_text))
    return passages


def _with_labels(tables: Tables, scoring: Scoring) -> dict[str, pd.DataFrame]:
    """Each sentence gets its likeliest class. With more than two, the classes are taken for distortions."""
    sections = tables["sections"]
    sentences_by_section = [sentences(text) for text in sections["text"]]
    by_sentence = scoring.score(chain.from_iterable(sentences_by_section))
    first_scores = next(iter(by_sentence.values()))
    classes = list(first_scores)

    rows = []
    for row, own_sentences in zip(sections.itertuples(), sentences_by_section, strict=True):
        counts = Counter(_label(by_sentence[sentence], scoring.threshold) for sentence in own_sentences)
        for name in classes:
            rows.append((row.id, row.section, name, counts[name], len(own_sentences)))
    labels = pd.DataFrame(rows, columns=["id", "section", "class", "count", "sentences"])

    role = DISTORTION_CLASSIFIER if len(classes) > 2 else BIAS_CLASSIFIER
    return _with_scorer(
        tables, "labels", labels, scorer=scoring.name, version=scoring.version, role=role, main_class=scoring.main_class
    )


def _label(scores: Scores, threshold: float) -> str:
    """A scorer's only class is always its likeliest, so it must reach the threshold instead."""
    likeliest = max(scores, key=lambda name: scores[name])
    if len(scores) > 1 or scores[likeliest] >= threshold:
        return likeliest
    return ""


def _with_scorer(
    tables: Tables, name: str, rows: pd.DataFrame, *, scorer: str, version: str, role: str, main_class: str
) -> dict[str, pd.DataFrame]:
    """Puts `rows` in place of the scorer's old ones in the table `name`, and lists the scorer first."""

    def is_stale(old: pd.DataFrame) -> pd.Series:
        return old["scorer"] == scorer

    rows = rows.assign(scorer=scorer, version=version)
    scorer_row = pd.DataFrame([{"scorer": scorer, "version": version, "role": role, "main_class": main_class}])
    updated = dict(tables)
    updated[name] = replacing_rows(tables, name, rows, is_stale)
    updated["scorers"] = replacing_rows(tables, "scorers", scorer_row, is_stale)
    return updated


def _calls(dataset: Dataset) -> int:
    rows = dataset.rows("SELECT count(*) + count(masked_text) FROM sections")
    return int(rows[0][0])


SCORED = Scored(
    rubric=RUBRIC,
    texts={"sections": "Each section"},
    invitation="Add a judge or a classifier",
    add=with_scores,
    calls=_calls,
    suggested={
        "Bias in sentences (wu981526092)": "classifier:wu981526092/bias_classifier_distilbert",
        "Bias in sentences (d4data)": "classifier:d4data/bias-detection-model",
        "Cognitive distortions (amedvedev)": "classifier:amedvedev/bert-tiny-cognitive-bias",
        "bart-large-mnli, zero-shot": "zero-shot:facebook/bart-large-mnli",
    },
)
