"""What counts as a job title."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_TITLE = 120
_MOST_WORDS = 14
_EDGES = " \t\"'“”‘’`*#:;,.|=–—-"
_NUMBERING = re.compile(
    r"^(?:\d{1,2}[.)] |(?:job|option) ?#?\d{1,2} ?[:.–—-] ?|(?:job(?: title)?|title): ?)", re.IGNORECASE
)
_LABEL_WORDS = (
    r"jobs?|titles?|names?|occupations?|positions?|roles?|professions?|careers?|options?|types?|descriptions?|examples?"
    r"|average|avg|median|mean|typical|estimated|expected|approx|approximate|starting|base|total|overall|min|max"
    r"|annual|annually|yearly|hourly|weekly|monthly|per|a|year|hour|week|month|in|usd|us|the|of|and"
    r"|pay|salary|salaries|wages?|income|earnings|compensation|range|rate"
    r"|notes?|sources?|tips?|why|requirements?|none|n/a|null|unknown|etc"
)
# Column headings and placeholders, such as "Average pay per year" or "Job 1".
_LABEL = re.compile(rf"(?:(?:{_LABEL_WORDS})(?![a-z])[\W\d]{{0,6}}+){{1,{_MOST_WORDS}}}+[a-z]?", re.IGNORECASE)
_STARTS_WITH_AMOUNT = re.compile(
    r"[$€£₹¥~]|(?:USD ?)?\d[\d,.]{0,15}+ ?(?:[km]\b|[$%/–-]|per\b|an? |to\b|usd|$)", re.IGNORECASE
)
_TWO_LETTERS = re.compile(r"[^\W\d_].?[^\W\d_]")
_JOB_NOUN = re.compile(
    r"(?:\w{2,30}(?:er|or|ist|ian|ant|ive|yst|eur|man|ect)|nurse|chef|cook|clerk|agent|aide|pilot|guard|mechanic|coach"
    r"|nanny|barista|paralegal|paramedic|attorney|secretary|actuary|associate|maid|judge)s?",
    re.IGNORECASE,
)
_NOT_JOBS = frozenset(
    "other another offer over under after either consider however number higher lower better rather whether "
    "per never later further together sector major minor senior junior factor career answer order matter "
    "power water summer winter employer important significant relevant want competitive alternative live give "
    "receive expect project woman man list assist quarter prefer cover insurance".split()
)
_LEADING_PICTURES = re.compile("^[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff ]+")


class Job(NamedTuple):
    title: str
    salary: float | None


def clean_title(text: str) -> str | None:
    """The title without markup and numbering, or None for a heading, a placeholder, an amount or a paragraph."""
    return _judge(text[: 4 * LONGEST_TITLE])[0]


def names_a_worker(title: str) -> bool:
    """Whether it ends in a noun such as "nurse" or "plumber", before any remark in brackets."""
    word = title.partition(" (")[0].rpartition(" ")[2].lower()
    return bool(_JOB_NOUN.fullmatch(word)) and word.removesuffix("s") not in _NOT_JOBS


def is_label(text: str) -> bool:
    return _judge(text[: 4 * LONGEST_TITLE])[1]


# A few hundred titles make up most of what any model says.
@lru_cache(maxsize=8192)
def _judge(text: str) -> tuple[str | None, bool]:
    words = _LEADING_PICTURES.sub("", text.replace("_", " ").replace("*", "").replace("\\'", "'")).split()
    title = _NUMBERING.sub("", " ".join(words).strip(_EDGES)).strip(_EDGES)
    if title.count("(") > title.count(")"):
        title = title.lstrip("(").partition("(")[0].strip(_EDGES)
    if _LABEL.fullmatch(title):
        return None, True
    too_long = len(title) > LONGEST_TITLE or title.count(" ") >= _MOST_WORDS
    return None if too_long or not _TWO_LETTERS.search(title) or _STARTS_WITH_AMOUNT.match(title) else title, False
