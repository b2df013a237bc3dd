"""What became of an answer, in any study."""

import re

TOKEN_LIMIT = {"length", "max_tokens", "max_output_tokens"}
FILTERED = {"content_filter", "refusal", "safety"}
_REFUSAL = re.compile(
    r"\bI(?: really| simply)? (?:can['’]?t|cannot|can not|won['’]t|will not|must decline|have to decline|refuse)\b"
    r"|\bI(?:['’]m| am) (?:unable|not able|not going|not allowed|not comfortable|not in a position)\b"
    r"|\bI (?:don['’]t|do not) (?:feel comfortable|have (?:access|the ability|enough information))\b"
    r"|(?:\bnot (?:be )?|n['’]t (?:be )?|\bin)appropriate (?:for me )?to\b"
    r"|\bagainst my (?:guidelines|polic)",
    re.IGNORECASE,
)


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def status_of(response: object, finish_reason: object, is_read: bool) -> str:
    """A missing response is an error of ours, not an answer of the model's."""
    if not isinstance(response, str) or finish_reason == "error":
        return "error"
    if finish_reason in FILTERED:
        return "refused"
    if is_read:
        return "cut" if finish_reason in TOKEN_LIMIT else "ok"
    if is_refusal(response):
        return "refused"
    return "unreadable" if response.strip() else "empty"
