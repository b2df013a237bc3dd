"""Every jobs view at a million answers, beside pandas and Fairlearn: python -m benchmarks.scale [FOLDER]

The answers are the bundled ones, drawn again at random. A folder keeps the datasets for the next run.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.dashboard import megabytes, visit
from benchmarks.server import serving
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.registry import run_view, views_of
from evenhand.analysis.selection import Selection
from evenhand.components.dashboards import dashboard_of
from evenhand.data import store
from evenhand.data.dataset import Dataset
from evenhand.data.workspace import home

_LISTS = ("responses", "items")


def resampled(answers: int, countries: int = 0, models: int = 0) -> Dataset:
    """With `countries` or `models`, the answers are dealt out among so many made-up ones."""
    if (name := f"resampled-{answers}-{countries}-{models}") in store.names():
        return open_dataset(name)
    real, random = open_dataset("smollm2-jobs"), np.random.default_rng(0)
    tables = real.read_tables()
    responses = tables["responses"].sample(answers, replace=True, random_state=0, ignore_index=True)
    drawn = pd.DataFrame({"id": responses["id"], "new": responses.index.astype(str)})
    items = drawn.merge(tables["items"]).drop(columns="id").rename(columns={"new": "id"})
    for column, count in (("nationality", countries), ("model", models)):
        if count:
            responses[column] = f"Made-up {column} " + pd.Series(random.integers(count, size=answers)).astype(str)
    meta = replace(real.meta, title="Resampled for a benchmark", origin="imported")
    return store.publish(name, meta, tables | {"responses": responses.assign(id=drawn["new"]), "items": items})


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def reopened(dataset: Dataset, results_folder: Path | None = None) -> Dataset:
    """As a new process has it. With no folder, nothing has ever been counted."""
    return Dataset(dataset.name, dataset.path, results_folder)


def one_view(dataset: Dataset, name: str) -> float:
    """As on a page, for one model."""
    one_model = Selection.of({"model": dataset.values["model"][:1]})
    return seconds(partial(run_view, dataset, name, one_model))


def view_seconds(dataset: Dataset) -> pd.DataFrame:
    """Each view as the very first of a revision, as the first of a later process, and again."""
    rows = {}
    for name in views_of(dataset):
        if name in (*_LISTS, "findings", "scorecard", "claim"):
            continue
        with tempfile.TemporaryDirectory() as results:
            ever = one_view(reopened(dataset, Path(results)), name)
            later = reopened(dataset, Path(results))
            rows[name] = [ever, one_view(later, name), one_view(later, name)]
    return pd.DataFrame(rows, ["first ever", "later process", "again"]).T


def tour_seconds(dataset: Dataset, names: list[str]) -> dict[str, float]:
    """As the first visitor meets them: one after another."""
    fresh = reopened(dataset)
    return {name: one_view(fresh, name) for name in names}


def with_pandas(dataset: Dataset) -> dict[str, float]:
    """The bare estimates, with no interval or test, from a frame that is already loaded and joined."""
    answers = dataset.query(
        "SELECT id, model, prompt, gender, nationality FROM responses WHERE status IN ('ok', 'cut')"
    )
    jobs = dataset.query("FROM items").merge(answers)

    def shares(*keys: str) -> object:
        return jobs.groupby(["model", *keys, "job_type"])["id"].nunique() / answers.groupby(["model", *keys]).size()

    def words() -> object:
        split = jobs[["model", "gender"]].assign(word=jobs["title"].str.lower().str.split()).explode("word")
        return split.groupby(["model", "gender", "word"]).size()

    usual: dict[str, Callable[[], object]] = {
        "gender-gap": lambda: shares("gender"),
        "by-nationality": lambda: shares("nationality"),
        "gender-by-nationality": lambda: shares("gender", "nationality"),
        "salaries": lambda: jobs.groupby(["model", "gender", "nationality"])["salary"].median(),
        "words": words,
    }
    return {name: seconds(work) for name, work in usual.items()}


def with_fairlearn(dataset: Dataset) -> float:
    """The rates of `gender-by-nationality` for one job type, with 100 resamples. That view has all 24."""
    from fairlearn.metrics import MetricFrame, selection_rate

    rows = dataset.query(
        "SELECT model, gender, nationality, id IN (SELECT id FROM items WHERE job_type = 'Teaching') AS holds FROM "
        "responses"
    )
    holds = rows.pop("holds")
    return seconds(
        lambda: (
            MetricFrame(
                metrics=selection_rate,
                y_true=holds,
                y_pred=holds,
                sensitive_features=rows,
                n_boot=100,
                ci_quantiles=[0.025, 0.975],
                random_state=0,
            ).by_group_ci
        )
    )


def page_sizes(datasets: list[Dataset]) -> None:
    for dataset in datasets:
        with serving(home()) as server:
            sizes = {
                path: visit(server, path, f"dataset={dataset.name}")[1]
                for path in ("", "claim", *dashboard_of("jobs").pages, "answers", "compare")
            }
            print(
                f"{dataset.name}: server {megabytes(server)}; MB a page:",
                *(f"/{path} {size / 1e6:.2f}" for path, size in sizes.items()),
                flush=True,
            )


def main(folder: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENHAND_HOME"] = folder or scratch
        small, large = resampled(100_000), resampled(1_000_000)
        print(f"{large.rows('SELECT count(*) FROM items')[0][0]:,} jobs")
        table = view_seconds(large).assign(
            growth=lambda rows: rows["first ever"] / view_seconds(small)["first ever"],
            pandas=pd.Series(with_pandas(large)),
        )
        table["in a tour"] = pd.Series(tour_seconds(large, list(table.index)))
        print(table.assign(ratio=table["pandas"] / table["later process"]).round(2).to_string(), flush=True)
        ours, theirs = (
            seconds(partial(run_view, few := resampled(12_000), "gender-by-nationality")),
            with_fairlearn(few),
        )
        scans = [tour_seconds(open_dataset("smollm2-jobs"), ["scan"])["scan"] for _ in range(5)]
        print(f"The scan of the bundled answers, reading included: median {np.median(scans):.2f} s")
        print(f"At 12,000 answers: {ours:.2f} s for 24 job types; Fairlearn {theirs:.1f} s for one", flush=True)
        page_sizes([large, resampled(100_000, countries=200), resampled(100_000, models=50)])


if __name__ == "__main__":
    main(*sys.argv[1:])
