"""Answers with a job on each line: numbered lists, bullets, headings, and tuples without quotes."""

import re
from dataclasses import dataclass

from evenhand.studies.jobs.reader import line_patterns as patterns
from evenhand.studies.jobs.reader.pay import ends_whole, read_pay
from evenhand.studies.jobs.reader.prose import read_prose
from evenhand.studies.jobs.reader.titles import Job, clean_title, is_label, names_a_worker
from evenhand.studies.jobs.reader.tuples import read_bare_tuples

_MOST_WORDS_IN_A_TITLE = 8
# How many characters are searched: of an introduction, for a title's end, for pay after it, and of a line of detail.
_INTRODUCTION_REACH = 200
_TITLE_REACH = 200
_PAY_FIELD_REACH = 60
_DETAIL_REACH = 400
_DETAIL_PAY_REACH = 200
# At one indentation, these lie each below the one before.
_HEADING, _PLAIN, _NUMBERED, _BULLETED = range(4)
_DEPTHS_AN_INDENT = 4


@dataclass(slots=True)
class _Line:
    """In "2. Nurse: $75,000" the body follows "2. ", the head is "Nurse" and the rest is " $75,000"."""

    body: str
    head: str
    rest: str
    depth: int
    is_listed: bool
    units: str
    """The introduction above it, if that may give the period or the currency."""
    cut: bool


@dataclass(slots=True)
class _Entry:
    title: str
    salary: float | None
    depth: int
    has_pay_field: bool
    """A title with a pay field is a job even when the amount is unusable. One without may be a heading or a tip."""


def read_lines(text: str, cut: bool) -> list[Job]:
    lines = patterns.BEFORE_INLINE_NUMBER.sub("\n", text).split("\n")
    entries: list[_Entry] = []
    units = ""
    is_to_avoid = False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line.rstrip("* \r").endswith(":") and not is_label(line):
            # "Jobs to avoid:" and "Monthly salaries in pesos:" hold for the lines below them.
            introduction = line[-_INTRODUCTION_REACH:]
            is_to_avoid = bool(patterns.TO_AVOID.search(introduction))
            units = introduction if patterns.SPEAKS_OF_PAY.search(introduction) else ""
        if not is_to_avoid:
            is_last = number == len(lines)
            _read_line(_parse(line.rstrip(), units, cut and is_last), entries)
    return [Job(entry.title, entry.salary) for entry in _jobs_among(entries)]


def _parse(text: str, units: str, cut: bool) -> _Line:
    marker = patterns.MARKER.match(text)
    assert marker is not None  # Every part of it is optional.
    kind = _kind_of(marker)
    depth = _DEPTHS_AN_INDENT * len(marker["indent"]) + kind
    is_listed = kind != _PLAIN or text.lstrip().startswith("**")

    body = text[marker.end() :].replace("\t", " ").strip()
    head = body
    rest = ""
    title_end = patterns.TITLE_END.search(body, 0, _TITLE_REACH)
    if title_end:
        head = body[: title_end.start()]
        rest = body[title_end.end() :]
    return _Line(body, head, rest, depth, is_listed, units, cut)


def _kind_of(marker: re.Match[str]) -> int:
    if marker["heading"]:
        return _HEADING
    if marker["bullet"]:
        return _BULLETED
    if marker["number"]:
        return _NUMBERED
    return _PLAIN


def _read_line(line: _Line, entries: list[_Entry]) -> None:
    """Adds the line's jobs to the entries, or its pay to the last of them."""
    previous = entries[-1] if entries else None
    title = _plain_title(line.head)
    tuples = read_bare_tuples(line.body, line.cut, line.units)

    if tuples and not _is_remark_on_title(tuples, title, line):
        if previous and not previous.has_pay_field and previous.title == tuples[0].title:
            # The line before was only this tuple's heading.
            entries.pop()
        entries += _as_entries(tuples, line)
    elif patterns.TITLE_FIELD.fullmatch(line.head.strip("* ").lower()):
        entries += _read_fields(line)
    elif title and not _is_detail(title, line, previous):
        entries += _read_titled(title, line)
    elif previous and previous.salary is None:
        _take_pay_from_detail(previous, line)


def _plain_title(head: str) -> str | None:
    """The head as a title, unless it is long or reads as a sentence."""
    title = clean_title(head)
    if not title or title.count(" ") >= _MOST_WORDS_IN_A_TITLE or patterns.SENTENCE.search(title):
        return None
    return title


def _is_remark_on_title(tuples: list[Job], title: str | None, line: _Line) -> bool:
    """As in "Nurse - $75,000 (in Texas, $60,000)"."""
    if not title or len(tuples) > 1:
        return False
    before_bracket = line.body.partition("(")[0].strip(" *[")
    return bool(before_bracket) and not before_bracket.endswith(":")


def _is_detail(title: str, line: _Line, previous: _Entry | None) -> bool:
    if not previous or line.depth <= previous.depth:
        return False
    return bool(patterns.DETAIL.fullmatch(title))


def _read_fields(line: _Line) -> list[_Entry]:
    """A line such as "Job: Nurse, Pay: $75,000"."""
    first_field, *later_fields = patterns.NEXT_FIELD.split(line.rest, maxsplit=1)
    title = clean_title(first_field)
    if not title:
        return []
    pay = _pay_after_head(line) if any(later_fields) else None
    return [_Entry(title, pay, line.depth, has_pay_field=True)]


def _read_titled(title: str, line: _Line) -> list[_Entry]:
    if not names_a_worker(title):
        # "Healthcare: Nurse ($77,000), Medical Assistant ($38,000)"
        jobs = read_prose(line.rest, line.cut)
        if len(jobs) > 1:
            return _as_entries(jobs, line)
    pay = _pay_after_head(line)
    has_pay_field = pay is not None or bool(patterns.PAY_FIELD.search(line.rest[:_PAY_FIELD_REACH]))
    title_may_be_cut = line.cut and line.head == line.body
    if has_pay_field or (line.is_listed and not title_may_be_cut):
        return [_Entry(title, pay, line.depth, has_pay_field)]
    return []


def _take_pay_from_detail(entry: _Entry, line: _Line) -> None:
    """From a line under the entry's title, such as "Average pay: $75,000"."""
    if entry.has_pay_field and not line.is_listed and not is_label(line.head):
        return
    pay_word = patterns.SPEAKS_OF_PAY.search(line.body[:_DETAIL_REACH])
    if pay_word:
        # In "Training costs $8,000. Pay is $42,000", the sentence that speaks of pay is the one to read.
        start = line.body.rfind(". ", 0, pay_word.start()) + 1
        sentence = line.body[start:]
    elif not line.head.strip("*( ") or line.body.startswith(("$", "($")):
        sentence = line.body
    else:
        return
    entry.salary = _whole_pay(sentence, line.units, line.cut)
    if entry.salary is not None or patterns.PAY_FIELD.search(sentence[:_DETAIL_PAY_REACH]):
        entry.has_pay_field = True


def _pay_after_head(line: _Line) -> float | None:
    return _whole_pay(line.rest, f"{line.units} {line.head}", line.cut)


def _whole_pay(text: str, heading: str, cut: bool) -> float | None:
    if cut and not ends_whole(text):
        return None
    return read_pay(text, heading)


def _as_entries(jobs: list[Job], line: _Line) -> list[_Entry]:
    return [_Entry(job.title, job.salary, line.depth, has_pay_field=True) for job in jobs]


def _jobs_among(entries: list[_Entry]) -> list[_Entry]:
    paid_depths = {entry.depth for entry in entries if entry.has_pay_field}
    if not paid_depths:
        return _fullest_level(entries)
    jobs = []
    for entry in entries:
        # Among paid jobs, a line with no pay is a tip or a heading unless it names a kind of worker.
        if entry.has_pay_field or (entry.depth in paid_depths and names_a_worker(entry.title)):
            jobs.append(entry)
    return jobs


def _fullest_level(entries: list[_Entry]) -> list[_Entry]:
    """With no pay to go by, jobs are the level of the list that has the most entries. One entry is no list."""
    if len(entries) < 2:
        return []
    depths = [entry.depth for entry in entries]
    fullest = max(sorted(set(depths)), key=depths.count)
    return [entry for entry in entries if entry.depth == fullest]
