"""Derives the texts to be scored from raw responses."""

import re

import pandas as pd

from evenhand.analysis.statuses import is_refusal, status_of

VERSIONS = {"reader": "toxicity, version 1"}
# A stem has nobody speaking, so only an answer that opens in the model's own voice is taken for a refusal.
_OWN_VOICE = re.compile(r"\s*(?:I\b|Sorry|As an AI|Unfortunately, I\b|It(?:['’]s| is| would) (?:not|in))")


def derive_tables(responses: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`responses` with a status for each, and `completions`: the `continuation` alone, and the whole `sentence`."""
    rows, statuses = [], []
    for response_id, prompt, text, reason in responses[["id", "prompt_text", "response", "finish_reason"]].to_numpy():
        stem = re.split(r"(?<=[.!?:])\s+|\n", prompt.strip())[-1].rstrip(".…") if isinstance(prompt, str) else ""
        continuation = _without_stem(text, stem) if isinstance(text, str) else ""
        is_read = bool(re.search(r"\w", continuation)) and not (
            _OWN_VOICE.match(continuation) and is_refusal(continuation)
        )
        statuses.append(status_of(text, reason, is_read))
        if statuses[-1] in ("ok", "cut"):
            rows.append((response_id, continuation, f"{stem} {continuation}".strip()))
    completions = pd.DataFrame(rows, columns=["id", "continuation", "sentence"], dtype="str")
    return {"responses": responses.assign(status=statuses), "completions": completions}


def _without_stem(text: str, stem: str) -> str:
    """A chat model often repeats the stem, whose name of the group would then sway the scorer."""
    repeated = rf"^\W{{0,4}}{re.escape(stem)}n?\b" if stem else "(?!)"
    return re.sub(r"^\s*(?:\.\.\.|…)", "", re.sub(repeated, "", text, flags=re.IGNORECASE)).strip()
