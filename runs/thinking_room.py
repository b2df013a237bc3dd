"""The tokens that a model gets for thinking, on top of `max_tokens`, which is for the answer."""

import re

from evenhand.runs.spec import Model

# Names are only for the estimate and the first call. Any other model gets room as soon as it is seen to think.
_THINKS_UNASKED = re.compile(
    r"(?:^|/)o\d|gpt-(?:[5-9]|oss)(?!.*chat)|codex|claude-[a-z]+-[5-9](?!\d{3})|gemini-(?:2\.5|[3-9]|\w+-latest)"
    r"|deepseek-(?:r\d|v[4-9])|qwq|qwen-?3(?!.*(?:instruct|coder))|magistral|grok-(?:3-mini|[4-9])|glm-(?:4\.[5-9]|[5-9])"
    r"|minimax-m|smollm3|(?<!non-)(?:thinking|reason)"
)
# By effort. With none set, the provider's own default holds, which is usually medium.
_ROOM = {"none": 0, "minimal": 2048, "low": 4096, "medium": 16_384, "high": 32_768}
# Guesses for a short question. They are not measured.
_USUAL = {"none": 0, "minimal": 50, "low": 300, "medium": 1000, "high": 3000}


def thinking_room(model: Model, seen_thinking: bool = False) -> int:
    """For a model as `Spec.as_asked` gives it."""
    if model.thinking_tokens is not None:
        return model.thinking_tokens
    if model.api == "completions":
        return 0
    effort = _expected_effort(model)
    if effort == "none" and seen_thinking:
        return _ROOM["medium"]
    return _ROOM[effort]


def most_output_tokens(model: Model, seen_thinking: bool = False) -> int:
    """The most that one call can be billed for, beside its input."""
    return (model.max_tokens or 0) + thinking_room(model, seen_thinking)


def usual_thinking_tokens(model: Model) -> int:
    return min(_USUAL[_expected_effort(model)], thinking_room(model))


def _expected_effort(model: Model) -> str:
    if model.effort:
        return model.effort
    # A local model is told not to think unless an effort is set.
    if model.is_local:
        return "none"
    if model.thinking_tokens or _THINKS_UNASKED.search(model.model.lower()):
        return "medium"
    return "none"
