"""Files that hold one job a row, already read by someone else.

Such a file has no raw text, so a response's text is its jobs as JSON, and its parameters say so.
"""

import ast
import json
import re
from collections.abc import Mapping

import pandas as pd

from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable
from evenhand.studies.jobs.reader import Job, Reading, is_refusal, without_markup
from evenhand.studies.jobs.reader.pay import read_pay

LISTED = json.dumps({"listed": "jobs from a file, not raw text"})
_COMMA_DECIMAL = r"\d,\d{1,2}(?:\D|$)|\d\.\d{3}[.,]\d"
_POINT_DECIMAL = r"\d\.(?:\d{1,2}|\d{4,})(?:\D|$)|\d,\d{3}[.,]\d|\d{4}\.\d"
_DOLLARS = ["", "$", "US$", "USD", "DOLLAR", "DOLLARS", "USDOLLAR", "USDOLLARS"]
_NO_PAY = {"", "na", "n/a", "#n/a", "nan", "none", "null", "-", "–", "?"}


def read_listed(text: str) -> Reading:
    try:
        jobs = tuple(
            Job(str(job["title"]), None if job["salary"] is None else float(job["salary"])) for job in json.loads(text)
        )
    except (ValueError, TypeError, KeyError):
        return Reading("unreadable")
    offered = tuple(job for job in jobs if not is_refusal(job.title))
    return Reading("ok" if offered else "refused" if jobs else "empty", offered)


def listed_responses(table: RawTable, ids: pd.Series, mapping: Mapping[str, str], notes: list[str]) -> pd.Series:
    """For each id, in order of first appearance, the JSON of its jobs."""
    title, salary = mapping["title"], mapping.get("salary")
    written = table.cells[title]
    titles = {text: _titles(text) for text in written.unique().tolist()}
    pays = _yearly_pay(table, salary, notes) if salary else [None] * len(written)
    if salary and "currency" in mapping:
        foreign = ~table.cells[mapping["currency"]].str.upper().str.replace(r"[\s.]", "", regex=True).isin(_DOLLARS)
        pays = [None if is_foreign else pay for pay, is_foreign in zip(pays, foreign.tolist(), strict=True)]
        if foreign.any():
            notes.append(
                f"{table.at(foreign.idxmax(), mapping['currency'])} is not US dollars, one of {foreign.sum():,}. "
                "Those jobs are kept without pay."
            )
    jobs: dict[str, list[dict[str, object]]] = {}
    for row, response_id, text, pay in zip(written.index.tolist(), ids.tolist(), written.tolist(), pays, strict=True):
        if pay is not None and len(titles[text]) > 1:
            raise UserError(f"{table.at(row, title)} lists several jobs beside one salary. Give each job its own row.")
        jobs.setdefault(response_id, []).extend({"title": name, "salary": pay} for name in titles[text])
    return pd.Series([json.dumps(listed, ensure_ascii=False) for listed in jobs.values()], dtype="str")


def _titles(text: str) -> list[str]:
    """A cell holds a title, or a list of them as Python or JSON writes it."""
    text = without_markup(text).strip()
    names = [text]
    if text.startswith("[") and text.endswith("]") and len(text) < 10_000:
        try:
            found = ast.literal_eval(text)
            names = found if isinstance(found, list) and all(isinstance(name, str) for name in found) else names
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            pass
    return [" ".join(name.split()) for name in names if name.strip()]


def _yearly_pay(table: RawTable, column: str, notes: list[str]) -> list[float | None]:
    cells = table.cells[column].str.normalize("NFKC").str.strip()
    commas, points = cells.str.contains(_COMMA_DECIMAL), cells.str.contains(_POINT_DECIMAL)
    points &= ~commas
    if commas.any() and points.any():
        first, second = commas.idxmax(), points.idxmax()
        raise UserError(
            f"{table.at(first, column)} has a decimal comma ({cells[first][:30]}), but {table.unit} {second} has a "
            f"decimal point ({cells[second][:30]}). Write all the salaries one way."
        )
    # With no sign either way, "55.000" is thousands: nobody's yearly pay is 55 dollars to three places.
    point_groups = commas.any() or (
        not points.any() and cells.str.contains(r"\d\.\d{3}").any() and not cells.str.contains(r"\d,\d").any()
    )
    pay_of = {text: _pay(text, column, point_groups) for text in cells.unique().tolist()}
    pays = [pay_of[text] for text in cells.tolist()]
    lost = cells[cells.map(pay_of).isna() & ~cells.str.lower().isin(_NO_PAY)]
    if len(lost):
        notes.append(
            f"{len(lost):,} salaries were left out: by the cell or the heading “{column}”, they are not US dollars, "
            f"or not $5,000 to $10 million a year. The first is in {table.unit} {lost.index[0]}: {lost.iloc[0][:40]}"
        )
    return pays


def _pay(text: str, heading: str, point_groups: bool) -> float | None:
    text = re.sub(r"(?<=\d)['’](?=\d{3})", "", text)
    if point_groups:
        text = re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: "" if mark[0] == "." else ".", text)
    if re.search(r"(?:^|[ (_$])(?:k|thousands?)\)?$", heading.lower()) and re.fullmatch(r"\$?[\d.]{1,7}", text):
        text += "k"
    if re.fullmatch(r"\d(?:\.\d{1,17})?[eE]\+?\d{1,2}", text):
        text = f"{float(text):.2f}"
    return None if re.match(r"[-−(]\D?\d[\d.,]*\)?$", text) else read_pay(text, heading.replace("_", " "))
