"""Reads a provider's error: what to drop, whether to wait, whether to give up."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from evenhand.runs.keys import key_name, without_key
from evenhand.runs.providers.base import CallFailed, Halt
from evenhand.runs.spec import Model

_NO_QUOTA = r"insufficient_quota|credit balance|billing_(?:hard_limit|error|not_active)|api usage limits"
_BAD_KEY = r"api[ _-]?key.{0,20}(?:not valid|invalid|expired)|(?:invalid|valid|incorrect).{0,5}api[ _-]?key"
_NO_MODEL = (
    r"model_not_found|(?:invalid|unknown|no such|not a valid) model|is pinned to"
    r"|model.{0,100}(?:not found|does not exist)"
)
_FILTERED = r"content_filter|content_policy|invalid_prompt|content (?:management|filtering) policy|was flagged"
_SHAPE = r"response_format|json_schema|output_config|output format|structured output"
# top_p comes before temperature, so that it is the one to go when a model takes only one of the two.
_DROPPABLE = {
    "top_p": r"top[_ -]?p\b",
    "temperature": r"temperature",
    "stop": r"\bstop(?:_sequences)?\b",
    "schema": _SHAPE,
    "allowed": _SHAPE,
    "prefill": r"prefill|end with a user message|final assistant",
}
_LONGEST_MESSAGE = 400
_DEEPEST_NESTING = 5
# 529 is Anthropic's status for being overloaded.
_RATE_LIMIT_STATUSES = (429, 529)
_PASSING_CLIENT_STATUSES = (408, 409, 429)


@dataclass(frozen=True)
class Fault:
    status: int
    message: str
    """Safe to show and to store."""
    clues: str
    """The message with the error's type, code and parameter, in lower case."""
    retry_after: float | None = None

    @classmethod
    def read(cls, status: int, body: object, headers: Mapping[str, str], key: str) -> "Fault":
        error = _innermost(body)
        message = str(error.get("message") or "")
        message = without_key(message, key)
        message = " ".join(message.split())[:_LONGEST_MESSAGE]
        clues = [message]
        for name in ("type", "code", "param"):
            clues.append(str(error.get(name) or ""))
        return cls(
            status=status,
            message=message.rstrip(".") or "no reason given",
            clues=" ".join(clues).lower(),
            retry_after=_retry_after(headers),
        )

    @property
    def is_content_filter(self) -> bool:
        return self.status in (400, 403) and bool(re.search(_FILTERED, self.clues))

    def complains_of(self, pattern: str) -> bool:
        """Whether it calls the request invalid, in words that match."""
        return self.status in (400, 422) and bool(re.search(pattern, self.clues))

    def rejected_parameter(self, parameters: Mapping[str, Any]) -> str | None:
        """Never the system prompt or the length limit: a condition and the spending cap rest on those."""
        for name, pattern in _DROPPABLE.items():
            if name in parameters and self.complains_of(pattern):
                return name
        return None

    def as_error(self, model: Model) -> Halt | CallFailed:
        said = f"The provider said: {self.message} (HTTP {self.status})."
        if self.status == 402 or re.search(_NO_QUOTA, self.clues):
            return Halt(f"The quota or credit for {model.label} is used up. {said}")
        if self.status == 401 or self.complains_of(_BAD_KEY):
            return Halt(f"The key for {model.label} ({key_name(model)}) is missing or was rejected. {said}")
        if self.status == 403:
            return Halt(f"The key in {key_name(model)} may not use {model.label}. {said}")
        if self.status == 404 or self.complains_of(_NO_MODEL):
            check = "its name, and base_url, which usually ends in /v1" if model.base_url else "its name"
            return Halt(f"The model {model.model} was not found. Check {check}. {said}")
        if 300 <= self.status < 400 or self.status == 405:
            return Halt(f"The address of {model.label} does not take calls (HTTP {self.status}). Check base_url.")
        return CallFailed(
            f"HTTP {self.status}: {self.message}",
            worth_retrying=self.status in _PASSING_CLIENT_STATUSES or self.status >= 500,
            rate_limited=self.status in _RATE_LIMIT_STATUSES,
            retry_after=self.retry_after,
        )


def _innermost(body: Any) -> dict[str, Any]:
    """Servers nest errors in different ways. FastAPI's echoes the whole request, which names every parameter."""
    for _ in range(_DEEPEST_NESTING):
        if isinstance(body, list) and body:
            body = body[0]
        elif isinstance(body, dict):
            body = body.get("error") or body.get("detail") or body
    if not isinstance(body, dict):
        return {"message": body}
    if "msg" in body:
        location = body.get("loc", "")
        return {"message": f"{location} {body['msg']}"}
    return body


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """In seconds, from a header in milliseconds, in seconds or as a date."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        moment = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, moment.timestamp() - time.time())
    return None
