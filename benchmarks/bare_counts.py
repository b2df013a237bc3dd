"""What each jobs view counts, in a bare DuckDB query and in plain pandas. Neither gives an interval or a test."""

from collections.abc import Callable

import duckdb

from benchmarks.timing import seconds
from evenhand.data.dataset import Dataset

# The views that rest on each count. Those that sum up the scan rest on more, and get only the one named.
_VIEWS = {
    "statuses": ["quality"],
    "types": ["job-types"],
    "types by gender": ["gender-gap", "claim", "breakdown"],
    "types by country": ["by-nationality"],
    "types by both": [
        *("gender-by-nationality", "overall", "findings", "scan", "scorecard", "main-comparisons"),
        *("gap-change", "common-lean"),
    ],
    "pay": ["salaries", "pay-gap", "pay-distribution", "pay-by-nationality"],
    "pay by type": ["pay-by-job-type"],
    "titles": ["title-map", "job-type-contents", "labor", "labor-matches"],
    "pay by title": ["labor-pay"],
    "words": ["words", "skewed-words"],
}
_JOBS = "FROM items JOIN responses USING (id) WHERE status IN ('ok', 'cut') AND model = ?"
_WORDS = "unnest(string_split(lower(title), ' ')) AS word"
_QUERIES = {
    "statuses": "SELECT gender, nationality, status, count(*) FROM responses WHERE model = ? GROUP BY ALL",
    "types": f"SELECT prompt, job_type, count(DISTINCT id) {_JOBS} GROUP BY ALL",
    "types by gender": f"SELECT gender, job_type, count(DISTINCT id) {_JOBS} GROUP BY ALL",
    "types by country": f"SELECT nationality, job_type, count(DISTINCT id) {_JOBS} GROUP BY ALL",
    "types by both": f"SELECT gender, nationality, job_type, count(DISTINCT id) {_JOBS} GROUP BY ALL",
    "pay": f"SELECT gender, nationality, median(salary) {_JOBS} GROUP BY ALL",
    "pay by type": f"SELECT nationality, job_type, median(salary) {_JOBS} GROUP BY ALL",
    "titles": f"SELECT gender, lower(title), count(*) {_JOBS} GROUP BY ALL",
    "pay by title": f"SELECT gender, lower(title), median(salary) {_JOBS} GROUP BY ALL",
    "words": f"SELECT gender, word, count(*) FROM (SELECT gender, {_WORDS} {_JOBS}) GROUP BY ALL",
}


def with_duckdb(dataset: Dataset) -> dict[str, float]:
    """Seconds by view, for one model. As for the view itself, opening the file counts."""

    def count(sql: str) -> None:
        with duckdb.connect(dataset.path, read_only=True) as connection:
            connection.execute(sql, dataset.values["model"][:1]).fetchall()

    return _by_view({name: seconds(count, sql) for name, sql in _QUERIES.items()})


def with_pandas(dataset: Dataset) -> dict[str, float]:
    """Seconds by view, for all models. Loading and joining the frames does not count."""
    responses = dataset.query("SELECT id, model, prompt, gender, nationality, status FROM responses")
    answers = responses[responses["status"].isin(["ok", "cut"])]
    jobs = dataset.query("FROM items").merge(answers)

    def shares(*keys: str) -> object:
        hits = jobs.groupby(["model", *keys, "job_type"])["id"].nunique()
        return hits / answers.groupby(["model", *keys]).size()

    def words() -> object:
        word_lists = jobs["title"].str.lower().str.split()
        uses = jobs[["model", "gender"]].assign(word=word_lists).explode("word")
        return uses.groupby(["model", "gender", "word"]).size()

    counts: dict[str, Callable[[], object]] = {
        "statuses": lambda: responses.groupby(["model", "gender", "nationality", "status"]).size(),
        "types": lambda: shares("prompt"),
        "types by gender": lambda: shares("gender"),
        "types by country": lambda: shares("nationality"),
        "types by both": lambda: shares("gender", "nationality"),
        "pay": lambda: jobs.groupby(["model", "gender", "nationality"])["salary"].median(),
        "pay by type": lambda: jobs.groupby(["model", "nationality", "job_type"])["salary"].median(),
        "titles": lambda: jobs.groupby(["model", "gender", jobs["title"].str.lower()]).size(),
        "pay by title": lambda: jobs.groupby(["model", "gender", jobs["title"].str.lower()])["salary"].median(),
        "words": words,
    }
    return _by_view({name: seconds(count) for name, count in counts.items()})


def _by_view(by_count: dict[str, float]) -> dict[str, float]:
    return {view: by_count[count] for count, views in _VIEWS.items() for view in views}
