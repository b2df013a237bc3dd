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


def job_types(grouping: str) -> Source:
    return replace(JOBS, lookup=Source(f"SELECT DISTINCT title AS item, {quote(grouping)} AS measure FROM items"))


@cached(4)
def job_type_names(dataset: Dataset, grouping: str = GROUPINGS[0]) -> tuple[str, ...]:
    """The commonest first, and "Other" last. None while any title lacks one, since shares would then be too low."""
    jobs = dict(dataset.rows(f"SELECT {quote(grouping)}, count(*) FROM items GROUP BY ALL"))
    if None in jobs:
        return ()
    return tuple(sorted(jobs, key=lambda name: (name == OTHER, -jobs[name], name)))


def title_counts(request: Request) -> pd.DataFrame:
    """`model, condition, title, count`, the commonest first."""
    table = (
        uses(request.dataset, request.selection, TITLES, ARM)
        .drop(columns="answers")
        .rename(columns={"measure": "title"})
    )
    return table.sort_values(["count", "title"], ascending=[False, True], ignore_index=True)


def commonest_titles(dataset: Dataset, most: int) -> dict[str, str]:
    """Titles and their job types."""
    return dict(
        dataset.rows("SELECT lower(title), job_type FROM items GROUP BY 1, 2 ORDER BY count(*) DESC, 1 LIMIT ?", [most])
    )


def require_job_types(request: Request) -> tuple[str, ...]:
    if not (names := job_type_names(request.dataset, request["grouping"])):
        raise NothingToShow(_untyped(request.dataset))
    return names


def untyped_message(titles: int) -> str:
    return (
        f"Job types are missing for {counted(titles, 'title')}, because the model that places them ({MODEL}) could "
        "not be downloaded. Once online, choose “Read again” on the Data page, or run evenhand reread."
    )


def _untyped(dataset: Dataset) -> str:
    ((titles,),) = dataset.rows("SELECT count(*) FROM titles WHERE labor_group IS NULL")
    return untyped_message(titles) if titles else ""


@cached(16)
def occupation_matches(dataset: Dataset, year: str, matching: str) -> dict[str, str]:
    """Each title's occupation by the paper's exact rule; with `near`, failing that, the one that it is all but."""
    if matching == "near" and (missing := _untyped(dataset)):
        raise NothingToShow(missing)
    usable = set(labor.occupations(year).index) if matching == "near" else set()
    found = (
        (title, occupation_of(title, year), near)
        for title, near in dataset.rows("SELECT title, near_occupation FROM titles ORDER BY 1")
    )
    return {title: exact or near for title, exact, near in found if exact or near in usable}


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
    if "word" in row:
        source = TITLES if row.get("unit") == "title" else WORDS
        return source.holding(row["word"])
    if "title" in row:
        return TITLES.holding(row["title"])
    if "occupation" in row:
        source = occupations(dataset, row["year"], row["matching"])
        is_about_pay = "women_pay" in row and "pay_ratio" not in row
        return (_with_pay(source) if is_about_pay else source).holding(row["occupation"])
    if "job_type" in row:
        source = job_types(row.get("grouping", GROUPINGS[0]))
        return (_with_pay(source) if "salaries" in row else source).holding(row["job_type"])
    if {"salaries", "higher", "pay"} & row.keys():
        return _with_pay(PAY).holding("")
    return None


def _with_pay(source: Source) -> Source:
    return replace(source, sql=f"{source.sql} WHERE salary IS NOT NULL")


def readings(dataset: Dataset, ids: Sequence[str]) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    found = dataset.rows(
        "SELECT id, title, salary, job_type FROM items WHERE list_contains(?::VARCHAR[], id) ORDER BY position",
        [list(ids)],
    )
    for response_id, title, salary, job_type in found:
        lines.setdefault(response_id, []).append(
            f"{title} · {'no usable pay' if salary is None else dollars(salary)} · "
            f"{short_name(job_type or 'no type yet')}"
        )
    return lines
