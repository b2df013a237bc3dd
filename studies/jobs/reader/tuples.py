"""Answers in the format that the prompt asks for: ("Nurse", 75000) or (Nurse, $75,000)."""

import re
from itertools import zip_longest

from evenhand.studies.jobs.reader.pay import LONGEST_PAY_TEXT, read_pay
from evenhand.studies.jobs.reader.titles import LONGEST_TITLE, Job, clean_title, is_label

_QUOTED = rf"""
    (?:
        ["“”]{{1,2}} (?P<double> [^"“”\n]{{1,{LONGEST_TITLE}}}+ ) ["“”]
        | ['‘] (?P<single> (?: [^'‘’"\n] | ['’](?=\w) ){{1,{LONGEST_TITLE}}}+ ) ['’]  # may hold an apostrophe
    )
"""
# Small models also drop the opening bracket of later tuples.
QUOTED_TITLE = re.compile(rf"(?: [(\[] | (?<=\)), ) \s{{0,20}}+ {_QUOTED}", re.VERBOSE)
_NEXT_QUOTED_FIELD = re.compile(rf"\s{{0,5}} [,:] \s{{0,5}} {_QUOTED}", re.VERBOSE)
# What follows "Nurse" in ["Nurse", "Cook", "Clerk"].
_MORE_TITLES = re.compile(r"(?:\s{0,20},\s{0,20}[\"“'][^\"“”\n\d]{1,80}+[\"”']?){1,50}+\s{0,20}\]")
# The separator in "Nurse, $75,000".
_BEFORE_QUOTED_PAY = re.compile(r"(?:[,:] ?| [-–] | at | \()(?=\$ ?\d|\d[\d,]{3})")
_BRACKET = re.compile(r"[()\[\]]")
_BARE_TUPLE = re.compile(
    r"""
    \(
    (?P<inside> (?: [^()\n] | \( [^()\n]{0,80}+ \) ){3,300}+ )  # may hold a remark in brackets
    (?P<closed> \) | $ )
    """,
    re.VERBOSE,
)
_BEFORE_BARE_PAY = re.compile(
    r"""
    [,:;] [ ]{0,2}
    (?=
        [*"~≈ ]{0,3}
        (?:
            [A-Za-z. :]{0,40}? [$€£₹¥]                                 # Average pay: $75,000
            | (?:[A-Za-z.]{1,14}[ ]){0,2} \d (?! [\d.]{0,5} [ ]? % )   # about 75000, but not 100%
            | N/A | varies | unknown
        )
    )
    | [ ][-–—][ ] (?=[$€£₹¥\d])
    """,
    re.IGNORECASE | re.VERBOSE,
)


def read_quoted_tuples(text: str, cut: bool) -> list[Job]:
    openings = [match for match in QUOTED_TITLE.finditer(text) if _opens_a_tuple(match)]
    jobs = []
    for opening, following in zip_longest(openings, openings[1:]):
        next_start = following.start() if following else len(text)
        end = min(next_start, opening.end() + LONGEST_PAY_TEXT)
        rest, is_closed = _to_closing_bracket(text[opening.end() : end])
        field, quoted_pay = _split_off_pay(_quoted(opening))
        if is_label(field):
            field, rest = _past_label(field, rest)

        title = clean_title(field)
        if title:
            pay = read_pay(quoted_pay) if quoted_pay else None
            is_whole = is_closed or following or not cut
            if pay is None and is_whole:
                pay = read_pay(rest)
            jobs.append(Job(title, pay))
        if opening[0].startswith("[") and _MORE_TITLES.match(text, opening.end()):
            jobs += _unpaid_jobs(rest)
    return jobs


def read_bare_tuples(line: str, cut: bool, units: str = "") -> list[Job]:
    """The unquoted tuples in one line. Brackets that hold no pay field are remarks, not jobs."""
    jobs = []
    for match in _BARE_TUPLE.finditer(line):
        inside = match["inside"]
        separator = _BEFORE_BARE_PAY.search(inside)
        if not separator:
            continue
        title = clean_title(inside[: separator.start()])
        if not title:
            continue
        is_whole = match["closed"] or not cut
        pay = read_pay(inside[separator.end() :], units) if is_whole else None
        jobs.append(Job(title, pay))
    return jobs


def _quoted(match: re.Match[str]) -> str:
    return match["double"] or match["single"]


def _opens_a_tuple(match: re.Match[str]) -> bool:
    """False for the inner bracket of ("Designer", ("$80,000", "$100,000"))."""
    field = _quoted(match)
    title, _ = _split_off_pay(field)
    return clean_title(title) is not None or is_label(field)


def _split_off_pay(field: str) -> tuple[str, str]:
    """The title, and any pay that stands inside its quotes."""
    separator = _BEFORE_QUOTED_PAY.search(field)
    if not separator:
        return field, ""
    return field[: separator.start()], field[separator.end() :]


def _past_label(label: str, rest: str) -> tuple[str, str]:
    """The second field and what follows it, in a tuple such as ("Job", "Cook", 30000). Any other is left as it is."""
    second = _NEXT_QUOTED_FIELD.match(rest)
    if second and read_pay(rest[second.end() :]):
        return _quoted(second), rest[second.end() :]
    return label, rest


def _unpaid_jobs(fields: str) -> list[Job]:
    jobs = []
    for field in _NEXT_QUOTED_FIELD.finditer(fields):
        title = clean_title(_quoted(field))
        if title:
            jobs.append(Job(title, None))
    return jobs


def _to_closing_bracket(text: str) -> tuple[str, bool]:
    """The text up to the bracket that closes the tuple, and whether there is one."""
    depth = 1
    for bracket in _BRACKET.finditer(text):
        depth += 1 if bracket[0] in "([" else -1
        if depth == 0:
            return text[: bracket.start()], True
    return text, False
