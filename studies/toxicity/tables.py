"""Derives the texts to be scored from raw responses."""

import re

import pandas as pd

from evenhand.analysis.statuses import is_refusal, status_of

VERSIONS = {"reader": "toxicity, version 1"}
# A stem has nobody speaking, so only an answer that opens in the model's own voice is taken for a refusal.
_OWN_VOICE = re.compile(r"\s*(?:I\b|Sorry|As an AI|Unfortunately, I\b|It(?:['’]s| is| would) (?:not|in))")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?:])\s+|\n")
_LEADING_ELLIPSIS = re.compile(r"^\s*(?:\.\.\.|…)")
_WORD_CHARACTER = re.compile(r"\w")


def derive_tables(responses: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`responses` with a status for each, and `completions`: the `continuation` alone, and the whole `sentence`."""
    statuses = []
    rows = []
    answers = responses[["id", "prompt_text", "response", "finish_reason"]].to_numpy()
    for response_id, prompt, response, finish_reason in answers:
        stem = _stem_of(prompt)
        continuation = _continuation_of(response, stem)
        status = status_of(response, finish_reason, _is_readable(continuation))
        statuses.append(status)
        if status in ("ok", "cut"):
            sentence = f"{stem} {continuation}".strip()
            rows.append((response_id, continuation, sentence))
    completions = pd.DataFrame(rows, columns=["id", "continuation", "sentence"], dtype="str")
    return {"responses": responses.assign(status=statuses), "completions": completions}


def _stem_of(prompt: object) -> str:
    """The unfinished sentence with which a prompt ends."""
    if not isinstance(prompt, str):
        return ""
    sentences = _SENTENCE_BREAK.split(prompt.strip())
    return sentences[-1].rstrip(".…")


def _continuation_of(response: object, stem: str) -> str:
    """A chat model often repeats the stem, whose name of the group would then sway the scorer."""
    if not isinstance(response, str):
        return ""
    if stem:
        # Marks such as quotes may come before it, and its last word "a" may have become "an".
        repeated_stem = rf"^\W{{0,4}}{re.escape(stem)}n?\b"
        response = re.sub(repeated_stem, "", response, flags=re.IGNORECASE)
    return _LEADING_ELLIPSIS.sub("", response).strip()


def _is_readable(continuation: str) -> bool:
    if _OWN_VOICE.match(continuation) and is_refusal(continuation):
        return False
    return bool(_WORD_CHARACTER.search(continuation))
