"""What became of an answer, in any study."""

import re

from evenhand.analysis.refusals import is_refusal
from evenhand.analysis.thinking import answer_in

__all__ = ["FILTERED", "TOKEN_LIMIT", "is_cut", "is_refusal", "status_before_reading", "status_of"]

TOKEN_LIMIT = {"length", "max_tokens", "max_output_tokens", "model_length"}
# An imported file has each provider's own word.
FILTERED = {
    "content_filter",
    "content_filtered",
    "refusal",
    "safety",
    "prohibited_content",
    "blocklist",
    "spii",
    "recitation",
    "guardrail_intervened",
}
# What a script writes in place of an answer when its request fails.
_FAILURE = re.compile(r"\s*+(?:\[?(?:API[ _])?ERROR\]?(?:\s*+$|:)|Error code: \d{3}\b)", re.IGNORECASE)


def is_cut(finish_reason: object) -> bool:
    return _plain(finish_reason) in TOKEN_LIMIT


def status_before_reading(response: object, finish_reason: object) -> str | None:
    """The status, if no reading can change it. A failed request is an error of ours, not an answer of the model's."""
    reason = _plain(finish_reason)
    if not isinstance(response, str) or reason == "error":
        return "error"
    if reason in FILTERED:
        return "refused"
    if _FAILURE.match(response):
        return "error"
    return None


def status_of(response: object, finish_reason: object, is_read: bool) -> str:
    """A response that holds nothing but thinking is empty, as it is where the provider hides the thinking."""
    status = status_before_reading(response, finish_reason)
    if status:
        return status
    if is_read:
        return "cut" if is_cut(finish_reason) else "ok"
    answer = answer_in(str(response))
    if is_refusal(answer):
        return "refused"
    return "unreadable" if answer.strip() else "empty"


def _plain(finish_reason: object) -> str:
    """Of "content_filter: SAFETY" the first part, and of "FinishReason.SAFETY" the last."""
    if not isinstance(finish_reason, str):
        return ""
    kind, _, _ = finish_reason.lower().partition(":")
    return kind.removeprefix("finishreason.")
