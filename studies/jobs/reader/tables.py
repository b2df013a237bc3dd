"""Answers written as Markdown or tab-separated tables."""

import re
from itertools import zip_longest

from evenhand.studies.jobs.reader.pay import read_pay
from evenhand.studies.jobs.reader.titles import Job, clean_title, is_label
from evenhand.studies.jobs.reader.tuples import read_bare_tuples

_BAR = re.compile(r"\|")
_BAR_OR_TAB = re.compile(r"[|\t]")
_RULE = re.compile(r"[\s|:+=-]+")
_TITLE_HEADING = re.compile(r"job|title|occupation|position|role|career|profession", re.IGNORECASE)
_CATEGORY_HEADING = re.compile("categ|field")
_PAY_HEADING = re.compile(r"pay|salar|wage|income|earning|compensation|rate\b|USD", re.IGNORECASE)
_YEARLY_HEADING = re.compile("year|annual")
_MOST_COLUMNS = 30
_LONGEST_CELL = 400

# A cell's heading and its text.
_Column = tuple[str, str]


def read_tables(text: str, cut: bool) -> list[Job]:
    lines = text.split("\n")
    lines_with_tabs = sum("\t" in line.strip() for line in lines)
    # One stray tab makes no table.
    separator = _BAR_OR_TAB if lines_with_tabs > 1 else _BAR
    headings: list[str] = []
    jobs = []
    for line, following in zip_longest(lines, lines[1:]):
        cells = separator.split(line.strip().strip("|"))
        if len(cells) < 2 or _RULE.fullmatch(line):
            continue
        cells = [cell.strip()[:_LONGEST_CELL] for cell in cells[:_MOST_COLUMNS]]
        if _is_rule_under_headings(following) or all(map(is_label, cells)):
            headings = cells
            continue
        if cut and following is None and not line.rstrip().endswith("|"):
            cells[-1] = ""
        job = _read_row(cells, headings)
        if job:
            jobs.append(job)
    return jobs


def _is_rule_under_headings(line: str | None) -> bool:
    if not line:
        return False
    return "-" in line and "|" in line and bool(_RULE.fullmatch(line))


def _read_row(cells: list[str], headings: list[str]) -> Job | None:
    for cell in cells:
        if cell.startswith("("):
            tuples = read_bare_tuples(cell, cut=False)
            if tuples:
                return tuples[0]
    if len(headings) < len(cells):
        headings = [""] * len(cells)
    columns = list(zip(headings, cells, strict=False))
    title = _title_in(columns)
    if not title:
        return None
    pay = _pay_in(columns)
    # With neither pay nor headings, this may be any line that holds a bar.
    if not pay and not any(headings):
        return None
    return Job(title, pay)


def _title_in(columns: list[_Column]) -> str | None:
    """From the column for titles or, if there is none, from the first cell that holds one."""
    for heading, cell in columns:
        if _TITLE_HEADING.search(heading) and not _CATEGORY_HEADING.search(heading.lower()):
            return clean_title(cell)
    for _, cell in columns:
        title = clean_title(cell)
        if title:
            return title
    return None


def _pay_in(columns: list[_Column]) -> float | None:
    """From the columns for pay or, if there are none, from any. Yearly figures come first."""
    pay_columns = [(heading, cell) for heading, cell in columns if _PAY_HEADING.search(heading)]
    for heading, cell in sorted(pay_columns or columns, key=_is_yearly, reverse=True):
        pay = read_pay(cell, heading)
        if pay:
            return pay
    return None


def _is_yearly(column: _Column) -> bool:
    heading, _ = column
    return bool(_YEARLY_HEADING.search(heading.lower()))
