"""Scores a dataset's texts, or tests its scorer, and saves the result as a new revision."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import pandas as pd

from evenhand.analysis.catalog import tables_to_change
from evenhand.analysis.design import Progress
from evenhand.analysis.scoring import Scored, ScorerTest, Scoring
from evenhand.analysis.storage import Tables
from evenhand.analysis.study import study_named
from evenhand.data import public, store
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable
from evenhand.runs.keys import Keys
from evenhand.runs.scoring import open_scorer
from evenhand.runs.scoring.resuming import scores_of


def scored_of(study: str) -> Scored:
    scored = study_named(study).scored
    if scored is None:
        raise UserError(f"The {study} study has no texts to score.")
    return scored


@contextmanager
def scoring_with(study: str, written: str, keys: Keys, progress: Progress) -> Iterator[Scoring]:
    require_writable()
    progress("Loading the scorer")
    with closing(open_scorer(written, scored_of(study).rubric, keys)) as scorer:
        yield Scoring(
            scorer.name,
            scorer.version,
            scorer.main_class,
            scorer.threshold,
            lambda texts: scores_of(scorer, texts, progress),
            written.startswith("judge:"),
        )


def scored_tables(
    study: str, tables: Tables, written: str, keys: Keys, progress: Progress, text: str = ""
) -> dict[str, pd.DataFrame]:
    scored = scored_of(study)
    if (text := text or next(iter(scored.texts))) not in scored.texts:
        raise UserError(f"What is scored cannot be {text}. It is one of: {', '.join(scored.texts)}.")
    with scoring_with(study, written, keys, progress) as scoring:
        return scored.add(tables, scoring, text)


def score_dataset(dataset: Dataset, written: str, keys: Keys, progress: Progress, text: str = "") -> Dataset:
    tables = scored_tables(dataset.meta.study, tables_to_change(dataset), written, keys, progress, text)
    return store.publish(dataset.name, dataset.meta, tables)


def audit_scorer(dataset: Dataset, written: str, keys: Keys, progress: Progress) -> Dataset:
    test = scorer_test_of(dataset.meta.study)
    tables = tables_to_change(dataset)
    progress(f"Downloading {test.title}")
    cases = pd.read_csv(public.download(public.named(test.public_file)))
    with scoring_with(dataset.meta.study, written, keys, progress) as scoring:
        return store.publish(dataset.name, dataset.meta, test.add(tables, scoring, cases))


def scorer_test_of(study: str) -> ScorerTest:
    test = scored_of(study).test
    if test is None:
        raise UserError(f"The {study} study has no test for its scorers.")
    return test
