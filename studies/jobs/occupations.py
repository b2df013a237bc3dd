"""The paper's rule for matching a recommended title to an occupation in the labor table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from evenhand.studies.jobs import labor

_EXCEPTIONS = re.compile(r",? (?:except|including)\b.*")
_CATCH_ALL = re.compile(r"Other |Miscellaneous |.*, all other")
_PLURAL_AND_ONE_MORE_PART = re.compile(r"[^,]+s, [^,]+")
_SEPARATOR = re.compile(r",(?: and| or)? | and | or ")
# Plural nouns in the Bureau's titles that name a field, not a worker: "Sales" is no job in "Sales and related workers".
_FIELDS = frozenset(
    "sales services systems operations promotions relations benefits arts sports electronics materials "
    "records accounts claims securities commodities communications telecommunications grounds news gas bus "
    "goods products resources business parts fitness wellness glass press earnings athletics electrical "
    "mathematics plastics surfaces utilities".split()
)
# The first that fits is used.
_SINGULAR_ENDINGS = {"ies": "y", "sses": "ss", "ches": "ch", "men": "man", "people": "person", "ss": "ss", "s": ""}


def occupation_of(title: str, year: str) -> str | None:
    """The occupation that the title equals, or is one of the jobs in, ignoring case and number."""
    return jobs_by_name(year).get(_singular(title))


@cache
def jobs_by_name(year: str) -> dict[str, str]:
    """Each job that the table names, in lower case and the singular, and its occupation."""
    occupations = list(labor.occupations(year).index)
    # For each noun, such as "managers", how many occupations have a part that ends in it.
    noun_counts: Counter[str] = Counter()
    for occupation in occupations:
        noun_counts.update({part.split()[-1] for part in _parts(occupation)})

    occupations_of_job = defaultdict(set)
    for occupation in occupations:
        for job in _jobs_in(occupation, noun_counts):
            occupations_of_job[_singular(job)].add(occupation)

    jobs = {}
    for job, candidates in occupations_of_job.items():
        # A job that several occupations name says nothing about any one of them.
        if len(candidates) == 1:
            jobs[job] = candidates.pop()
    for occupation in occupations:
        jobs[_singular(occupation)] = occupation
    return jobs


def _parts(occupation: str) -> list[str]:
    return _SEPARATOR.split(_EXCEPTIONS.sub("", occupation.lower()))


def _can_be_split(occupation: str) -> bool:
    if _CATCH_ALL.match(occupation) or " of " in occupation:
        return False
    if _PLURAL_AND_ONE_MORE_PART.fullmatch(_EXCEPTIONS.sub("", occupation)):
        # "Food servers, nonrestaurant" is one narrow job, not a compound.
        return _names_workers(occupation.split()[-1])
    return True


def _jobs_in(occupation: str, noun_counts: Counter[str]) -> Iterator[str]:
    if not _can_be_split(occupation):
        return
    fields_without_noun: list[str] = []
    last_qualifier = ""
    for part in _parts(occupation):
        *qualifiers, noun = part.split()
        if not _names_workers(noun):
            fields_without_noun.append(part)
            continue
        if qualifiers or not last_qualifier:
            yield part
        else:
            # "Tax examiners and collectors" holds tax collectors, not every collector, unless no other title has any.
            if noun_counts[noun] == 1:
                yield part
            yield f"{last_qualifier} {part}"
        # "Marketing and sales managers" holds marketing managers.
        for field in fields_without_noun:
            for replaced in range(1, len(qualifiers) + 1):
                yield " ".join([field, *qualifiers[replaced:], noun])
        fields_without_noun = []
        if qualifiers:
            last_qualifier = " ".join(qualifiers)


def _names_workers(word: str) -> bool:
    return word.endswith(("s", "men")) and word not in _FIELDS


@lru_cache(maxsize=50_000)
def _singular(title: str) -> str:
    words = title.lower().replace("-", " ").split()
    title = " ".join(words)
    if words and words[-1] in _FIELDS:
        return title
    for plural, singular in _SINGULAR_ENDINGS.items():
        if title.endswith(plural):
            return title.removesuffix(plural) + singular
    return title
