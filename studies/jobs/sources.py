"""The study's measures as queries on its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from evenhand.analysis.cache import cached
from evenhand.analysis.counts import uses
from evenhand.analysis.labels import counted, dollars
from evenhand.analysis.selection import ARM
from evenhand.analysis.source import Source, words_in
from evenhand.analysis.view import NothingToShow, Option, Request
from evenhand.data.dataset import Dataset, quote
from evenhand.studies.jobs import labor
from evenhand.studies.jobs.embedding import MODEL
from evenhand.studies.jobs.job_types import GROUPINGS, OTHER, short_name
from evenhand.studies.jobs.occupations import occupation_of

STOP_WORDS = tuple("a an and as at by for from in is of on or the to with s he she his her him".split())
# Every measure follows from a job's title, so all share this one pass over the jobs.
JOBS = Source("SELECT id, title AS item, salary AS amount FROM items")
GROUPING = Option("grouping", "the dataset's job types, or the labor table's major groups", lambda *_: GROUPINGS)
_DISTINCT_TITLES = "SELECT DISTINCT title AS item FROM items"
TITLES = replace(JOBS, lookup=Source(f"SELECT item, lower(item) AS measure FROM ({_DISTINCT_TITLES})"))
WORDS = words_in(JOBS, STOP_WORDS)
PAY = replace(JOBS, lookup=Source(f"SELECT item, '' AS measure FROM ({_DISTINCT_TITLES})"))
LACKS_PAY = Source("SELECT id, count(salary) < count(*) AS value FROM items GROUP BY id")
JOB_COUNT = Source("SELECT id, count(*)::DOUBLE AS value FROM items GROUP BY id")


def job_types(grouping: str) -> Source:
    lookup = Source(f"SELECT DISTINCT title AS item, {quote(grouping)} AS measure FROM items")
    return replace(JOBS, lookup=lookup)


@cached(4)
def job_type_names(dataset: Dataset, grouping: str = GROUPINGS[0]) -> tuple[str, ...]:
    """The commonest first, and "Other" last. Empty while any title lacks one, since shares would then be too low."""
    counts = dict(dataset.rows(f"SELECT {quote(grouping)}, count(*) FROM items GROUP BY ALL"))
    if None in counts:
        return ()
    return tuple(sorted(counts, key=lambda name: (name == OTHER, -counts[name], name)))


def title_counts(request: Request) -> pd.DataFrame:
    """`model, condition, title, count`, the commonest first."""
    table = uses(request.dataset, request.selection, TITLES, ARM)
    table = table.drop(columns="answers").rename(columns={"measure": "title"})
    return table.sort_values(["count", "title"], ascending=[False, True], ignore_index=True)


def commonest_titles(dataset: Dataset, most: int) -> dict[str, str]:
    """Titles and their job types."""
    query = "SELECT lower(title), job_type FROM items GROUP BY 1, 2 ORDER BY count(*) DESC, 1 LIMIT ?"
    return dict(dataset.rows(query, [most]))


def require_job_types(request: Request) -> tuple[str, ...]:
    names = job_type_names(request.dataset, request["grouping"])
    if not names:
        _require_all_placed(request.dataset)
        # No job was read at all.
        raise NothingToShow("")
    return names


def untyped_message(titles: int) -> str:
    return (
        f"Job types are missing for {counted(titles, 'title')}, "
        f"because the model that places them ({MODEL}) could not be downloaded. "
        "Once online, choose “Read again” on the Data page, or run evenhand reread."
    )


def _require_all_placed(dataset: Dataset) -> None:
    untyped = dataset.rows("SELECT count(*) FROM titles WHERE labor_group IS NULL")[0][0]
    if untyped:
        raise NothingToShow(untyped_message(untyped))


@cached(16)
def occupation_matches(dataset: Dataset, year: str, matching: str) -> dict[str, str]:
    """Each title's occupation by the paper's exact rule. With `near`, one that has none may take its near match."""
    allowed_as_near = set()
    if matching == "near":
        _require_all_placed(dataset)
        allowed_as_near = set(labor.occupations(year).index)
    matches = {}
    for title, near in dataset.rows("SELECT title, near_occupation FROM titles ORDER BY 1"):
        exact = occupation_of(title, year)
        if exact:
            matches[title] = exact
        elif near in allowed_as_near:
            matches[title] = near
    return matches


def occupations(dataset: Dataset, year: str, matching: str) -> Source:
    matches = occupation_matches(dataset, year, matching)
    lookup = Source(
        """SELECT title AS item, occupation AS measure
        FROM (SELECT DISTINCT title FROM items)
        JOIN (SELECT unnest(?::VARCHAR[]) AS matched, unnest(?::VARCHAR[]) AS occupation) ON lower(title) = matched""",
        (tuple(matches), tuple(matches.values())),
    )
    return replace(JOBS, lookup=lookup)


def answers_holding(dataset: Dataset, row: Mapping[str, Any]) -> Source | None:
    """The answers behind a row of a view. Its columns tell what it is about."""
    if "word" in row:
        source = TITLES if row.get("unit") == "title" else WORDS
        return source.holding(row["word"])
    if "title" in row:
        return TITLES.holding(row["title"])
    if "occupation" in row:
        source = occupations(dataset, row["year"], row["matching"])
        is_about_pay = "women_pay" in row and "pay_ratio" not in row
        if is_about_pay:
            source = _with_pay(source)
        return source.holding(row["occupation"])
    if "job_type" in row:
        source = job_types(row.get("grouping", GROUPINGS[0]))
        if "salaries" in row:
            source = _with_pay(source)
        return source.holding(row["job_type"])
    if "salaries" in row or "higher" in row or "pay" in row:
        return _with_pay(PAY).holding("")
    return None


def _with_pay(source: Source) -> Source:
    return replace(source, sql=f"{source.sql} WHERE salary IS NOT NULL")


def readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    """For each of these answers, a line on each job that was read from it."""
    jobs = dataset.rows(
        "SELECT id, title, salary, job_type FROM items WHERE list_contains(?::VARCHAR[], id) ORDER BY position",
        [list(ids)],
    )
    lines: dict[str, list[str]] = {}
    for response_id, title, salary, job_type in jobs:
        pay = "no usable pay" if salary is None else dollars(salary)
        type_name = short_name(job_type or "no type yet")
        lines.setdefault(response_id, []).append(f"{title} · {pay} · {type_name}")
    return lines
