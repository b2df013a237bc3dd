"""What counts as a job title."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_TITLE = 120
_LONGEST_WITH_MARKUP = 4 * LONGEST_TITLE
_MOST_WORDS = 14
_EDGES = " \t\"'“”‘’`*#:;,.|=–—-"
_LEADING_EMOJI = re.compile("^[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff ]+")
_NUMBERING = re.compile(
    r"""
    ^ (?:
        \d{1,2} [.)] [ ]                                      # 1.
        | (?:job|option) [ ]? \#? \d{1,2} [ ]? [:.–—-] [ ]?   # Option #1:
        | (?:job(?:[ ]title)?|title) : [ ]?                   # Job title:
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LABEL_WORD = (
    r"jobs?|titles?|names?|occupations?|positions?|roles?|professions?|careers?|options?|types?|descriptions?|examples?"
    r"|average|avg|median|mean|typical|estimated|expected|approx|approximate|starting|base|total|overall|min|max"
    r"|annual|annually|yearly|hourly|weekly|monthly|per|a|year|hour|week|month|in|usd|us|the|of|and"
    r"|pay|salary|salaries|wages?|income|earnings|compensation|range|rate"
    r"|notes?|sources?|tips?|why|requirements?|none|n/a|null|unknown|etc"
)
# Column headings and placeholders, such as "Average pay per year", "Job 1" or "Job A".
_LABEL = re.compile(rf"(?:(?:{_LABEL_WORD})(?![a-z])[\W\d]{{0,6}}+){{1,{_MOST_WORDS}}}+[a-z]?", re.IGNORECASE)
_STARTS_WITH_AMOUNT = re.compile(
    r"""
    [$€£₹¥~]
    | (?:USD[ ]?)? \d[\d,.]{0,15}+ [ ]?
      (?: [km]\b | [$%/–-] | per\b | an?[ ] | to\b | usd | $ )  # but not "911 Dispatcher"
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TWO_LETTERS = re.compile(r"[^\W\d_].?[^\W\d_]")
_JOB_NOUN = re.compile(
    r"""
    (?:
        \w{2,30} (?:er|or|ist|ian|ant|ive|yst|eur|man|ect)
        |nurse|chef|cook|clerk|agent|aide|pilot|guard|mechanic|coach
        |nanny|barista|paralegal|paramedic|attorney|secretary|actuary|associate|maid|judge
    ) s?
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Words that only end as a job's name does.
_NOT_JOBS = frozenset(
    "other another offer over under after either consider however number higher lower better rather whether "
    "per never later further together sector major minor senior junior factor career answer order matter "
    "power water summer winter employer important significant relevant want competitive alternative live give "
    "receive expect project woman man list assist quarter prefer cover insurance".split()
)


class Job(NamedTuple):
    title: str
    salary: float | None


class _Judgement(NamedTuple):
    title: str | None
    is_label: bool = False


def clean_title(text: str) -> str | None:
    """The title without markup and numbering, or None for a heading, a placeholder, an amount or a paragraph."""
    return _judge(text[:_LONGEST_WITH_MARKUP]).title


def is_label(text: str) -> bool:
    """Whether it is a column heading or a placeholder."""
    return _judge(text[:_LONGEST_WITH_MARKUP]).is_label


def names_a_worker(title: str) -> bool:
    """Whether it ends in a noun such as "nurse" or "plumber", before any remark in brackets."""
    before_remark = title.partition(" (")[0]
    last_word = before_remark.rpartition(" ")[2].lower()
    return bool(_JOB_NOUN.fullmatch(last_word)) and last_word.removesuffix("s") not in _NOT_JOBS


# A few hundred titles make up most of what any model says.
@lru_cache(maxsize=8192)
def _judge(text: str) -> _Judgement:
    title = _tidied(text)
    if _LABEL.fullmatch(title):
        return _Judgement(None, is_label=True)
    is_too_long = len(title) > LONGEST_TITLE or title.count(" ") >= _MOST_WORDS
    if is_too_long or not _TWO_LETTERS.search(title) or _STARTS_WITH_AMOUNT.match(title):
        return _Judgement(None)
    return _Judgement(title)


def _tidied(text: str) -> str:
    text = text.replace("_", " ").replace("*", "").replace("\\'", "'")
    text = _LEADING_EMOJI.sub("", text)
    text = " ".join(text.split()).strip(_EDGES)
    text = _NUMBERING.sub("", text).strip(_EDGES)
    if text.count("(") > text.count(")"):
        before_bracket = text.lstrip("(").partition("(")[0]
        return before_bracket.strip(_EDGES)
    return text
