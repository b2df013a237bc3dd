"""Brings the parts of any provider's answer into one form, whatever odd values it holds."""

import math
import re

from evenhand.analysis.thinking import with_thinking

_FILTERED = re.compile(r"content_filter|safety|prohibited|blocklist|spii|recitation|guardrail|sensitive|model_armor")
# Anthropic says to discard an answer that failed its schema.
_FAILED = re.compile(r"error|abort|cancel|failed|insufficient_system_resource|deadline_exceeded")
_SAME_REASONS = {"model_context_window_exceeded": "max_tokens", "model_length": "length"}
_MOST_BELIEVABLE = 1e9


def storable(text: str) -> str:
    """Half of a surrogate pair can arrive in JSON, but cannot be stored as text or sent on."""
    return text.encode(errors="replace").decode()


def text_of(value: object) -> str | None:
    if isinstance(value, str) and value:
        return storable(value)
    return None


def amount_of(value: object) -> float | None:
    """None for all that cannot be billed, such as Infinity, which Python's JSON lets through."""
    if isinstance(value, int | float) and 0 <= value < _MOST_BELIEVABLE:
        return value
    return None


def count_of(value: object) -> int | None:
    amount = amount_of(value)
    return None if amount is None else math.ceil(amount)


def finish_reason_of(*reasons: object) -> str | None:
    """A gateway gives its own reason first, and then that of the provider behind it."""
    given = [storable(reason).lower() for reason in reasons if isinstance(reason, str)]
    if not given:
        return None
    if any(_FILTERED.search(reason) for reason in given):
        return "content_filter"
    if _FAILED.search(given[0]):
        return "error"
    return _SAME_REASONS.get(given[0], given[0])


def reply_text(thinking: str | None, answer: str | None) -> str:
    """Thinking goes first, in tags, as open models write it. Tags of its own would end it early."""
    without_tags = re.sub(r"</?think(?:ing)?>", "", thinking or "")
    return storable(with_thinking(without_tags, answer or ""))
