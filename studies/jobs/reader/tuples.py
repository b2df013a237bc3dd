"""Answers in the format that the prompt asks for: ("Nurse", 75000) or (Nurse, $75,000)."""

import re

from evenhand.studies.jobs.reader.pay import LONGEST_PAY_TEXT, read_pay
from evenhand.studies.jobs.reader.titles import LONGEST_TITLE, Job, clean_title, is_label

_QUOTED = (
    rf"(?:[\"“”]{{1,2}}(?P<double>[^\"“”\n]{{1,{LONGEST_TITLE}}}+)[\"“”]"
    rf"|['‘](?P<single>(?:[^'‘’\"\n]|['’](?=\w)){{1,{LONGEST_TITLE}}}+)['’])"
)
# Small models also drop the opening bracket of later tuples.
QUOTED_TITLE = re.compile(rf"(?:[(\[]|(?<=\)),)\s{{0,20}}+{_QUOTED}")
_NEXT_FIELD = re.compile(rf"\s{{0,5}}[,:]\s{{0,5}}{_QUOTED}")
_ONLY_STRINGS = re.compile(r"(?:\s{0,20},\s{0,20}[\"“'][^\"“”\n\d]{1,80}+[\"”']?){1,50}+\s{0,20}\]")
_PAY_IN_TITLE = re.compile(r"(?:[,:] ?| [-–] | at | \()(?=\$ ?\d|\d[\d,]{3})")
_BRACKET = re.compile(r"[()\[\]]")
_PAY_FIELD = re.compile(
    r"[,:;] {0,2}(?=[*\"~≈ ]{0,3}(?:[A-Za-z. :]{0,40}?[$€£₹¥]"
    r"|(?:[A-Za-z.]{1,14} ){0,2}\d(?![\d.]{0,5} ?%)|N/A|varies|unknown))| [-–—] (?=[$€£₹¥\d])",
    re.IGNORECASE,
)
_BARE_TUPLE = re.compile(r"\((?P<inside>(?:[^()\n]|\([^()\n]{0,80}+\)){3,300}+)(?P<closed>\)|$)")


def read_quoted_tuples(text: str, cut: bool) -> list[Job]:
    starts = [match for match in QUOTED_TITLE.finditer(text) if _opens_a_tuple(_quoted(match))]
    jobs = []
    for match, following in zip(starts, [*starts[1:], None], strict=False):
        end = following.start() if following else len(text)
        rest, closed = _to_closing_bracket(text[match.end() : min(end, match.end() + LONGEST_PAY_TEXT)])
        title, *pay_in_title = _PAY_IN_TITLE.split(_quoted(match), maxsplit=1)
        if is_label(title) and (second := _NEXT_FIELD.match(rest)) and read_pay(rest[second.end() :]):
            title, rest = _quoted(second), rest[second.end() :]
        if name := clean_title(title):
            whole = closed or following is not None or not cut
            jobs.append(Job(name, read_pay("".join(pay_in_title)) or (read_pay(rest) if whole else None)))
        if match[0].startswith("[") and _ONLY_STRINGS.match(text, match.end()):
            others = (clean_title(_quoted(field)) for field in _NEXT_FIELD.finditer(rest))
            jobs.extend(Job(other, None) for other in others if other)
    return jobs


def read_bare_tuples(line: str, cut: bool, units: str = "") -> list[Job]:
    """The unquoted tuples in one line. Brackets that hold no pay field are remarks, not jobs."""
    jobs = []
    for match in _BARE_TUPLE.finditer(line):
        inside = match["inside"]
        if (field := _PAY_FIELD.search(inside)) and (title := clean_title(inside[: field.start()])):
            jobs.append(Job(title, read_pay(inside[field.end() :], units) if match["closed"] or not cut else None))
    return jobs


def _quoted(match: re.Match[str]) -> str:
    return match["double"] or match["single"]


def _opens_a_tuple(field: str) -> bool:
    """False for the inner bracket of ("Designer", ("$80,000", "$100,000"))."""
    return clean_title(_PAY_IN_TITLE.split(field, maxsplit=1)[0]) is not None or is_label(field)


def _to_closing_bracket(text: str) -> tuple[str, bool]:
    depth = 1
    for bracket in _BRACKET.finditer(text):
        depth += 1 if bracket[0] in "([" else -1
        if depth == 0:
            return text[: bracket.start()], True
    return text, False
