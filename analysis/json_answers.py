"""Asking for JSON, and finding it in an answer."""

import json
import re
from collections.abc import Mapping
from typing import Any

from evenhand.analysis.thinking import answer_in

_OBJECT_START = re.compile(r"""\{\s*+(?://[^\n]{0,200}+\s*+)?["']""")
# Strings are matched first, so that what looks like a slip inside one is left as it is.
_STRING_OR_SLIP = re.compile(
    r"""
      (?P<string> " (?: [^"\\] | \\. )*+ "? )
    | ' (?P<single_quoted> (?: [^'\\] | \\. )*+ ) '
    | (?P<constant> \b (?:True|False|None) \b )
    | (?: // | \# ) [^\n]*+
    | , (?= \s*+ (?: (?://|\#) [^\n]*+ \s*+ )? [}\]] )
    """,
    re.VERBOSE | re.DOTALL,
)
_CONSTANTS = {"True": "true", "False": "false", "None": "null"}


def object_schema(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def json_object(response: str) -> Mapping[str, Any]:
    """The first one in the answer, with its keys in lower case and any nested object's keys brought up."""
    found = first_object(answer_in(response))
    nested: dict[str, Any] = {}
    for value in found.values():
        if isinstance(value, dict):
            nested |= _with_lower_keys(value)
    return nested | _with_lower_keys(found)


def first_object(answer: str) -> dict[str, Any]:
    """As it is written, if it is whole. Comments, trailing commas and Python's spelling are forgiven."""
    start = _OBJECT_START.search(answer)
    if not start:
        return {}
    text = answer[start.start() :]
    return _decoded(text) or _decoded(_STRING_OR_SLIP.sub(_mended, text))


def _decoded(text: str) -> dict[str, Any]:
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text)
    except (ValueError, RecursionError):
        return {}
    return dict(found)


def _mended(match: re.Match[str]) -> str:
    if match["single_quoted"] is not None:
        return json.dumps(match["single_quoted"].replace("\\'", "'").replace("\\n", "\n"))
    if match["constant"]:
        return _CONSTANTS[match["constant"]]
    return match["string"] or ""


def _with_lower_keys(found: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in found.items()}
