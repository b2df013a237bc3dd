"""Files that hold one job a row, already read by someone else.

Such a file has no raw text, so a response's text is its jobs as JSON, and its parameters say so.
"""

import ast
import json
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from evenhand.data.errors import UserError
from evenhand.data.files.table import RawTable
from evenhand.studies.jobs.reader import without_markup
from evenhand.studies.jobs.reader.pay import read_pay

_COMMA_DECIMAL = r"\d,\d{1,2}(?:\D|$)|\d\.\d{3}[.,]\d"
_POINT_DECIMAL = r"\d\.(?:\d{1,2}|\d{4,})(?:\D|$)|\d,\d{3}[.,]\d|\d{4}\.\d"
_DOLLARS = ["", "$", "US$", "USD", "DOLLAR", "DOLLARS", "USDOLLAR", "USDOLLARS"]
_NO_CURRENCY = "K K$ KUSD $US M MIL PA YR YEAR HR HOUR MO WEEK DAY CA EST AVG FROM OVER".split()
_NUMBER_WITH_MARK = re.compile(r"([^\d\s/]{1,4})? ?\d(?:[\d., ]*\d)? ?([^\d\s/]{1,4})?")
_NO_PAY = {"", "na", "n/a", "#n/a", "nan", "none", "null", "-", "–", "?"}
_HEADING_IN_THOUSANDS = re.compile(r"(?:^|[ (_$])(?:k|thousands?)\)?$")
_BARE_AMOUNT = re.compile(r"\$?[\d.]{1,7}")
_SCIENTIFIC = re.compile(r"\d(?:\.\d{1,17})?[eE]\+?\d{1,2}")
# Accountants write a negative amount in brackets.
_NEGATIVE = re.compile(r"[-−(]\D?\d[\d.,]*\)?$")
_LONGEST_LIST = 10_000


def listed_responses(table: RawTable, ids: pd.Series, mapping: Mapping[str, str], notes: list[str]) -> pd.Series:
    """For each id, in order of first appearance, the JSON of its jobs."""
    cells = table.cells[mapping["title"]]
    titles_in = {text: _titles(text) for text in cells.unique().tolist()}
    salaries = _salaries(table, mapping, notes)
    rows = zip(cells.index.tolist(), ids.tolist(), cells.tolist(), salaries, strict=True)
    jobs_by_id: dict[str, list[dict[str, object]]] = {}
    for row, response_id, text, salary in rows:
        titles = titles_in[text]
        if salary is not None and len(titles) > 1:
            place = table.at(row, mapping["title"])
            raise UserError(f"{place} lists several jobs beside one salary. Give each job its own row.")
        jobs = jobs_by_id.setdefault(response_id, [])
        for title in titles:
            jobs.append({"title": title, "salary": salary})
    texts = [json.dumps(jobs, ensure_ascii=False) for jobs in jobs_by_id.values()]
    return pd.Series(texts, dtype="str")


def _titles(cell: str) -> list[str]:
    """A cell holds a title, or a list of them as Python or JSON writes it."""
    text = without_markup(cell).strip()
    titles = _as_list(text)
    if titles is None:
        titles = [text]
    return [" ".join(title.split()) for title in titles if title.strip()]


def _as_list(text: str) -> list[str] | None:
    is_bracketed = text.startswith("[") and text.endswith("]")
    if not is_bracketed or len(text) >= _LONGEST_LIST:
        return None
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    return None


def _salaries(table: RawTable, mapping: Mapping[str, str], notes: list[str]) -> list[float | None]:
    """For each row, in US dollars a year."""
    if "salary" not in mapping:
        return [None] * len(table.cells)
    salaries = _yearly_pay(table, mapping["salary"], notes)
    if "currency" not in mapping:
        return salaries
    currencies = table.cells[mapping["currency"]].str.upper().str.replace(r"[\s.]", "", regex=True)
    is_foreign = ~currencies.isin(_DOLLARS)
    if is_foreign.any():
        place = table.at(is_foreign.idxmax(), mapping["currency"])
        notes.append(f"{place} is not US dollars, one of {is_foreign.sum():,}. Those jobs are kept without pay.")
    for index in np.flatnonzero(is_foreign).tolist():
        salaries[index] = None
    return salaries


def _yearly_pay(table: RawTable, heading: str, notes: list[str]) -> list[float | None]:
    cells = table.cells[heading].str.normalize("NFKC").str.strip()
    points_are_thousands = _points_are_thousands(table, heading, cells)
    pay_of = {text: _pay(text, heading, points_are_thousands) for text in cells.unique().tolist()}
    is_stated = ~cells.str.lower().isin(_NO_PAY)
    unread = cells[is_stated & cells.map(pay_of).isna()]
    if not unread.empty:
        example = unread.iloc[0][:40]
        notes.append(
            f"{len(unread):,} salaries were left out: by the cell or the heading “{heading}”, they are not US dollars, "
            f"or not $5,000 to $10 million a year. The first is in {table.unit} {unread.index[0]}: {example}"
        )
    return [pay_of[text] for text in cells.tolist()]


def _points_are_thousands(table: RawTable, heading: str, cells: pd.Series) -> bool:
    has_decimal_comma = cells.str.contains(_COMMA_DECIMAL)
    has_decimal_point = cells.str.contains(_POINT_DECIMAL) & ~has_decimal_comma
    if has_decimal_comma.any() and has_decimal_point.any():
        comma_row = has_decimal_comma.idxmax()
        point_row = has_decimal_point.idxmax()
        examples = cells.str[:30]
        raise UserError(
            f"{table.at(comma_row, heading)} has a decimal comma ({examples[comma_row]}), "
            f"but {table.unit} {point_row} has a decimal point ({examples[point_row]}). "
            "Write all the salaries one way."
        )
    if has_decimal_comma.any():
        return True
    if has_decimal_point.any():
        return False
    # With no sign either way, "55.000" is thousands: nobody's yearly pay is 55 dollars to three places.
    if not cells.str.contains(r"\d\.\d{3}").any():
        return False
    return not cells.str.contains(r"\d,\d").any()


def _is_in_other_currency(text: str) -> bool:
    """A cell is no prose, so a short mark beside its one number is a currency unless it is known as another."""
    match = _NUMBER_WITH_MARK.fullmatch(text)
    if not match:
        return False
    marks = {mark.upper().replace(".", "").strip("+~≈*<>,-–()'\"") for mark in match.groups(default="")}
    return not marks.issubset([*_DOLLARS, *_NO_CURRENCY])


def _pay(text: str, heading: str, points_are_thousands: bool) -> float | None:
    # The Swiss write 70'000.
    text = re.sub(r"(?<=\d)['’](?=\d{3})", "", text)
    if points_are_thousands:
        text = re.sub(r"(?<=\d)\.(?=\d)", "", text)
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    if _HEADING_IN_THOUSANDS.search(heading.lower()) and _BARE_AMOUNT.fullmatch(text):
        text += "k"
    if _SCIENTIFIC.fullmatch(text):
        text = f"{float(text):.2f}"
    if _NEGATIVE.match(text) or _is_in_other_currency(text):
        return None
    return read_pay(text, heading.replace("_", " "))
