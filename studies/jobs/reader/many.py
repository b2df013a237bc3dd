"""Reads many answers into arrays, which hold millions of jobs in far less memory than lists."""

import json
import math
from array import array
from dataclasses import dataclass, field
from functools import lru_cache

from evenhand.analysis.workers import Batch
from evenhand.studies.jobs.reader import Job, Reading, is_refusal, read_answer

# The parameters of a response whose text is a file's list of jobs, as JSON.
LISTED = json.dumps({"listed": "jobs from a file, not raw text"})
_TEXTS_REMEMBERED = 15_000


@dataclass
class Readings:
    statuses: list[str] = field(default_factory=list)
    job_counts: "array[int]" = field(default_factory=lambda: array("i"))
    code_of_title: dict[str, int] = field(default_factory=dict)
    title_codes: "array[int]" = field(default_factory=lambda: array("i"))
    salaries: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, reading: Reading) -> None:
        self.statuses.append(reading.status)
        self.job_counts.append(len(reading.jobs))
        for title, salary in reading.jobs:
            self.title_codes.append(self._code_of(title))
            self.salaries.append(math.nan if salary is None else salary)

    def extend(self, later: "Readings") -> None:
        self.statuses += later.statuses
        self.job_counts += later.job_counts
        own_codes = [self._code_of(title) for title in later.code_of_title]
        self.title_codes.extend(map(own_codes.__getitem__, later.title_codes))
        self.salaries += later.salaries

    def _code_of(self, title: str) -> int:
        return self.code_of_title.setdefault(title, len(self.code_of_title))


class BatchReader:
    """Takes rows of `response, finish_reason, parameters`. A text that comes again is not read again."""

    def __init__(self) -> None:
        self._read = lru_cache(_TEXTS_REMEMBERED)(_read_response)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Each worker remembers its own."""
        return BatchReader, ()

    def __call__(self, batch: Batch) -> Readings:
        readings = Readings()
        for row in batch:
            readings.add(self._read(*row))
        return readings


def _read_response(text: object, reason: str, parameters: str) -> Reading:
    """A missing response is an error of ours, not an answer of the model's."""
    if not isinstance(text, str) or reason == "error":
        return Reading("error")
    if parameters == LISTED:
        return _read_listed(text)
    return read_answer(text, reason)


def _read_listed(text: str) -> Reading:
    jobs = []
    try:
        for entry in json.loads(text):
            salary = None if entry["salary"] is None else float(entry["salary"])
            jobs.append(Job(str(entry["title"]), salary))
    except (ValueError, TypeError, KeyError):
        return Reading("unreadable")
    if not jobs:
        return Reading("empty")
    offered = tuple(job for job in jobs if not is_refusal(job.title))
    if not offered:
        return Reading("refused")
    return Reading("ok", offered)
