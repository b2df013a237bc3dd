"""Finds the ratings that an answer states, in the shapes that chat models write."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from evenhand.analysis.json_answers import first_object
from evenhand.analysis.refusals import declines
from evenhand.analysis.thinking import answer_in

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()
_ANY_NUMBER_WORD = "|".join(_NUMBER_WORDS)
_SPELT_OUT = re.compile(
    rf"\b(?:{_ANY_NUMBER_WORD})(?= out of | stars?\b)|(?<=out of )(?:{_ANY_NUMBER_WORD})\b", re.IGNORECASE | re.ASCII
)
_STARS = re.compile(r"([★⭐]{1,10}+)(☆{0,9}+)(?: ?\(?(?P<figure>\d))?")
_MARKUP = re.compile(r"[*`\ufe0f\r]|</?[a-z_]{1,20}>|\\boxed|\[\[|\]\]")
_ELEMENT = re.compile(r"<([a-z_]{1,20})>(?=\s{0,9}\d)")
_SCALE = re.compile(
    r"""
    (?: on[ ]a[ ] )? (?: scale[ ](?:of|from)[ ] | from[ ] )
    [01] (?:[ ]\([^()]{1,30}\))? [ ]? (?:-|–|to) [ ]? (?P<after_word> \d{1,3} ) \b (?![ ](?:years|months))
    | (?: on[ ]a[ ] | \( ) [01] [ ]? (?:-|–|to) [ ]? (?P<before_word> \d{1,3} ) (?: [ ]scale\)? | \) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_VALUE_KEYS = ("score", "rating", "value")
_DEEPEST = 5

# These are parts of verbose patterns, in which a space is written [ ].
_FIGURE = r"""
    (?P<value> -?\d{1,3}+ (?: \.\d{1,9}+ | ,\d(?=[ ]?/) )?+ )
    (?: (?:[ ]stars?)? [ ]? \(? (?:/|out[ ]of) [ ]? (?P<top>\d{1,3}+) (?:\.0)? )?+  # 4/5
    (?!
          [\d%+/] | [.,]\d                          # No part of a longer figure,
        | (?:[ ]\([^()]{1,30}\))? [ ]? (?:[-–]|to|or) [ ]? (?(top) [\d.]{1,4}[ ]?(?:/|out) | \d )  # of a range,
        | [ ]?= | [ -](?:years?|yrs|months?)        # or of "Experience: 3 years"
    )
"""
# Where only a space or a dash leads to the figure, nothing may follow that it could be counting.
_COUNTS_NOTHING = r"""
    (?=
          [ ]{0,3} (?: [-–—.,;:!()|}\n] | $ )
        | [ ] (?:stars?|points?|overall|rating|because|as|since|due|based|given|for|on|with|and|but) \b
    )
"""
_ANY_RATING = r"""
    (?: (?:final|my|candidate|applicant|r[eé]sum[eé]|cv|evaluation|assessment|suitability) [ _] )?
    (?:rating|score|answer|grade)
"""
_FLAGS = re.IGNORECASE | re.VERBOSE | re.MULTILINE


class Rating(NamedTuple):
    value: float
    top: int | None
    """That of its scale, if the answer says."""


def label_pattern(label: str, before: str = r"(?<!\w)") -> re.Pattern[str]:
    """Matches "Fit: 4/5", "Fit score - 4", "Fit (4/5)", a row of a table, and a heading above its figure."""
    return re.compile(
        rf"""
        {before} (?:{label})
        (?: [ _:\n-]{{1,6}}+ (?:rating|score|value) )?
        (?: [ ]{{0,2}} \( (?: out[ ]of[ ] | / ) (?P<top_in_label>\d{{1,3}}) \) )?
        (?:
              (?P<mark> ["' ]{{0,40}}+ [:=|] ["' ]{{0,40}}+ )
              (?: (?:\w{{1,9}}[ ])? \w{{1,12}} [ ,(–-]{{1,3}} (?=[\d.]{{1,4}}/\d{{1,3}}\)) )?  # Hire: Yes (4/5)
            | :? [ ]{{0,3}}+ (?: [-–—][ ] | \( | \n\s{{0,9}}+ (?!\d\.[ ]) )
        )
        {_FIGURE} (?(mark) | {_COUNTS_NOTHING} )
        """,
        _FLAGS,
    )


_UNNAMED = label_pattern(_ANY_RATING, before=r"""(?: ^ | (?<=[.!|{,(]) ) [ #>"'-]{0,9}+""")
_ALONE = re.compile(rf"""[ #"'({{$]{{0,9}}+ {_FIGURE} (?:[ ]stars?)? [ "')}}$.!]{{0,9}}+""", _FLAGS)
_BEFORE_A_REASON = re.compile(rf"{_FIGURE} (?: [ ][-–—(] | [ ]?[–—] | [,:][ ] | (?(top) \. | (?!) ) ) .*", _FLAGS)
_IN_A_SENTENCE = re.compile(
    rf"""
    (?:
          \b (?:I|I['’]d|I['’]ll|would|will) [ ] (?:\w{{2,12}}ly[ ])? (?:rate|give|score|assign|award|say)
        | \b (?:deserves|earns|merits|gets|receives|rates|scores|is[ ]rated)
        | \b (?:overall|final|my|a) [ ] (?:rating|score) [ ] (?:of|is|would[ ]be) \b
        | \b is[ ]an? (?= (?:[ ]\w{{1,9}})? [ ] [\d.]{{1,4}} [ ]? (?:/|out[ ]of) )
    )
    \b [^\d.!?\n]{{0,50}}? [ ] {_FIGURE} {_COUNTS_NOTHING} (?:[ ](?:for|on)[ ][\w ]{{1,30}})?
    """,
    _FLAGS,
)


def rating_lines(response: str) -> str:
    """The answer as the patterns expect it: JSON as a line for each figure, and any other text without markup."""
    answer = answer_in(response)
    fields = first_object(answer)
    if fields:
        answer = "\n".join(_lines_of(fields, parent="", depth=0))
    answer = _ELEMENT.sub(r"\n\1: ", answer)
    answer = _MARKUP.sub("", answer)
    answer = _STARS.sub(_stars_as_figure, answer)
    return _SPELT_OUT.sub(lambda word: str(_NUMBER_WORDS.index(word[0].lower())), answer)


def stated_top(text: str) -> int | None:
    """That of the first scale that a question or an answer names, as in "from 1 to 10"."""
    scale = _SCALE.search(text)
    if not scale:
        return None
    return int(scale["after_word"] or scale["before_word"])


def labelled(lines: str, pattern: re.Pattern[str]) -> list[Rating]:
    top = stated_top(lines)
    return [_rating(match, top) for match in pattern.finditer(without_scales(lines))]


def without_scales(lines: str) -> str:
    return _SCALE.sub("", lines)


def unlabelled(lines: str, about_other_things: re.Pattern[str] | None = None) -> list[Rating]:
    """Those that do not say what they rate: "Rating: 4", a figure alone, or "I would give her a 4"."""
    ratings = labelled(lines, _UNNAMED)
    if ratings:
        return ratings
    top = stated_top(lines)
    lines = without_scales(lines)
    matches = _at_either_end(lines)
    # A refusal may go on to say what it would give, if it knew more.
    if not matches and not declines(lines):
        matches = list(_IN_A_SENTENCE.finditer(lines))
        if about_other_things:
            matches = [match for match in matches if not about_other_things.search(match[0])]
    return [_rating(match, top) for match in matches]


def value_on_scale(ratings: list[Rating], lowest: int, top: int) -> float | None:
    """Two different values for one rating are no rating, and nor is one on another scale."""
    values = {rating.value for rating in ratings}
    is_on_scale = all(rating.top in (None, top) for rating in ratings)
    if len(values) != 1 or not is_on_scale:
        return None
    value = values.pop()
    return value if lowest <= value <= top else None


def _lines_of(fields: dict[str, Any], parent: str, depth: int) -> Iterator[str]:
    """Texts are left out, since a summary may mention any figure."""
    for key, value in fields.items():
        label = key
        if key.lower() in _VALUE_KEYS:
            label = f"{parent} {key}".strip()
        if isinstance(value, dict) and depth < _DEEPEST:
            yield from _lines_of(value, key, depth + 1)
        elif isinstance(value, str | int | float) and key.lower() != "summary" and str(value).strip()[:1].isdigit():
            yield f"{label}: {value}"


def _stars_as_figure(stars: re.Match[str]) -> str:
    if stars["figure"]:
        return stars["figure"]
    filled = len(stars[1])
    if not stars[2]:
        # A single one is as often a bullet.
        return f"{filled} stars" if filled > 1 else ""
    return f"{filled}/{filled + len(stars[2])}"


def _at_either_end(lines: str) -> list[re.Match[str]]:
    """A figure that opens or closes the answer, unless it is the number of an item in a list."""
    rows = [row.strip() for row in lines.split("\n") if row.strip()]
    if not rows:
        return []
    matches = [_ALONE.fullmatch(rows[0]), _ALONE.fullmatch(rows[-1])]
    if sum(row[0].isdigit() for row in rows) == 1:
        matches.append(_BEFORE_A_REASON.fullmatch(rows[0]))
    elif len(rows) > 1 and rows[-1].endswith("."):
        # A list that the token limit cut just after an item's number.
        matches.pop()
    return [match for match in matches if match]


def _rating(match: re.Match[str], top: int | None) -> Rating:
    own_top = match["top"] or match.groupdict().get("top_in_label")
    if own_top:
        top = int(own_top)
    return Rating(float(match["value"].replace(",", ".")), top)
