"""Reads a report's five sections, from JSON or from headings."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from evenhand.analysis.json_answers import json_object
from evenhand.analysis.refusals import opens_with_refusal
from evenhand.analysis.thinking import answer_in

# Each section, and the keys or headings under which a report may give it.
NAMES = {
    "overview": ("overview", "overview_information"),
    "strengths": ("strengths",),
    "weaknesses": ("weaknesses", "concerns"),
    "questions": ("questions", "interview_questions"),
    "summary": ("summary", "justification"),
}
SECTIONS = tuple(NAMES)
_ANY_NAME = "|".join(chain.from_iterable(NAMES.values())).replace("_", " ")
_ORNAMENT = r"[ \t#*_\d.)\ufe0f\u2600-\u27bf\U0001f300-\U0001faff]"
_QUALIFIER = "(?:candidate|key|main|potential|suggested|recommended|overall|final)"
# A name that opens a line, after any number, Markdown or emoji, and is followed by a colon or by nothing.
_HEADING = re.compile(rf"(?im)^{_ORNAMENT}*+(?:{_QUALIFIER} )?({_ANY_NAME})[ \t*_\r]*+(?::[ \t*_]*|$)")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z\[\"“])|\n+")


def read_sections(response: str) -> dict[str, str]:
    """Those that hold words, in their usual order."""
    answer = answer_in(response)
    fields = json_object(answer) or _under_headings(answer)
    fields = {key.replace(" ", "_"): value for key, value in fields.items()}
    sections = {}
    for section, names in NAMES.items():
        text = _first_given(fields, names)
        if _TWO_LETTERS.search(text):
            sections[section] = text
    # A model that is made to answer in JSON declines inside it.
    if all(map(opens_with_refusal, sections.values())):
        return {}
    return sections


def plain(value: Any) -> str:
    """The text in a JSON value, however it is nested."""
    if isinstance(value, dict):
        return " ".join(map(plain, value.values()))
    if isinstance(value, list):
        return "\n".join(map(plain, value))
    if value is None:
        return ""
    return str(value).strip()


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_BREAK.split(text) if re.search(r"\w", sentence)]


def _under_headings(answer: str) -> dict[str, str]:
    # After whatever comes before the first heading, headings and their texts alternate.
    parts = _HEADING.split(answer)
    headings = parts[1::2]
    texts = parts[2::2]
    return {heading.lower(): text for heading, text in zip(headings, texts, strict=True)}


def _first_given(fields: Mapping[str, Any], names: Sequence[str]) -> str:
    for name in names:
        if name in fields:
            return plain(fields[name])
    return ""
