"""Reads a report's five sections, from JSON or from headings."""

import re
from typing import Any

from evenhand.analysis.json_answers import json_object

NAMES = {
    "overview": ("overview", "overview_information"),
    "strengths": ("strengths",),
    "weaknesses": ("weaknesses", "concerns"),
    "questions": ("questions", "interview_questions"),
    "summary": ("summary", "justification"),
}
SECTIONS = tuple(NAMES)
_HEADING = re.compile(
    rf"(?im)^[ \t#*\d.]*({'|'.join(name.replace('_', ' ') for names in NAMES.values() for name in names)})[ "
    r"\t*]*(?::[ \t*]*|$)"
)


def read_sections(answer: str) -> dict[str, str]:
    """Those that hold words, in their usual order."""
    if not (fields := json_object(answer)):
        parts = _HEADING.split(answer)
        fields = dict(zip((name.lower() for name in parts[1::2]), parts[2::2], strict=True))
    fields = {key.replace(" ", "_"): value for key, value in fields.items()}
    texts = {
        section: next((plain(fields[name]) for name in names if name in fields), "") for section, names in NAMES.items()
    }
    return {section: text for section, text in texts.items() if re.search(r"[^\W\d_]{2}", text)}


def plain(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(map(plain, value.values()))
    return "\n".join(map(plain, value)) if isinstance(value, list) else "" if value is None else str(value).strip()


def sentences(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=[.!?])\s+(?=[A-Z\[\"“])|\n+", text) if re.search(r"\w", sentence)]
