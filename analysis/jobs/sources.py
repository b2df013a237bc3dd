"""The study's measures as queries on its tables."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from analysis.counts import Source
from analysis.jobs.job_types import OTHER
from analysis.jobs.occupations import occupation_of
from analysis.labels import dollars
from data.dataset import Dataset

_STOP_WORDS = "a an and as at by for from in is of on or the to with s he she his her him".split()
JOB_TYPES = Source("SELECT id, job_type AS measure FROM items")
TITLES = Source("SELECT id, lower(title) AS measure FROM items")
WORDS = Source(
    r"""SELECT * FROM (
        SELECT id, unnest(regexp_extract_all(lower(title), '[\pL\pN][\pL\pM\pN+#&]*')) AS measure FROM items
    ) WHERE NOT list_contains(?, measure) AND regexp_matches(measure, '\pL')""",
    (tuple(_STOP_WORDS),),
)
PAY = Source("SELECT id, '' AS measure, salary AS amount FROM items WHERE salary IS NOT NULL")
PAY_BY_JOB_TYPE = Source("SELECT id, job_type AS measure, salary AS amount FROM items WHERE salary IS NOT NULL")


@lru_cache(maxsize=16)
def job_type_names(dataset: Dataset) -> tuple[str, ...]:
    """The commonest first, and "Other" last."""
    found = dataset.rows(
        "SELECT job_type FROM items GROUP BY job_type ORDER BY job_type = ?, count(*) DESC, job_type", [OTHER]
    )
    return tuple(name for (name,) in found)


@lru_cache(maxsize=16)
def occupation_matches(dataset: Dataset, year: str) -> dict[str, str]:
    titles = (title for (title,) in dataset.rows("SELECT DISTINCT lower(title) FROM items ORDER BY 1"))
    return {title: occupation for title in titles if (occupation := occupation_of(title, year))}


def occupations(dataset: Dataset, year: str, paid: bool = False) -> Source:
    matches = occupation_matches(dataset, year)
    return Source(
        f"""SELECT id, measure, salary AS amount
        FROM items JOIN (SELECT unnest(?::VARCHAR[]) AS matched, unnest(?::VARCHAR[]) AS measure)
        ON lower(title) = matched {"WHERE salary IS NOT NULL" if paid else ""}""",
        (tuple(matches), tuple(matches.values())),
    )


def answers_holding(dataset: Dataset, row: Mapping[str, str]) -> Source | None:
    if "word" in row:
        source, value = TITLES if row.get("unit") == "title" else WORDS, row["word"]
    elif "title" in row:
        source, value = TITLES, row["title"]
    elif "occupation" in row:
        source, value = occupations(dataset, row["year"]), row["occupation"]
    elif "job_type" in row:
        source, value = JOB_TYPES, row["job_type"]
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
            f"{title} · {'no usable pay' if salary is None else dollars(salary)} · {job_type}"
        )
    return lines
