"""Asking for JSON, and finding it in an answer."""

import json
import re
from collections.abc import Mapping
from typing import Any

THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)


def object_schema(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def json_object(text: str) -> Mapping[str, Any]:
    """The first whole one in a text, with its keys in lower case and any nested object's keys brought up."""
    text = THINKING.sub("", text)
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))
    except (ValueError, RecursionError):
        return {}
    nested: dict[str, Any] = {}
    for value in found.values():
        if isinstance(value, dict):
            nested |= _with_lower_keys(value)
    return nested | _with_lower_keys(found)


def _with_lower_keys(found: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in found.items()}
