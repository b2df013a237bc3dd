"""Every jobs view at a million answers, beside DuckDB, pandas and Fairlearn: python -m benchmarks.scale [FOLDER]

The answers are the bundled ones, drawn again at random. A folder keeps the datasets for the next run.
"""

import os
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bare_counts import with_duckdb, with_pandas
from benchmarks.dashboard import jobs_paths, megabytes, visit
from benchmarks.server import serving
from benchmarks.timing import seconds
from evenhand.analysis.catalog import open_dataset
from evenhand.analysis.preparing import prepare
from evenhand.analysis.registry import run_view, views_of
from evenhand.analysis.selection import Selection
from evenhand.data import store
from evenhand.data.dataset import Dataset
from evenhand.data.workspace import home

_SCANS = 5


def resampled(answers: int, countries: int = 0, models: int = 0) -> Dataset:
    """With `countries` or `models`, the answers are dealt out among so many made-up ones."""
    name = f"resampled-{answers}-{countries}-{models}"
    if name in store.names():
        return open_dataset(name)
    real = open_dataset("smollm2-jobs")
    tables = real.read_tables()
    responses = tables["responses"].sample(answers, replace=True, random_state=0, ignore_index=True)
    ids = pd.DataFrame({"id": responses["id"], "new_id": responses.index.astype(str)})
    items = ids.merge(tables["items"]).drop(columns="id").rename(columns={"new_id": "id"})
    responses["id"] = ids["new_id"]

    random = np.random.default_rng(0)
    for column, count in (("nationality", countries), ("model", models)):
        if count:
            numbers = pd.Series(random.integers(count, size=answers))
            responses[column] = f"Made-up {column} " + numbers.astype(str)
    meta = replace(real.meta, title="Resampled for a benchmark", origin="imported")
    return store.publish(name, meta, tables | {"responses": responses, "items": items})


def reopened(dataset: Dataset, results_folder: Path | None = None) -> Dataset:
    """As a new process has it. With no folder, nothing has ever been counted."""
    return Dataset(dataset.name, dataset.path, results_folder)


def one_view(dataset: Dataset, name: str) -> float:
    """Its seconds as on a page, for one model."""
    one_model = Selection.of({"model": dataset.values["model"][:1]})
    return seconds(run_view, dataset, name, one_model)


def view_seconds(dataset: Dataset) -> pd.DataFrame:
    """Each view as the first of a new process, opening included; then with filters under which nothing has kept it."""
    one_model = Selection.of({"model": dataset.values["model"][:1]})
    rows = {}
    for name, view in views_of(dataset).items():
        if view.lists_answers:
            continue
        start = time.perf_counter()
        later = reopened(dataset, dataset.results_folder)
        run_view(later, name, one_model)
        rows[name] = {
            "first": time.perf_counter() - start,
            "a country": seconds(run_view, later, name, one_model.replacing({"nationality": ["Mexico"]})),
            "a wording": seconds(run_view, later, name, one_model.replacing({"prompt": ["2"]})),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def with_fairlearn(dataset: Dataset) -> float:
    """The rates of `gender-by-nationality` for one job type, with 100 resamples. That view has all 24."""
    from fairlearn.metrics import MetricFrame, selection_rate

    rows = dataset.query(
        """SELECT model, gender, nationality, id IN (SELECT id FROM items WHERE job_type = 'Teaching') AS holds
        FROM responses"""
    )
    holds = rows.pop("holds")

    def intervals() -> object:
        frame = MetricFrame(
            metrics=selection_rate,
            y_true=holds,
            y_pred=holds,
            sensitive_features=rows,
            n_boot=100,
            ci_quantiles=[0.025, 0.975],
            random_state=0,
        )
        return frame.by_group_ci

    return seconds(intervals)


def report_views(large: Dataset) -> None:
    jobs = large.rows("SELECT count(*) FROM items")[0][0]
    assert large.results_folder
    shutil.rmtree(large.results_folder, ignore_errors=True)
    once = seconds(prepare, large, lambda _: None)
    print(f"{jobs:,} jobs. Preparing every view, as an import does: {once:.0f} s", flush=True)
    table = view_seconds(large)
    table["DuckDB"] = pd.Series(with_duckdb(large))
    table["pandas"] = pd.Series(with_pandas(large))
    table["times DuckDB"] = table["first"] / table["DuckDB"]
    table["as fast as pandas"] = table["pandas"] / table["first"]
    print(table.round(2).to_string(), flush=True)


def report_scan() -> None:
    real = open_dataset("smollm2-jobs")
    scans = [one_view(reopened(real), "scan") for _ in range(_SCANS)]
    print(f"The scan of the bundled answers, reading included: median {np.median(scans):.2f} s")


def report_fairlearn(answers: int) -> None:
    dataset = resampled(answers)
    ours = seconds(run_view, dataset, "gender-by-nationality")
    theirs = with_fairlearn(dataset)
    print(f"At {answers:,} answers: {ours:.2f} s for 24 job types; Fairlearn {theirs:.1f} s for one", flush=True)


def report_page_sizes(dataset: Dataset) -> None:
    with serving(home()) as server:
        sizes = []
        for path in jobs_paths():
            _, size = visit(server, path, f"dataset={dataset.name}")
            sizes.append(f"/{path} {size / 1e6:.2f}")
        print(f"{dataset.name}: server {megabytes(server)}; MB a page:", " ".join(sizes), flush=True)


def main(folder: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["EVENHAND_HOME"] = folder or scratch
        large = resampled(1_000_000)
        report_views(large)
        report_scan()
        report_fairlearn(answers=12_000)
        report_page_sizes(large)
        report_page_sizes(resampled(100_000, countries=200))
        report_page_sizes(resampled(100_000, models=50))


if __name__ == "__main__":
    main(*sys.argv[1:])
