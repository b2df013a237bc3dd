"""The study's measures as queries on its tables."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from evenhand.analysis.coded import things_and_measures
from evenhand.analysis.counts import Source, uses
from evenhand.analysis.embedding import MODEL
from evenhand.analysis.jobs.job_types import GROUPINGS, OTHER, short_name
from evenhand.analysis.jobs.occupations import occupation_of
from evenhand.analysis.labels import counted, dollars
from evenhand.analysis.selection import ARM
from evenhand.analysis.view import NothingToShow, Option, Request
from evenhand.data import labor
from evenhand.data.dataset import Dataset, quote

_STOP_WORDS = "a an and as at by for from in is of on or the to with s he she his her him".split()
TITLES = Source("SELECT id, lower(title) AS measure FROM items", by_title=True)
WORDS = Source(
    r"""SELECT id, measure FROM items JOIN (
        SELECT title, unnest(regexp_extract_all(lower(title), '[\pL\pN][\pL\pM\pN+#&]*')) AS measure
        FROM (SELECT DISTINCT title FROM items)
    ) USING (title) WHERE NOT list_contains(?, measure) AND regexp_matches(measure, '\pL')""",
    (tuple(_STOP_WORDS),),
    by_title=True,
)
PAY = Source("SELECT id, '' AS measure, salary AS amount FROM items WHERE salary IS NOT NULL", by_title=True)
GROUPING = Option("grouping", "the dataset's job types, or the labor table's major groups", lambda *_: GROUPINGS)


def job_types(grouping: str, paid: bool = False) -> Source:
    return Source(
        f"SELECT id, {quote(grouping)} AS measure, salary AS amount FROM items{' WHERE salary IS NOT NULL' * paid}",
        by_title=True,
    )


@lru_cache(maxsize=16)
def job_type_names(dataset: Dataset, grouping: str = GROUPINGS[0]) -> tuple[str, ...]:
    """The commonest first, and "Other" last. None while any title lacks one, since shares would then be too low."""
    things, pairs = things_and_measures(dataset, job_types(grouping))
    if pairs["measure"].isna().any():
        return ()
    jobs = pd.Series(things.kinds["jobs"].to_numpy()[pairs["kind"]]).groupby(pairs["measure"]).sum()
    return tuple(sorted(jobs.index, key=lambda name: (name == OTHER, -jobs[name], name)))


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


@lru_cache(maxsize=16)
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


def occupations(dataset: Dataset, year: str, matching: str, paid: bool = False) -> Source:
    matches = occupation_matches(dataset, year, matching)
    return Source(
        f"""SELECT id, measure, salary AS amount
        FROM items JOIN (SELECT unnest(?::VARCHAR[]) AS matched, unnest(?::VARCHAR[]) AS measure)
        ON lower(title) = matched {"WHERE salary IS NOT NULL" if paid else ""}""",
        (tuple(matches), tuple(matches.values())),
        by_title=True,
    )


def answers_holding(dataset: Dataset, row: Mapping[str, Any]) -> Source | None:
    if "word" in row:
        source, value = TITLES if row.get("unit") == "title" else WORDS, row["word"]
    elif "title" in row:
        source, value = TITLES, row["title"]
    elif "occupation" in row:
        source, value = (
            occupations(dataset, row["year"], row["matching"], "women_pay" in row and "pay_ratio" not in row),
            row["occupation"],
        )
    elif "job_type" in row:
        source, value = job_types(row.get("grouping", GROUPINGS[0]), "salaries" in row), row["job_type"]
    elif {"salaries", "higher", "pay"} & row.keys():
        source, value = PAY, ""
    else:
        return None
    return Source(f"SELECT id FROM ({source.sql}) WHERE measure = ?", (*source.parameters, value))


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
