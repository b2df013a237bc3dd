"""Answers written as Markdown or tab-separated tables."""

import re

from evenhand.studies.jobs.reader.pay import read_pay
from evenhand.studies.jobs.reader.titles import Job, clean_title, is_label
from evenhand.studies.jobs.reader.tuples import read_bare_tuples

_RULE = re.compile(r"[\s|:+=-]+")
_TITLE_HEADING = re.compile(r"job|title|occupation|position|role|career|profession", re.IGNORECASE)
_PAY_HEADING = re.compile(r"pay|salar|wage|income|earning|compensation|rate\b|USD", re.IGNORECASE)
_MOST_COLUMNS = 30


def read_tables(text: str, cut: bool) -> list[Job]:
    lines = text.split("\n")
    # One stray tab makes no table.
    separator = r"[|\t]" if sum("\t" in line.strip() for line in lines) > 1 else r"\|"
    headings: list[str] = []
    jobs = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        cells = [cell.strip()[:400] for cell in re.split(separator, line.strip().strip("|"))[:_MOST_COLUMNS]]
        if len(cells) < 2 or _RULE.fullmatch(line):
            continue
        if (following and "-" in following and "|" in following and _RULE.fullmatch(following)) or all(
            map(is_label, cells)
        ):
            headings = cells
            continue
        if cut and following is None and not line.rstrip().endswith("|"):
            cells[-1] = ""
        if job := _row(cells, headings if len(headings) >= len(cells) else [""] * len(cells)):
            jobs.append(job)
    return jobs


def _row(cells: list[str], headings: list[str]) -> Job | None:
    columns = list(zip(headings, cells, strict=False))
    for _, cell in columns:
        if cell.startswith("(") and (tuples := read_bare_tuples(cell, cut=False)):
            return tuples[0]
    titled = [
        cell
        for heading, cell in columns
        if _TITLE_HEADING.search(heading) and not re.search("categ|field", heading.lower())
    ]
    title = next(filter(None, map(clean_title, titled[:1] or cells)), None)
    paid = [(heading, cell) for heading, cell in columns if _PAY_HEADING.search(heading)] or columns
    paid.sort(key=lambda column: not re.search("year|annual", column[0].lower()))
    pay = next(filter(None, (read_pay(cell, heading) for heading, cell in paid)), None)
    return Job(title, pay) if title and (pay or any(headings)) else None
