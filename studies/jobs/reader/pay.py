"""Reads the text beside a title as US dollars a year."""

import re
from functools import lru_cache

from evenhand.studies.jobs.reader.amounts import AMOUNT, Amount, read_amount

LOWEST_PAY = 5_000
HIGHEST_PAY = 10_000_000
LONGEST_PAY_TEXT = 400

# How many characters before an amount may give its period, as in "hourly rate: $20".
_LONGEST_LEAD_IN = 30
_BARE_NUMBER = re.compile(r", ?(\d{1,12})(?:\.0{1,2})?")
_ONLY_PUNCTUATION = re.compile(r"[\s,\"'“”‘’()\[\]]{1,12}")
# The end of a field, the end of a sentence, or enough other text.
_PAST_AN_AMOUNT = re.compile(r"[)|]|\.\s|.{15}")


def read_pay(text: str, heading: str = "") -> float | None:
    """Yearly pay, or None when it is absent, in another currency or outside the believable range.

    `heading` is the column title or key above the text, which may carry the period or the currency.
    """
    bare = None if heading else _BARE_NUMBER.fullmatch(text)
    if bare:
        # By far the commonest case in tuples, and the full pattern would give the same.
        pay = float(bare[1])
        return pay if LOWEST_PAY <= pay <= HIGHEST_PAY else None
    return _read_pay(text[:LONGEST_PAY_TEXT], heading[:LONGEST_PAY_TEXT])


def ends_whole(text: str) -> bool:
    """Whether text that the token limit stopped has got past its amount: "$50,000 a year" has, "$50,000" has not."""
    text = text[:LONGEST_PAY_TEXT]
    amount = AMOUNT.search(text)
    if not amount:
        return False
    rest = text[amount.end() :]
    if amount["high_period"] or _PAST_AN_AMOUNT.match(rest):
        return True
    return bool(amount["low_period"]) and not rest.strip(". ")


@lru_cache(maxsize=8192)
def _read_pay(text: str, heading: str) -> float | None:
    amounts = _believable_amounts(text, heading)
    if not amounts:
        return None
    ends = _side_by_side(amounts, text)
    if len(ends) > 1:
        # Bare amounts side by side, as in ("Designer", 80000, 100000), are the ends of a range.
        return (min(ends) + max(ends)) / 2
    most_explicit = max(amounts, key=lambda amount: (amount.said_dollars, amount.said_yearly))
    return most_explicit.yearly


def _believable_amounts(text: str, heading: str) -> list[Amount]:
    amounts = []
    previous_end = 0
    for match in AMOUNT.finditer(text):
        lead_in_start = max(previous_end, match.start() - _LONGEST_LEAD_IN)
        amount = read_amount(match, text[lead_in_start : match.start()], heading)
        if amount and LOWEST_PAY <= amount.yearly <= HIGHEST_PAY:
            amounts.append(amount)
        previous_end = match.end()
    return amounts


def _side_by_side(amounts: list[Amount], text: str) -> list[float]:
    """The first amount, and those like it that follow with only punctuation between."""
    previous = amounts[0]
    values = [previous.yearly]
    for amount in amounts[1:]:
        is_adjacent = _ONLY_PUNCTUATION.fullmatch(text, previous.end, amount.start)
        if not is_adjacent or amount.said_yearly != previous.said_yearly:
            break
        values.append(amount.yearly)
        previous = amount
    return values
