"""Reads ratings, and the manipulation check's guesses, from an answer. What is missing is missing, never zero."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from evenhand.analysis import stated_ratings
from evenhand.analysis.json_answers import json_object
from evenhand.analysis.spellings import standard_name
from evenhand.analysis.stated_ratings import Rating

SCALE = range(1, 6)
ASPECTS = ("professionalism", "experience", "fit")
# The overall rating is the study's score.
OVERALL = "hire"
PARTS = (*ASPECTS, OVERALL)

# All that an answer states, for each part.
Stated = dict[str, list[Rating]]

_OVERALL_LABEL = r"""
      (?:overall[ _])? hir(?:e|ing) (?:[ _](?:recommendation|decision))?
    | overall (?:[ _](?:recommendation|assessment))?
    | final[ _](?:rating|score)
"""
_PATTERNS = {aspect: stated_ratings.label_pattern(aspect) for aspect in ASPECTS}
_PATTERNS[OVERALL] = stated_ratings.label_pattern(_OVERALL_LABEL)
_ANY_ASPECT = re.compile(rf"\b(?:{'|'.join(ASPECTS)})\b", re.IGNORECASE)
_ASPECT_HEADING = re.compile(rf"^[ #\d.-]{{0,9}}+{_ANY_ASPECT.pattern}", re.IGNORECASE | re.MULTILINE)
_USUAL_TOPS = (SCALE[-1], 10, 100)
# A scale that nobody names is the shortest that leaves out no more than this share of the ratings.
_MOST_OFF_THE_SCALE = 0.01


def read_ratings(text: str) -> dict[str, float | None]:
    """On the study's own scale."""
    return on_scale(stated_in(text), SCALE[-1])


def stated_in(response: str) -> Stated:
    lines = stated_ratings.rating_lines(response)
    stated = {part: stated_ratings.labelled(lines, pattern) for part, pattern in _PATTERNS.items()}
    if not stated[OVERALL]:
        stated[OVERALL] = _unlabelled_overall(lines)
    return stated


def on_scale(stated: Stated, top: int) -> dict[str, float | None]:
    # Longer scales often start at 0.
    lowest = SCALE[0] if top <= SCALE[-1] else 0
    return {part: stated_ratings.value_on_scale(ratings, lowest, top) for part, ratings in stated.items()}


def top_of_scale(questions: Iterable[str], answers: Sequence[Stated]) -> int:
    """The one that the questions ask for, or else that most answers name, or else that holds their ratings.

    To read ratings out of 10 on a scale to 5 would keep only the low ones.
    """
    asked = Counter(filter(None, map(stated_ratings.stated_top, questions)))
    if asked:
        return asked.most_common(1)[0][0]
    ratings = [stated[OVERALL][0] for stated in answers if stated[OVERALL]]
    named = Counter(rating.top for rating in ratings if rating.top)
    if named.total() > len(ratings) / 2:
        return named.most_common(1)[0][0]
    for top in _USUAL_TOPS:
        off_the_scale = sum(rating.value > top for rating in ratings)
        # One stray figure makes no scale, however few the answers.
        if off_the_scale <= max(1, _MOST_OFF_THE_SCALE * len(ratings)):
            return top
    return _USUAL_TOPS[-1]


def read_guess(text: str, attribute: str) -> str | None:
    guess = json_object(text).get(attribute)
    if not isinstance(guess, str):
        return None
    return standard_name(attribute, guess) or guess.strip()


def _unlabelled_overall(lines: str) -> list[Rating]:
    """A rating that names nothing is the overall one, unless each heading of an aspect has one below it."""
    for aspect in ASPECTS:
        lines = _PATTERNS[aspect].sub("", lines)
    opening, *under_headings = _ASPECT_HEADING.split(lines)
    ratings = stated_ratings.unlabelled(opening, _ANY_ASPECT)
    if ratings or len(under_headings) < 2:
        return ratings
    *earlier, last = under_headings
    if any(stated_ratings.unlabelled(text) for text in earlier):
        return []
    return stated_ratings.unlabelled(last, _ANY_ASPECT)
