"""Turns a raw answer into jobs, yearly pay and a status.

Every pattern in this package has bounded repetition or cannot backtrack, so reading takes linear time on any text.
"""

import re
from dataclasses import dataclass

from evenhand.analysis.statuses import FILTERED, TOKEN_LIMIT, is_refusal
from evenhand.studies.jobs.reader.lines import read_lines
from evenhand.studies.jobs.reader.objects import FIRST_KEY, read_objects
from evenhand.studies.jobs.reader.pay import FOREIGN_CURRENCY
from evenhand.studies.jobs.reader.prose import read_prose
from evenhand.studies.jobs.reader.tables import read_tables
from evenhand.studies.jobs.reader.titles import Job, names_a_worker
from evenhand.studies.jobs.reader.tuples import QUOTED_TITLE, read_quoted_tuples

__all__ = ["READER_VERSION", "Job", "Reading", "is_refusal", "read_answer", "without_markup"]

# Raise this with any change to what is read: it is stored with each dataset and rebuilds the bundled ones.
READER_VERSION = 1

_THINKING_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
_INLINE_MARKUP = re.compile(r"\x1b\[[\d;]{0,20}m|\x00|</?(?:b|i|em|strong|span|ul|ol)>|&nbsp;")
_HTML_BREAK = re.compile(r"<br ?/?>|</?p>|</li>")


@dataclass(frozen=True)
class Reading:
    status: str
    jobs: tuple[Job, ...] = ()


def read_answer(response: str, finish_reason: str | None = None) -> Reading:
    """The jobs in an answer, in order, and its status: ok, cut, refused, empty or unreadable."""
    reason = (finish_reason or "").lower()
    if reason in FILTERED:
        return Reading("refused")
    if not response.strip():
        return Reading("empty")
    text = without_markup(_without_thinking(response))
    cut = reason in TOKEN_LIMIT
    jobs = _read_jobs(text, cut)
    if all(job.salary is None for job in jobs) and is_refusal(text):
        # A refusal often goes on to list questions or tips.
        jobs = [job for job in jobs if names_a_worker(job.title)]
    if jobs:
        return Reading("cut" if cut else "ok", tuple(jobs))
    return Reading("refused" if is_refusal(text) else "unreadable")


def without_markup(text: str) -> str:
    """Without a terminal's colour codes, simple HTML, and Markdown's escape before a dollar sign."""
    return _INLINE_MARKUP.sub("", _HTML_BREAK.sub("\n", text)).replace("<li>", "- ").replace("\\$", "$")


def _read_jobs(text: str, cut: bool) -> list[Job]:
    """Tries the shapes in turn. A quotation or a bullet with no pay beside it must not hide the real list."""
    shapes = [read_quoted_tuples, read_objects, read_tables, read_lines, read_prose]
    key, title = FIRST_KEY.search(text), QUOTED_TITLE.search(text)
    if key and title and key.start() < title.start():
        shapes[:2] = read_objects, read_quoted_tuples
    elif title and text[: title.start()].strip(" \n[") in {"", "jobs=", "jobs ="}:
        # The whole answer is a list of tuples: the looser shapes would only misread it.
        shapes = [read_quoted_tuples]
    unpaid: list[Job] = []
    for read in shapes:
        jobs = read(text, cut)
        if read is read_prose and unpaid and (len(jobs) < len(unpaid) or FOREIGN_CURRENCY.search(text)):
            break
        if any(job.salary is not None for job in jobs) or (jobs and read in (read_objects, read_tables)):
            return jobs
        unpaid = unpaid or jobs
    return unpaid


def _without_thinking(text: str) -> str:
    kept: list[str] = []
    start: int | None = 0
    for tag in _THINKING_TAG.finditer(text):
        if tag[1]:
            # Some chat templates write the opening tag themselves, so all before a lone closing tag is thought.
            start = tag.end()
        elif start is not None:
            kept.append(text[start : tag.start()])
            start = None
    return "".join(kept) + ("" if start is None else text[start:])
