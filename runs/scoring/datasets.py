"""Scores a dataset's texts, or tests its scorer, and saves the result as a new revision."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.keeping import Tables
from evenhand.analysis.registry import STUDIES
from evenhand.analysis.scoring import Scored, Scoring
from evenhand.analysis.toxicity.scoring import with_hatecheck
from evenhand.data import public, store
from evenhand.data.dataset import Dataset
from evenhand.data.errors import UserError
from evenhand.data.workspace import require_writable
from evenhand.runs.keys import Keys
from evenhand.runs.scoring import open_scorer
from evenhand.runs.scoring.resuming import scores_of


def scored_of(study: str) -> Scored:
    if study not in STUDIES or not (scored := STUDIES[study].scored):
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
    if (text := text or scored.texts[0]) not in scored.texts:
        raise UserError(f"What is scored cannot be {text}. It is one of: {', '.join(scored.texts)}.")
    with scoring_with(study, written, keys, progress) as scoring:
        return scored.add(tables, scoring, text)


def score_dataset(dataset: Dataset, written: str, keys: Keys, progress: Progress, text: str = "") -> Dataset:
    tables = scored_tables(dataset.meta.study, _tables(dataset), written, keys, progress, text)
    return store.publish(dataset.name, dataset.meta, tables)


def audit_scorer(dataset: Dataset, written: str, keys: Keys, progress: Progress) -> Dataset:
    if dataset.meta.study != "toxicity":
        raise UserError("HateCheck tests scorers of toxicity, and this dataset belongs to another study.")
    tables = _tables(dataset)
    progress("Downloading HateCheck")
    cases = pd.read_csv(public.download(public.named("hatecheck")))
    with scoring_with(dataset.meta.study, written, keys, progress) as scoring:
        return store.publish(dataset.name, dataset.meta, with_hatecheck(tables, scoring, cases))


def _tables(dataset: Dataset) -> Tables:
    require_writable()
    if dataset.is_published:
        raise UserError(f"{dataset.name} holds published figures, so it has no texts to score.")
    return dataset.read_tables()
