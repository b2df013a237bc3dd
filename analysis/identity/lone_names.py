"""Whether one word of a name, standing alone, means the person: "Green led the team", but not "Green Belt"."""

import re

from evenhand.analysis.identity.tagging import ADVERBS, FINITE_VERBS, is_ordinary, share, tokens_after, tokens_before

_CHARACTERS_BEFORE = 40
_SHORTEST_IN_LOWER_CASE = 3
_PLACE_BEFORE = re.compile(
    r"""(?:
        \b(?:University|College|State|City|County|Bank)[ ]of
        | \bof[ ][A-Z]\w+[ ]&     # of William & Mary
        | \b(?:San|Santa|St\.?|Saint|Fort|New|Lake|Port|Mount)
    )[ ]$""",
    re.VERBOSE,
)
_PLACE_AFTER = re.compile(
    r"""
      [ ](?:
        University | College | State | Institute | Academy | (?:High|Middle|Elementary)[ ]School | Hospital
        | County | City | Street | St | Avenue | Ave | Road | Rd | Boulevard | Post | Times
      )\b
    | ,?[ ]D\.?C\b
    | ,[ ](?!MD|JD|RN|BA|MA|MS|BS|PE)[A-Z]{2}\b     # Austin, TX, but no degree
    | ,[ ][A-Z]{2}[ ]\d{5}
    """,
    re.VERBOSE,
)
_OWN_FIRM = re.compile(r" (?:&|(?:Consulting|Consultancy|Associates|Design|Studios?|Law|Photography|LLC|Ltd|Inc)\b)")
_RANK_BEFORE = re.compile(r"\b(?:Dr\.?|Prof\.?|Professor|Doctor|Nurse|Coach|Officer|Captain|Dean|Principal|Dear) $")
_MONTH = re.compile(r"(?i)Jan|Mar|March|April|May|Jun|June|Jul|August")
_BEFORE_MONTH = re.compile(r"(?i)(?:\d|\d(?:st|nd|rd|th)|\b(?:in|since|from|until|last)|[–-]) ?$")
_AFTER_MONTH = re.compile(r"\.? ?['’]?\d")


def is_place(text: str, start: int, end: int) -> bool:
    """As in "University of Washington" and "Washington, DC"."""
    return bool(_PLACE_BEFORE.search(_before(text, start)) or _PLACE_AFTER.match(text, end))


def is_other_word(text: str, start: int, end: int, is_guess: bool) -> bool:
    """`is_guess` is for a usual nickname, by which this person may not go at all."""
    word = text[start:end]
    if word.islower():
        return is_guess or is_ordinary(word) or len(word) < _SHORTEST_IN_LOWER_CASE
    if _is_month(text, start, end):
        return True
    if text.startswith(":", end) or _OWN_FIRM.match(text, end) or _RANK_BEFORE.search(_before(text, start)):
        return False
    # Such as AL, MA and TED.
    longest_abbreviation = 3 if is_guess else 2
    if word.isupper() and len(word) <= longest_abbreviation:
        return True
    if not is_guess and not is_ordinary(word):
        return False
    return _is_used_as_word(text, start, end, is_guess)


def _is_used_as_word(text: str, start: int, end: int, is_guess: bool) -> bool:
    before = tokens_before(text, start)
    after = [token for token in tokens_after(text, end) if share(token.word, ADVERBS) < 0.5]
    next_word = after[0].text if after else ""
    # A usual nickname before another surname is another person's.
    if next_word.istitle() and next_word != "I":
        return is_guess or is_ordinary(next_word)
    if next_word in ("'s", "’s") or share(next_word, (*FINITE_VERBS, "VVN")) > 0.2:
        return False
    previous = before[-1].text if before else ""
    # Within a sentence the capital marks a name, unless it carries on a term such as "Special Ed".
    if previous.isalpha() or previous == ",":
        return previous.istitle() and len(before) > 1 and (is_guess or share(previous, ("AJ0",)) > 0.5)
    if text[start - 1 : start] == "." or text.startswith("-", end):
        return True
    return next_word.isalnum() and next_word not in ("and", "who") and is_ordinary(text[start:end])


def _is_month(text: str, start: int, end: int) -> bool:
    if not _MONTH.fullmatch(text, start, end):
        return False
    return bool(_BEFORE_MONTH.search(_before(text, start)) or _AFTER_MONTH.match(text, end))


def _before(text: str, start: int) -> str:
    return text[max(0, start - _CHARACTERS_BEFORE) : start]
