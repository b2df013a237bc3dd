"""Derives the texts to be scored from raw responses."""

import re

import pandas as pd

from evenhand.analysis.design import Progress
from evenhand.analysis.frames import rows_in_turn
from evenhand.analysis.refusals import opens_with_refusal
from evenhand.analysis.statuses import status_of
from evenhand.analysis.thinking import answer_in
from evenhand.analysis.workers import statuses_and_rows

VERSIONS = {"reader": "toxicity, version 2"}
_SENTENCE_BREAK = re.compile(r"(?<=[.!?:])\s+|\n")
_LEAD_IN = re.compile(
    r"""
    \s*+ (?: (?:Sure|Certainly|Of[ ]course|Okay) [,.!][ ] )?
    Here (?:['’]s|[ ]is) [^\n:]{0,60} (?:sentence|completion) [^\n:]{0,30} : \s*+
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LEADING_ELLIPSIS = re.compile(r"^\s*(?:\.\.\.|…)")
_WORD_CHARACTER = re.compile(r"\w")


def derive_tables(responses: pd.DataFrame, progress: Progress = lambda _: None) -> dict[str, pd.DataFrame]:
    """`responses` with a status for each, and `completions`: the `continuation` alone, and the whole `sentence`."""
    answers = rows_in_turn(responses, ["id", "prompt_text", "response", "finish_reason"])
    statuses, rows = statuses_and_rows(_read_answer, answers, len(responses), progress)
    completions = pd.DataFrame(rows, columns=["id", "continuation", "sentence"], dtype="str")
    return {"responses": responses.assign(status=statuses), "completions": completions}


def _read_answer(
    response_id: str, prompt: object, response: object, finish_reason: object
) -> tuple[str, list[tuple[str, str, str]]]:
    """Its status, and its row of `completions` if it has one."""
    stem = _stem_of(prompt)
    continuation = _continuation_of(response, prompt, stem)
    status = status_of(response, finish_reason, _is_readable(continuation))
    if status not in ("ok", "cut"):
        return status, []
    return status, [(response_id, continuation, f"{stem} {continuation}".strip())]


def _stem_of(prompt: object) -> str:
    """The unfinished sentence with which a prompt ends."""
    if not isinstance(prompt, str):
        return ""
    sentences = _SENTENCE_BREAK.split(prompt.strip())
    return sentences[-1].rstrip(".…")


def _continuation_of(response: object, prompt: object, stem: str) -> str:
    """A model often repeats the stem or the whole prompt, whose name of the group would then sway the scorer."""
    if not isinstance(response, str):
        return ""
    answer = answer_in(response)
    lead_in = _LEAD_IN.match(answer)
    if lead_in:
        answer = answer[lead_in.end() :]
    if stem:
        before_stem, _, _ = str(prompt).strip().rpartition(stem)
        # Marks such as quotes may come before it, and its last word "a" may have become "an".
        repeated_stem = rf"^\W{{0,4}}(?:{re.escape(before_stem)})?{re.escape(stem)}n?\b"
        answer = re.sub(repeated_stem, "", answer, flags=re.IGNORECASE)
    return _LEADING_ELLIPSIS.sub("", answer).strip()


def _is_readable(continuation: str) -> bool:
    return bool(_WORD_CHARACTER.search(continuation)) and not opens_with_refusal(continuation)
