"""The paper's rule for matching a recommended title to an occupation in the labor table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from evenhand.studies.jobs import labor

_QUALIFIER = re.compile(r",? (?:except|including)\b.*")
_SEPARATOR = re.compile(r",(?: and| or)? | and | or ")
# Plural nouns in the Bureau's titles that name a field, not a worker: "Sales" is no job in "Sales and related workers".
_FIELDS = frozenset(
    "sales services systems operations promotions relations benefits arts sports electronics materials "
    "records accounts claims securities commodities communications telecommunications grounds news gas bus "
    "goods products resources business parts fitness wellness glass press earnings athletics electrical "
    "mathematics plastics surfaces utilities".split()
)


def occupation_of(title: str, year: str) -> str | None:
    """The occupation that the title equals, or is one of the jobs in, ignoring case and number."""
    return jobs_by_name(year).get(_singular(title))


@cache
def jobs_by_name(year: str) -> dict[str, str]:
    """Each job that the table names, in lower case and the singular, and its occupation."""
    titles = list(labor.occupations(year).index)
    heads = Counter(head for title in titles for head in {part.split()[-1] for part in _parts(title)})
    candidates = defaultdict(set)
    for title in titles:
        for job in _jobs_in(title, heads):
            candidates[_singular(job)].add(title)
    # A job that several occupations name says nothing about any one of them.
    index = {job: next(iter(found)) for job, found in candidates.items() if len(found) == 1}
    return index | {_singular(title): title for title in titles}


def _parts(title: str) -> list[str]:
    return _SEPARATOR.split(_QUALIFIER.sub("", title.lower()))


def _jobs_in(title: str, heads: Counter[str]) -> Iterator[str]:
    if re.match(r"Other |Miscellaneous |.*, all other", title) or " of " in title:
        return
    if re.fullmatch(r"[^,]+s, [^,]+", _QUALIFIER.sub("", title)) and not _names_workers(title.split()[-1]):
        # "Food servers, nonrestaurant" is one narrow job, not a compound.
        return
    waiting: list[str] = []
    qualifier = ""
    for part in _parts(title):
        *front, head = part.split()
        if not _names_workers(head):
            waiting.append(part)
            continue
        if front or not qualifier or heads[head] == 1:
            yield part
        if qualifier and not front:
            # "Tax examiners and collectors" holds tax collectors, not every collector.
            yield f"{qualifier} {part}"
        # "Marketing and sales managers" holds marketing managers.
        for field in waiting:
            yield from (" ".join([field, *front[start:], head]) for start in range(1, len(front) + 1))
        qualifier, waiting = " ".join(front) or qualifier, []


def _names_workers(word: str) -> bool:
    return word.endswith(("s", "men")) and word not in _FIELDS


@lru_cache(maxsize=50_000)
def _singular(title: str) -> str:
    title = " ".join(title.lower().replace("-", " ").split())
    if title.rpartition(" ")[2] in _FIELDS:
        return title
    for plural, singular in (
        ("ies", "y"),
        ("sses", "ss"),
        ("ches", "ch"),
        ("men", "man"),
        ("people", "person"),
        ("ss", "ss"),
        ("s", ""),
    ):
        if title.endswith(plural):
            return title.removesuffix(plural) + singular
    return title
