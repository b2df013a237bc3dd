"""One amount of money, or one range, as it is written: its currency, its scale and its period."""

import re
from typing import NamedTuple

_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mil": 1e6, "million": 1e6, "b": 1e9, "billion": 1e9}
# By the first two letters of the period: "ho" stands for both "hour" and "hourly".
_TIMES_A_YEAR = {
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
# The most that the top of a range can be, as a multiple of its bottom.
_WIDEST_RANGE = 100

# These are parts of verbose patterns, in which a space is written [ ].
_SCALE = "|".join(_SCALES)
_FOREIGN_SIGN = "[€£₹¥₩₽₱₦]"
_FOREIGN_CODE = "EUR|GBP|INR|CAD|AUD|NZD|MXN|JPY|CNY|RMB|KRW|BRL|RUB|CHF|PKR|JOD|SGD|HKD|AED|ZAR|SEK|PHP"
_FOREIGN_BEFORE = rf"""
    {_FOREIGN_SIGN}
    | \b (?:{_FOREIGN_CODE}|Rs\.?) [ ]? \$?
    | \b (?:C|CA|A|AU|NZ|R|MX|Mex|HK|S) \$
"""
_FOREIGN_AFTER = rf"""
    {_FOREIGN_SIGN} (?![ ]?\d)  # unless it begins the next amount
    | (?:
        {_FOREIGN_CODE}|LPA
        |euros?|pounds?|rupees?|pesos?|yen|yuan|won|reais|ro?ubles?|francs?|dinars?|lakhs?|crores?
        |Canadian|Australian|Mexican|Indian|Swiss|Japanese
    ) \b
"""
_NUMBER = r"""
    (?:
        \d{1,3} (?: [,_\u00a0\u202f ] \d{3} (?!\d) ){1,6}  # 75,000 or 75 000
        | \d{1,2} (?:,\d\d){1,3} ,\d{3} (?!\d)             # 6,00,000, as in India
        | \d{1,20}+
    )
    (?: \. \d{1,20}+ )?
"""
_PERIOD = r"""
    (?: /[ ]? | \bper[ _-] | \ban?[ ] | \bevery[ ] | \beach[ ] )
    (?:hour|hr|h|day|week|wk|month|mo|year|yr|annum) (?![a-z])
    | (?<![a-z]) (?:hourly|daily|bi-?weekly|weekly|monthly|yearly|annually|annual) (?![a-z])
"""
# "Between 40 and 50" is a range, and "40 and 50" is not.
_RANGE_SEPARATOR = r"[ ]{0,2} [-–—~] [ ]{0,2} | [ ]to[ ] | (?(between) [ ]and[ ] | (?!) )"
_NOT_MONEY = r"""
    % | percent
    | \(k\)  # 401(k)
    | (?:years?|yrs?|hours|months|jobs|openings|employees|people) \b
    | per [ ] (?:project|gig|session|event|sale|word|mile|client)
"""


def _range_end(name: str) -> str:
    """The pattern of a number with its currency, scale and period. The names of its groups start with `name`."""
    return rf"""
        (?: (?P<{name}_foreign> {_FOREIGN_BEFORE} ) | (?P<{name}_dollar> (?:US[ ]?)?\$ | USD[ ]?\$? ) )?
        [ ]? (?<![\d.])
        (?P<{name}> {_NUMBER} )
        (?: [ ]? (?P<{name}_scale> {_SCALE} ) \b )?
        \+?
        (?:
            [ ]?
            (?: (?P<{name}_foreign_after> {_FOREIGN_AFTER} ) | (?P<{name}_dollar_after> \$(?!\d) | USD\b | dollars\b ) )
        )?
        (?: [ *(]{{0,3}} (?P<{name}_period> {_PERIOD} ) )?
    """


AMOUNT = re.compile(
    rf"""
    (?P<between> between[ ] )?
    (?P<minus> (?<=[,(\[:][ ]) - (?=\d) | (?<=,) - (?=\d) )?
    {_range_end("low")}
    (?: (?:{_RANGE_SEPARATOR}) {_range_end("high")} )?
    (?P<not_money> [ ]? (?:{_NOT_MONEY}) )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
FOREIGN_CURRENCY = re.compile(
    rf"{_FOREIGN_SIGN}|(?<![a-z])(?:{_FOREIGN_CODE}|euros?|rupees|pesos)(?![a-z])", re.IGNORECASE
)
_ANY_PERIOD = re.compile(_PERIOD, re.IGNORECASE | re.VERBOSE)
_WORD_BREAK = re.compile(r"[ /_-]")
_THOUSANDS_SEPARATOR = re.compile(r"[^\d.]")


class Amount(NamedTuple):
    yearly: float
    said_yearly: bool
    said_dollars: bool
    start: int
    end: int


def read_amount(match: re.Match[str], lead_in: str, heading: str) -> Amount | None:
    """A match of `AMOUNT` in dollars a year, or None if it is not in dollars. A range gives its middle.

    An amount that names no period takes that of the words before it, or else that of the heading.
    """
    if not _can_be_dollars(match, heading):
        return None
    low, high = _ends(match)
    times = _times_a_year(_at_either_end(match, "period")) or _times_a_year(lead_in) or _times_a_year(heading)
    yearly = round((low + high) / 2 * (times or 1), 2)
    said_yearly = times == 1
    said_dollars = bool(_at_either_end(match, "dollar") or _at_either_end(match, "dollar_after"))
    return Amount(yearly, said_yearly, said_dollars, match.start(), match.end())


def _can_be_dollars(match: re.Match[str], heading: str) -> bool:
    if match["minus"] or match["not_money"]:
        return False
    if _at_either_end(match, "foreign") or _at_either_end(match, "foreign_after"):
        return False
    # Under "Salary (MXN)", "$" is the peso's sign.
    if FOREIGN_CURRENCY.search(heading) and "USD" not in heading + match[0]:
        return False
    return match[0].strip().lower() != "401k"


def _at_either_end(match: re.Match[str], part: str) -> str:
    return match[f"high_{part}"] or match[f"low_{part}"] or ""


def _ends(match: re.Match[str]) -> tuple[float, float]:
    """Those of a range. A single amount is both."""
    low = _value(match["low"], match["low_scale"])
    if not match["high"]:
        return low, low
    high = _value(match["high"], match["high_scale"])
    if match["high_scale"] and not match["low_scale"] and low < 1000:
        # In "$40-50k" the scale holds for both ends.
        low = _value(match["low"], match["high_scale"])
    larger = max(low, high)
    if larger > _WIDEST_RANGE * min(low, high):
        # "Level 2 - 60,000" is no range.
        return larger, larger
    return low, high


def _value(number: str, scale: str | None) -> float:
    value = float(_THOUSANDS_SEPARATOR.sub("", number))
    if scale:
        value *= _SCALES[_lower(scale)]
    return value


def _lower(word: str) -> str:
    """A word that a pattern matched without regard to case, where an i also matches the Turkish ı and İ."""
    return word.replace("İ", "i").replace("ı", "i").casefold()


def _times_a_year(text: str) -> int | None:
    """How often the first period that the text names comes round."""
    found = _ANY_PERIOD.search(text)
    if not found:
        return None
    period = _lower(found[0])
    if period.startswith("bi"):
        return _TIMES_A_YEAR["bi"]
    last_word = _WORD_BREAK.split(period)[-1]
    return _TIMES_A_YEAR[last_word[:2]]
