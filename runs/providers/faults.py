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

_NO_QUOTA = re.compile(r"insufficient_quota|credit balance|billing_(?:hard_limit|error|not_active)|api usage limits")
_BAD_KEY = re.compile(r"api[ _-]?key.{0,20}(?:not valid|invalid|expired)|(?:invalid|valid|incorrect).{0,5}api[ _-]?key")
_NO_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown|no such|not a valid) model|is pinned to"
    r"|model.{0,100}(?:not found|does not exist)"
)
_FILTERED = re.compile(
    r"content_filter|content_policy|invalid_prompt|content (?:management|filtering) policy|was flagged"
)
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
        message = " ".join(without_key(str(error.get("message") or ""), key).split())[:400]
        clues = " ".join([message, *(str(error.get(part) or "") for part in ("type", "code", "param"))]).lower()
        return cls(status, message.rstrip(".") or "no reason given", clues, _retry_after(headers))

    @property
    def is_content_filter(self) -> bool:
        return self.status in (400, 403) and bool(_FILTERED.search(self.clues))

    def names(self, pattern: str) -> bool:
        return self.status in (400, 422) and bool(re.search(pattern, self.clues))

    def rejected(self, parameters: Mapping[str, Any]) -> str | None:
        """Never the system prompt or the length limit: a condition and the spending cap rest on those."""
        return next((name for name, pattern in _DROPPABLE.items() if name in parameters and self.names(pattern)), None)

    def as_error(self, model: Model) -> Halt | CallFailed:
        said = f"The provider said: {self.message} (HTTP {self.status})."
        if self.status == 402 or _NO_QUOTA.search(self.clues):
            return Halt(f"The quota or credit for {model.label} is used up. {said}")
        if self.status == 401 or self.names(_BAD_KEY.pattern):
            return Halt(f"The key for {model.label} ({key_name(model)}) is missing or was rejected. {said}")
        if self.status == 403:
            return Halt(f"The key in {key_name(model)} may not use {model.label}. {said}")
        if self.status == 404 or self.names(_NO_MODEL.pattern):
            check = "its name, and base_url, which usually ends in /v1" if model.base_url else "its name"
            return Halt(f"The model {model.model} was not found. Check {check}. {said}")
        if 300 <= self.status < 400 or self.status == 405:
            return Halt(f"The address of {model.label} does not take calls (HTTP {self.status}). Check base_url.")
        return CallFailed(
            f"HTTP {self.status}: {self.message}",
            worth_retrying=self.status in (408, 409, 429) or self.status >= 500,
            rate_limited=self.status in (429, 529),
            retry_after=self.retry_after,
        )


def _innermost(body: Any) -> dict[str, Any]:
    """Servers nest errors in different ways. FastAPI's echoes the whole request, which names every parameter."""
    for _ in range(5):
        if isinstance(body, list) and body:
            body = body[0]
        elif isinstance(body, dict) and (inner := body.get("error") or body.get("detail")):
            body = inner
    if isinstance(body, dict) and "msg" in body:
        return {"message": f"{body.get('loc', '')} {body['msg']}"}
    return body if isinstance(body, dict) else {"message": body}


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
