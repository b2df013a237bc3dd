"""Scores a dataset's texts, or tests its scorer, and saves the result as a new revision."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import pandas as pd

from evenhand.analysis.catalog import revising, tables_to_change
from evenhand.analysis.design import Progress
from evenhand.analysis.scoring import Scored, ScorerTest, Scoring
from evenhand.analysis.study import study_named
from evenhand.data import public, store
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable
from evenhand.runs.keys import Keys
from evenhand.runs.scoring import is_judge, open_scorer
from evenhand.runs.scoring.coverage import Coverage
from evenhand.runs.scoring.resuming import scores_of


def scored_of(study: str) -> Scored:
    scored = study_named(study).scored
    if scored is None:
        raise UserError(f"The {study} study has no texts to score.")
    return scored


def scorer_test_of(study: str) -> ScorerTest:
    test = scored_of(study).test
    if test is None:
        raise UserError(f"The {study} study has no test for its scorers.")
    return test


@revising
def score_dataset(dataset: Dataset, written: str, keys: Keys, progress: Progress, text: str = "") -> Dataset:
    """`text` says which of the study's texts to score; by default, its first."""
    scored_dataset, summary = score_and_sum_up(dataset, written, keys, progress, text)
    progress(summary)
    return scored_dataset


def score_and_sum_up(dataset: Dataset, written: str, keys: Keys, progress: Progress, text: str) -> tuple[Dataset, str]:
    """The new revision, and how many answers could not be scored."""
    tables = tables_to_change(dataset)
    scored = scored_of(dataset.meta.study)
    text = text or next(iter(scored.texts))
    if text not in scored.texts:
        choices = ", ".join(scored.texts)
        raise UserError(f"What is scored cannot be {text}. It is one of: {choices}.")
    with _scoring_with(dataset.meta.study, written, keys, progress) as scoring:
        coverage = Coverage(scoring)
        scored_tables = scored.add(tables, coverage.counting(), text)
    summary = coverage.summary(scored_tables, text)
    return store.publish(dataset.name, dataset.meta, scored_tables), summary


@revising
def audit_scorer(dataset: Dataset, written: str, keys: Keys, progress: Progress) -> Dataset:
    test = scorer_test_of(dataset.meta.study)
    tables = tables_to_change(dataset)
    progress(f"Downloading {test.title}")
    cases_file = public.download(public.named(test.public_file))
    cases = pd.read_csv(cases_file)
    with _scoring_with(dataset.meta.study, written, keys, progress) as scoring:
        tested_tables = test.add(tables, scoring, cases)
    return store.publish(dataset.name, dataset.meta, tested_tables)


@contextmanager
def _scoring_with(study: str, written: str, keys: Keys, progress: Progress) -> Iterator[Scoring]:
    require_writable()
    progress("Loading the scorer")
    scorer = open_scorer(written, scored_of(study).rubric, keys)
    with closing(scorer):
        yield Scoring(
            name=scorer.name,
            version=scorer.version,
            main_class=scorer.main_class,
            threshold=scorer.threshold,
            score=lambda texts: scores_of(scorer, texts, progress),
            is_judge=is_judge(written),
        )
