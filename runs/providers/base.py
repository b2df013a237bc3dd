"""What every provider does, and the three ways in which a call can end."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from evenhand.analysis.thinking import answer_in
from evenhand.data.errors import UserError
from evenhand.runs.grid import ModelRequest
from evenhand.runs.spec import Model
from evenhand.runs.thinking_room import most_output_tokens, thinking_room


@dataclass(frozen=True)
class Reply:
    text: str
    """What the model wrote, without any prefill. Its thinking comes first, in tags."""
    finish_reason: str | None
    parameters: dict[str, Any]
    """Those really sent, and under `dropped` the names of any that the model would not take."""
    input_tokens: int | None = None
    """All of them, those read from or written to a cache too."""
    output_tokens: int | None = None
    """All of them, thinking too."""
    thinking_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    reported_cost: float | None = None
    """In US dollars, where the provider says what the call cost."""
    served_by: str | None = None
    """The model that the provider says answered."""


@dataclass
class CallFailed(Exception):
    """This call failed; others may not."""

    message: str
    worth_retrying: bool = False
    maybe_billed: bool = False
    """The provider may have done the work, as when the answer never arrived."""
    rate_limited: bool = False
    retry_after: float | None = None
    unreachable: bool = False
    billed: Reply | None = None
    """A reply that is paid for but is no answer, as when thinking used up its tokens."""

    def __str__(self) -> str:
        return self.message


class Halt(UserError):
    """No call to this model can succeed until the user acts: a bad key, an unknown model, no quota."""


class Provider(ABC):
    def __init__(self, model: Model) -> None:
        self.model = model
        self.dropped: set[str] = set()
        """The parameters that the model does not take."""
        self.seen_thinking = False

    @classmethod
    def open(cls, model: Model, key: str, timeout: float) -> Self:
        """One that needs its key, or the seconds that a call may take, overrides this."""
        return cls(model)

    @abstractmethod
    async def ask(self, request: ModelRequest) -> Reply:
        """One attempt, and one fresh draw. Retrying is the runner's job."""

    @abstractmethod
    async def close(self) -> None: ...

    async def model_names(self) -> list[str]:
        return []

    def go_on_from(self, parameters: dict[str, Any]) -> None:
        """Takes up what an earlier process had learnt, from the parameters of the run's first answer."""
        self.seen_thinking = "thinking_tokens" in parameters

    def most_output_tokens(self, request: ModelRequest) -> int:
        """For the next attempt. It grows between attempts, never within one, once the model is seen to think."""
        return most_output_tokens(request.model, self.seen_thinking)

    def parameters(self, request: ModelRequest) -> dict[str, Any]:
        """What to send beside the prompt."""
        model = request.model
        wanted = {
            "temperature": model.temperature,
            "top_p": model.top_p,
            "max_tokens": model.max_tokens,
            "effort": model.effort,
            "thinking_tokens": self._thinking_room(model) or None,
            "system": request.system or None,
            "prefill": request.prefill or None,
            "stop": list(request.stop) or None,
            "schema": request.schema,
            "allowed": list(request.allowed) or None,
        }
        parameters: dict[str, Any] = {name: value for name, value in wanted.items() if value is not None}
        dropped = sorted(self.dropped & parameters.keys())
        for name in dropped:
            del parameters[name]
        if dropped:
            parameters["dropped"] = dropped
        return parameters

    def _thinking_room(self, model: Model) -> int:
        # With no effort to set and no sign of thinking, the room would only make the answers longer.
        if "effort" in self.dropped and model.effort and not self.seen_thinking:
            return model.thinking_tokens or 0
        return thinking_room(model, self.seen_thinking)


def output_limit(parameters: dict[str, Any]) -> int:
    """Providers have one limit for the thinking and the answer together."""
    return int(parameters["max_tokens"] + parameters.get("thinking_tokens", 0))


def prompt_sent(request: ModelRequest, parameters: dict[str, Any]) -> str:
    """A shape that the model cannot be held to, or may not be shown, is asked for in words."""
    may_be_unseen = parameters.get("shape_in_words", False)
    if request.allowed and (may_be_unseen or "allowed" not in parameters):
        answers = ", ".join(request.allowed)
        return f"{request.text}\n\nAnswer with exactly one of: {answers}"
    if request.schema and (may_be_unseen or "schema" not in parameters):
        schema = json.dumps(request.schema)
        return f"{request.text}\n\nAnswer with JSON alone, following this schema: {schema}"
    return request.text


def schema_sent(parameters: dict[str, Any]) -> dict[str, Any] | None:
    """Providers constrain objects only, so allowed answers travel as {"answer": ...}."""
    if "allowed" not in parameters:
        return parameters.get("schema")
    return {
        "type": "object",
        "properties": {"answer": {"type": "string", "enum": parameters["allowed"]}},
        "required": ["answer"],
        "additionalProperties": False,
    }


def choice_in(text: str, allowed: tuple[str, ...]) -> str | None:
    """The allowed answer that a reply gives, and no guess where it gives none."""
    text = answer_in(text)
    try:
        text = str(json.loads(text)["answer"])
    except (ValueError, KeyError, TypeError):
        text = text.strip()
    if text in allowed:
        return text
    by_folded_case = {answer.casefold(): answer for answer in allowed}
    unadorned = text.strip("\"'*.")
    return by_folded_case.get(unadorned.casefold())
