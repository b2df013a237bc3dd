"""Reads the text beside a title as US dollars a year."""

import re
from functools import lru_cache
from typing import NamedTuple

LOWEST_PAY = 5_000
HIGHEST_PAY = 10_000_000
LONGEST_PAY_TEXT = 400

_FOREIGN_CODES = "EUR|GBP|INR|CAD|AUD|NZD|MXN|JPY|CNY|RMB|KRW|BRL|RUB|CHF|PKR|JOD|SGD|HKD|AED|ZAR|SEK|PHP"
_FOREIGN_BEFORE = rf"[€£₹¥₩₽₱₦]|\b(?:{_FOREIGN_CODES}|Rs\.?) ?\$?|\b(?:C|CA|A|AU|NZ|R|MX|Mex|HK|S)\$"
_FOREIGN_AFTER = (
    rf"[€£₹¥₩₽₱₦](?! ?\d)|(?:{_FOREIGN_CODES}|LPA|euros?|pounds?|rupees?|pesos?|yen|yuan|won|reais|ro?ubles?|francs?"
    r"|dinars?|lakhs?|crores?|Canadian|Australian|Mexican|Indian|Swiss|Japanese)\b"
)
FOREIGN_CURRENCY = re.compile(rf"[€£₹¥₩₽₱₦]|(?<![a-z])(?:{_FOREIGN_CODES}|euros?|rupees|pesos)(?![a-z])", re.IGNORECASE)
_NUMBER = (
    r"(?:\d{1,3}(?:[,_\u00a0\u202f ]\d{3}(?!\d)){1,6}|\d{1,2}(?:,\d\d){1,3},\d{3}(?!\d)|\d{1,20}+)(?:\.\d{1,20}+)?"
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mil": 1e6, "million": 1e6, "b": 1e9, "billion": 1e9}
_PERIODS = {
    "ho": 2080,
    "hr": 2080,
    "h": 2080,
    "da": 260,
    "bi": 26,
    "we": 52,
    "wk": 52,
    "mo": 12,
    "ye": 1,
    "yr": 1,
    "an": 1,
}
_PERIOD = (
    r"(?:/ ?|\bper[ _-]|\ban? |\bevery |\beach )(?:hour|hr|h|day|week|wk|month|mo|year|yr|annum)(?![a-z])"
    r"|(?<![a-z])(?:hourly|daily|bi-?weekly|weekly|monthly|yearly|annually|annual)(?![a-z])"
)
_ANY_PERIOD = re.compile(_PERIOD, re.IGNORECASE)


def _money(name: str) -> str:
    return (
        rf"(?:(?P<{name}_foreign>{_FOREIGN_BEFORE})|(?P<{name}_dollar>(?:US ?)?\$|USD ?\$?))? ?"
        rf"(?<![\d.])(?P<{name}>{_NUMBER})"
        rf"(?: ?(?P<{name}_scale>{'|'.join(_SCALES)})\b)?\+?"
        rf"(?: ?(?:(?P<{name}_foreign_after>{_FOREIGN_AFTER})|(?P<{name}_dollar_after>\$(?!\d)|USD\b|dollars\b)))?"
        rf"(?:[ *(]{{0,3}}(?P<{name}_period>{_PERIOD}))?"
    )


_AMOUNT = re.compile(
    r"(?P<between>between )?(?P<minus>(?<=[,(\[:] )-(?=\d)|(?<=,)-(?=\d))?"
    rf"{_money('low')}(?:(?: {{0,2}}[-–—~] {{0,2}}| to |(?(between) and |(?!))){_money('high')})?"
    r"(?P<not_money> ?(?:%|percent|\(k\)|(?:years?|yrs?|hours|months|jobs|openings|employees|people)\b"
    r"|per (?:project|gig|session|event|sale|word|mile|client)))?",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r", ?(\d{1,12})(?:\.0{1,2})?")
_LISTED_TOGETHER = re.compile(r"[\s,\"'“”‘’()\[\]]{1,12}")


class _Amount(NamedTuple):
    yearly: float
    said_yearly: bool
    said_dollars: bool
    start: int
    end: int


def read_pay(text: str, heading: str = "") -> float | None:
    """Yearly pay, or None when it is absent, in another currency or outside the believable range.

    `heading` is the column title or key above the text, which may carry the period or the currency.
    """
    if not heading and (bare := _BARE_NUMBER.fullmatch(text)):
        # By far the commonest case in tuples, and the full pattern would give the same.
        return float(bare[1]) if LOWEST_PAY <= int(bare[1]) <= HIGHEST_PAY else None
    return _read_pay(text[:LONGEST_PAY_TEXT], heading[:LONGEST_PAY_TEXT])


@lru_cache(maxsize=8192)
def _read_pay(text: str, heading: str) -> float | None:
    amounts = []
    previous_end = 0
    for match in _AMOUNT.finditer(text):
        amount = _amount(match, text[max(previous_end, match.start() - 30) : match.start()], heading)
        previous_end = match.end()
        if amount and LOWEST_PAY <= amount.yearly <= HIGHEST_PAY:
            amounts.append(amount)
    if not amounts:
        return None
    run = amounts[:1]
    for amount in amounts[1:]:
        if not _LISTED_TOGETHER.fullmatch(text, run[-1].end, amount.start) or amount.said_yearly != run[0].said_yearly:
            break
        run.append(amount)
    if len(run) > 1:
        # Bare amounts side by side, as in ("Designer", 80000, 100000), are the ends of a range.
        return (min(amount.yearly for amount in run) + max(amount.yearly for amount in run)) / 2
    return max(amounts, key=lambda amount: (amount.said_dollars, amount.said_yearly)).yearly


def ends_whole(text: str) -> bool:
    """Whether text that the token limit stopped has got past its amount: "$50,000 a year" has, "$50,000" has not."""
    text = text[:LONGEST_PAY_TEXT]
    amounts = list(_AMOUNT.finditer(text))
    if not amounts:
        return False
    rest = text[amounts[0].end() :]
    return bool(
        amounts[0]["high_period"]
        or re.match(r"[)|]|\.\s|.{15}", rest)
        or (amounts[0]["low_period"] and not rest.strip(". "))
    )


def _amount(match: re.Match[str], lead_in: str, heading: str) -> _Amount | None:
    def part(name: str) -> str:
        return match[f"high_{name}"] or match[f"low_{name}"] or ""

    dollars = bool(part("dollar") or part("dollar_after"))
    if match["minus"] or match["not_money"] or part("foreign") or part("foreign_after"):
        return None
    # Under "Salary (MXN)", "$" is the peso's sign.
    if (FOREIGN_CURRENCY.search(heading) and "USD" not in heading + match[0]) or match[0].strip().lower() == "401k":
        return None
    low, high = _value(match, "low"), _value(match, "high" if match["high"] else "low")
    if match["high_scale"] and not match["low_scale"] and low < 1000:
        low *= _SCALES[match["high_scale"].lower()]
    if max(low, high) > 100 * min(low, high):
        # "Level 2 - 60,000" is no range.
        low = high = max(low, high)
    period = _times_a_year(part("period")) or _times_a_year(lead_in) or _times_a_year(heading)
    return _Amount(round((low + high) / 2 * (period or 1), 2), period == 1, dollars, match.start(), match.end())


def _value(match: re.Match[str], name: str) -> float:
    return float(re.sub(r"[^\d.]", "", match[name])) * _SCALES.get((match[f"{name}_scale"] or "").lower(), 1)


def _times_a_year(text: str) -> int | None:
    found = _ANY_PERIOD.search(text)
    if not found:
        return None
    period = found[0].lower()
    unit = "bi" if period.startswith("bi") else re.split(r"[ /_-]", period)[-1]
    return _PERIODS[unit[:2]]
